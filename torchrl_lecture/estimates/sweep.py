"""One pass over a log, gathering all that the estimates for one run need."""

import math
from collections.abc import Iterator

import numpy as np

from ..assembly.job import Job
from ..data.transitions import transition_type
from ..kernels import Array
from ..learners.least_squares import LSTDLearner
from ..logs.log import Log
from .influence import Influence
from .weighting import WeightedSums

EPISODE_BUCKETS = 256
BLOCKS = 40  # of a single trajectory; each must be long beside the chain's memory
NEGLIGIBLE_DISCOUNT, LONGEST_HORIZON = 1e-6, 20_000
ROWS_AT_ONCE = 8192


def pieces_of(log: Log) -> Iterator[tuple[int, Array]]:
    for position, rows in log.transitions.pieces():
        for first in range(0, len(rows), ROWS_AT_ONCE):
            yield position + first, rows[first : first + ROWS_AT_ONCE]


def starts_among(rows: Array, log: Log) -> Array:
    """The states whose mean value is estimated: episodes' first, or all of a single trajectory."""
    return np.asarray(rows["first"] | (log.episodes < 2))


def values_and_policy(job: Job, run: int, observations: Array) -> tuple[Array, Array]:
    """The model's outputs, and the chance of each under the evaluated or the learned policy."""
    outputs = job.setup.outputs_of(run, observations)
    if outputs.shape[1] == 1:
        return outputs, np.ones_like(outputs)
    return outputs, (job.policy or job.final_policy).tabulate(
        observations, np.ones(outputs.shape), outputs
    )


class Sweep:
    def __init__(self, job: Job, log: Log, run: int) -> None:
        self.job, self.log, self.run = job, log, run
        self.on_policy = job.policy is not None and job.config["policy"]["name"] == "logged"
        episodic, gamma = log.episodes > 1, job.setup.gamma
        self.buckets = EPISODE_BUCKETS if episodic else BLOCKS
        self.starts, self.start_values = np.zeros((2, self.buckets))
        self.weighted = self.influence = None
        if episodic and job.policy is not None and (self.on_policy or "action_prob" in log.roles):
            needed = math.log(NEGLIGIBLE_DISCOUNT) / math.log(min(max(gamma, 1e-9), 1 - 1e-9))
            self.weighted = WeightedSums(
                self.buckets, min(math.ceil(needed), LONGEST_HORIZON, len(log)), gamma
            )
        if isinstance(job.learner, LSTDLearner) and job.config["steps"] == len(log):
            self.influence = Influence(job.learner, run, self.buckets)

        self._tried = np.zeros((log.spaces.states or 1, log.spaces.actions), bool)
        self.least_reward, self.greatest_reward = math.inf, -math.inf
        for _, rows in pieces_of(log):
            self._tried[self._states(rows["obs"]), rows["action"]] = True
            self.least_reward = min(self.least_reward, rows["reward"].min())
            self.greatest_reward = max(self.greatest_reward, rows["reward"].max())
        self.untried, self._goes_on = 0.0, False
        for position, rows in pieces_of(log):
            job.setup.check_interrupt()
            self._add(position, rows)

    def _states(self, observations: Array) -> Array:
        """Continuous observations all count as one state."""
        if self.log.spaces.states is None:
            return np.zeros(len(observations), int)
        return np.ravel_multi_index(
            tuple(observations.T.astype(int)), tuple(self.log.spaces.categories)
        )

    def _add(self, position: int, rows: Array) -> None:
        job, log, each = self.job, self.log, np.arange(len(rows))
        if log.episodes > 1:  # by a hash of the id, so that the order of rows makes no difference
            mixed = rows["episode"].view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
            buckets = (mixed >> np.uint64(40)).astype(np.int64) * self.buckets >> 24
        else:
            buckets = (position + each) * self.buckets // len(log)
        outputs, policy = values_and_policy(job, self.run, rows["obs"])
        following, next_policy = values_and_policy(job, self.run, rows["next_obs"])
        starts, by_action = starts_among(rows, log), outputs.shape[1] > 1
        self.starts += np.bincount(buckets, starts, self.buckets)
        self.start_values += np.bincount(buckets, starts * (policy * outputs).sum(1), self.buckets)

        onward = np.where(rows["terminated"], 0.0, (next_policy * following).sum(axis=1))
        errors = (
            rows["reward"] + job.setup.gamma * onward - outputs[each, rows["action"] * by_action]
        )
        ratios = self._ratios(rows, policy)
        if self.weighted:
            self.weighted.add(rows, buckets, ratios, errors)
        if self.influence:
            steps = np.zeros(len(rows), transition_type(log.spaces))
            steps["obs"], steps["action"] = rows["obs"], rows["action"]
            steps["rho"] = 1.0 if by_action else ratios
            steps["trace_ratio"] = ratios * np.append(self._goes_on, ~rows["ends"][:-1])
            self.influence.add(steps, buckets, errors, starts, policy)
        self._goes_on = not rows["ends"][-1]

    def _ratios(self, rows: Array, policy: Array) -> Array:
        """Also counts what the policy would do that the log never did."""
        ratios, missing = np.ones(len(rows)), np.zeros(len(rows))
        if not self.on_policy:
            if policy.shape[1] < self.log.spaces.actions and self.job.policy:
                policy = self.job.policy.tabulate(
                    rows["obs"], np.ones((len(rows), self.log.spaces.actions))
                )
            taken = policy[np.arange(len(rows)), rows["action"]]
            ratios = taken / rows["chance"]
            missing = (policy * ~self._tried[self._states(rows["obs"])]).sum(axis=1)
            if "action_prob" in self.log.roles:  # a certain action leaves no chance for others
                missing = np.maximum(missing, (1 - taken) * (rows["chance"] == 1))
        never_left = ~self._tried[self._states(rows["next_obs"])].any(axis=1) & ~rows["terminated"]
        self.untried += float(np.maximum(missing, never_left).sum()) / len(self.log)
        return ratios
