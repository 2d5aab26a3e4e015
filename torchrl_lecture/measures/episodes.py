"""Playing evaluation episodes, on environments and random streams of their own."""

import copy

import numpy as np

from ..acting.actor import Actor
from ..acting.lanes import DIVERGED, Lanes, Limit
from ..acting.pace import Pace
from ..acting.predictors import TorchPredictor
from ..acting.rollout import Rollout
from ..assembly.job import Job
from ..config.defaults import episode_limit
from ..kernels import Array
from ..kernels.random import Purpose
from .measure import Measure


class EvaluationEpisodes(Measure):
    """The mean undiscounted return. Every evaluation of a run meets the same start states."""

    names = ("eval/return",)
    costly = True

    def __init__(self, job: Job) -> None:
        settings, self.setup = job.config["eval"], job.setup
        problem = copy.copy(job.problem)
        problem.time_limit = episode_limit(settings, problem)
        # A model in torch plays all episodes side by side, unless each needs a Python environment.
        in_torch = isinstance(self.setup.predictor(1), TorchPredictor)
        copies = settings["episodes"] if in_torch and problem.thread_safe else 1
        self.episodes, self.pace = settings["episodes"] // copies, Pace()
        self.lanes = Lanes(
            problem, job.config["seed"], Purpose.EVALUATION, job.study.repeat_of, copies
        )
        actor = Actor.following(job.final_policy, len(job.study))
        self.rollout = Rollout(
            self.lanes, actor, self.setup.predictor(len(self.lanes)), threads=self.setup.threads
        )

    def take(self) -> dict[str, Array]:
        lanes, trained = self.lanes, self.setup.lanes
        lanes.restart()
        lanes.by_run("status")[~trained.alive] = DIVERGED
        during = f"the evaluation after step {trained.total('steps').max()}"
        lanes.raise_faults(during)
        steps = 0
        while lanes.due(Limit(episodes=self.episodes)).any():
            self.setup.check_interrupt()
            steps += self.pace.steps * lanes.copies
            with self.pace.timing(self.pace.steps):
                self.rollout.run(Limit(steps, self.episodes), during)
        returns = lanes.by_run("return_sum").mean(axis=1) / self.episodes
        return {"eval/return": np.where(trained.alive, returns, np.nan)}

    def close(self) -> None:
        self.lanes.close()
