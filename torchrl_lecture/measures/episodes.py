"""Playing evaluation episodes, on environments and random streams of their own."""

import copy

import numpy as np

from ..acting.actor import Actor
from ..acting.lanes import DIVERGED, OK, Lanes, Limit
from ..acting.pace import Pace
from ..acting.policies import Greedy, Policy, Softmax
from ..acting.rollout import Rollout
from ..assembly.job import Job
from ..assembly.networks import POLICY
from ..kernels import Array
from ..kernels.random import Purpose
from .measure import Measure


def final_policy(job: Job) -> Policy:
    return Softmax() if job.config["eval"]["sample"] and job.head == POLICY else Greedy()


class EvaluationEpisodes(Measure):
    """The mean undiscounted return. Every evaluation of a run meets the same start states."""

    names = ("eval/return",)
    costly = True

    def __init__(self, job: Job) -> None:
        settings, self.setup = job.config["eval"], job.setup
        problem = copy.copy(job.problem)
        limit = problem.time_limit if settings["time_limit"] is None else settings["time_limit"]
        problem.time_limit = min(limit or settings["max_steps"], settings["max_steps"])
        # A network plays all episodes side by side, unless each would need a Python environment.
        side_by_side = not self.setup.linear and problem.thread_safe
        copies = settings["episodes"] if side_by_side else 1
        self.episodes, self.pace = settings["episodes"] // copies, Pace()
        self.lanes = Lanes(
            problem, job.config["seed"], Purpose.EVALUATION, job.study.repeat_of, copies
        )
        actor = Actor.following(final_policy(job), len(job.study))
        self.rollout = Rollout(
            self.lanes, actor, self.setup.predictor(), threads=self.setup.threads
        )

    def take(self) -> dict[str, Array]:
        lanes, trained = self.lanes, self.setup.lanes
        lanes.restart()
        lanes["status"][trained["status"][lanes["run"]] != OK] = DIVERGED
        during = f"the evaluation after step {trained['steps'].max()}"
        lanes.raise_faults(during)
        while (due := lanes.due(Limit(episodes=self.episodes))).any():
            self.setup.check_interrupt()
            with self.pace.timing(self.pace.steps):
                self.rollout.run(
                    Limit(lanes["steps"][due].min() + self.pace.steps, self.episodes), during
                )
        returns = lanes["return_sum"].reshape(len(trained), -1).mean(axis=1) / self.episodes
        return {"eval/return": np.where(trained["status"] == OK, returns, np.nan)}

    def close(self) -> None:
        self.lanes.close()
