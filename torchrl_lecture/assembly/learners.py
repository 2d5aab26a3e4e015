"""Which learner a job gets."""

from collections.abc import Callable

from numba.core.errors import NumbaError, UnsupportedBytecodeError

from ..config.defaults import is_natural, learns_policy
from ..config.tree import Config
from ..errors import UsageError
from ..learners.compiled import CompiledLearner
from ..learners.episodic import EpisodeLearner, ReturnLearner
from ..learners.learner import Learner, Setup
from ..learners.least_squares import LSPILearner, LSTDLearner
from ..learners.on_policy import NaturalLearner, OnPolicyLearner
from ..learners.online import OnlineLearner
from ..learners.replay import ReplayLearner
from ..learners.window import looks_forward

CANNOT_COMPILE = (NumbaError, UnsupportedBytecodeError, KeyError)  # the last for a rule's method


def build_learner(
    config: Config, setup: Setup, engine: str, evaluating: bool, notify: Callable[[str], None]
) -> tuple[str, Learner]:
    """Also the engine, which is torch after all if a user's rule does not compile."""
    if setup.algo.get("expected"):
        return engine, _expected(setup, engine)
    if engine == "least_squares":
        return engine, LSTDLearner(setup) if evaluating else LSPILearner(setup)
    if engine == "compiled":
        try:
            return engine, CompiledLearner(setup)
        except CANNOT_COMPILE as error:
            cause = f"Numba cannot compile {type(setup.loss).__name__}.update"
            if config["engine"] == "compiled":
                raise UsageError(
                    f"{cause}; use only arithmetic, `where` and `clip`, or engine=torch."
                ) from error
            notify(f"{cause}, so it runs on the slower torch engine.")
    return "torch", _on_torch(setup)


def _on_torch(setup: Setup) -> Learner:
    algo = setup.algo
    if algo.get("replay"):
        return ReplayLearner(setup)
    if algo["learner"] == "on_policy":
        return NaturalLearner(setup) if is_natural(algo) else OnPolicyLearner(setup)
    if algo["learner"] == "episodes":
        return EpisodeLearner(setup)
    return ReturnLearner(setup) if looks_forward(algo) else OnlineLearner(setup)


def _expected(setup: Setup, engine: str) -> Learner:
    # Imported only here, as SciPy is slow to load.
    from ..learners.expected import ExactLSTDLearner, ExpectedLearner
    from ..learners.expected_policy import ExpectedPolicyLearner

    mdp = setup.lanes.problem.table
    assert mdp
    if learns_policy(setup.algo):
        return ExpectedPolicyLearner(setup, mdp)
    return (ExactLSTDLearner if engine == "least_squares" else ExpectedLearner)(setup, mdp)
