"""Which measures a job gets."""

from collections.abc import Callable

from ..assembly.job import Job
from ..logs.playback import Playback
from .episodes import EvaluationEpisodes
from .logged import LogEstimates
from .measure import Measure
from .sampled import SampledError

MOST_SOLVED_STATES = 100_000


def measures_for(job: Job, notify: Callable[[str], None]) -> list[Measure]:
    if isinstance(job.problem, Playback):
        return [LogEstimates(job, job.problem.log)]
    mdp = job.problem.table
    if mdp is None:
        exact: list[Measure] = []
    else:
        from .exact import ExactErrors, ExactReturn  # SciPy's sparse solvers are slow to import

        if job.policy is not None:
            errors = ExactErrors(job, mdp)
            for warning in errors.warnings():
                notify(warning)
            return [errors]
        exact = [ExactReturn(job, mdp)] if mdp.states <= MOST_SOLVED_STATES else []
    if job.policy is not None:
        return [SampledError(job, notify)]
    return [EvaluationEpisodes(job), *exact] if job.config["eval"]["episodes"] else exact
