"""The value error where there is no table: against Monte Carlo rollouts from sampled states."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy as np

from ..acting.actor import Actor
from ..acting.lanes import NO_ACTION, Lanes, Limit
from ..acting.policies import Policy
from ..acting.predictors import Predictor
from ..acting.rollout import Rollout
from ..architecture.networks import ACTION_VALUES
from ..assembly.job import Job
from ..envs import Problem
from ..errors import TrainingError
from ..kernels import Array
from ..kernels.random import Purpose, seed_words
from .measure import Measure

STRIDE = 53  # steps between sampled states; a prime, so as not to beat with an episode's length
NEGLIGIBLE = 1e-4  # a rollout stops where the discount has fallen to this
LONGEST_ROLLOUT = 10_000
MOST_ROLLOUTS = 400
CUT_OFF_ALLOWED = 0.01


class NoTruth(Exception):
    pass


class SampledError(Measure):
    """`error/value_se` is the rollouts' own standard error: about a perfect estimate's score."""

    names = ("error/value", "error/value_se")

    def __init__(self, job: Job, notify: Callable[[str], None]) -> None:
        self.job, self.setup, self.notify = job, job.setup, notify
        self.fast = job.problem.thread_safe and job.setup.actor.thread_safe
        self.count, self.steps_each = (200, 20_000) if self.fast else (50, 1_500)

    def take(self) -> dict[str, Array]:
        if self._truth is None:
            return {}
        observations, actions, values, standard_error = self._truth
        estimates = self.setup.outputs_at(observations)[:, np.arange(len(actions)), actions]
        error = np.sqrt(((estimates - values) ** 2).mean(axis=1))
        return {"error/value": error, "error/value_se": np.full(len(error), standard_error)}

    def true_values(self, observations: Array) -> Array | None:
        own_policy = self.job.config["policy"] is None
        return self.job.problem.true_values(observations, self.setup.gamma) if own_policy else None

    @cached_property
    def _truth(self) -> tuple[Array, Array, Array, float] | None:
        try:
            starts, histories = self._sample_states()
            observations = starts["transition"]["obs"]
            actions = np.maximum(starts["transition"]["action"], 0)
            if (known := self.true_values(observations)) is not None:
                return observations, actions, known, 0.0
            return observations, actions, *self._roll_out(starts, histories)
        except (NoTruth, TrainingError) as reason:
            self.notify(f"error/value is not reported. {reason}")
            return None

    def _rollout(self, problem: Problem, policy: Policy, copies: int, capacity: int) -> Rollout:
        lanes = Lanes(
            problem, self.job.config["seed"], Purpose.TRUTH, np.array([copies + capacity]), copies
        )
        return Rollout(lanes, Actor.following(policy, 1), Predictor(), capacity=capacity)

    def _run(self, rollout: Rollout, steps: int, episodes: int = Limit().episodes) -> None:
        """Take each lane to `steps`."""
        lanes, stride = rollout.lanes, steps if self.fast else 10
        for until in range(lanes["steps"].min(), steps, stride):
            self.setup.check_interrupt()
            limit = Limit(min(until + stride, steps) * lanes.copies, episodes)
            rollout.run(limit, "a rollout for the true values")
            if not lanes.due(Limit(episodes=episodes)).any():
                return

    def _sample_states(self) -> tuple[Array, list[Any]]:
        behaviour = self.setup.actor.behaviour
        rollout = self._rollout(self.job.problem, behaviour, copies=1, capacity=0)
        with closing(rollout.lanes) as lanes:
            starts, histories = np.repeat(lanes.array, self.count), []
            for i in range(self.count):
                self._run(rollout, STRIDE * (i + 1))
                starts[i] = lanes.array[0]
                histories.append(lanes.problem.history(0))
        first = starts["transition"]
        first["action"] = NO_ACTION
        if self.job.head == ACTION_VALUES:
            rng = np.random.default_rng(seed_words(self.job.config["seed"], Purpose.TRUTH))
            first["action"] = [
                rng.choice(len(p), p=p) for p in behaviour.tabulate(first["obs"], first["legal"])
            ]
        return starts, histories

    def _roll_out(self, starts: Array, histories: list[Any]) -> tuple[Array, float]:
        """The mean return from each start, and the root mean square of their standard errors."""
        gamma = self.setup.gamma
        needed = (
            math.log(NEGLIGIBLE) / math.log(gamma) if 0 < gamma < 1 else (math.inf if gamma else 1)
        )
        horizon = math.ceil(min(needed, LONGEST_ROLLOUT))
        unlimited = copy.copy(self.job.problem)
        unlimited.time_limit = 0  # values look past a time limit
        rollout = self._rollout(unlimited, self.setup.actor.policy, 20 if self.fast else 1, horizon)
        means, variances = [], []
        with closing(rollout.lanes):
            for start, history in zip(starts, histories, strict=True):
                returns: list[float] = []
                spent = 0
                while len(returns) < 2 or (
                    spent < self.steps_each and len(returns) < MOST_ROLLOUTS
                ):
                    returns += self._returns_from(rollout, start, history).tolist()
                    spent += rollout.lanes["steps"].sum() + (
                        len(history["actions"]) if history else 0
                    )
                means.append(np.mean(returns))
                variances.append(np.var(returns, ddof=1) / len(returns))
        return np.array(means), math.sqrt(np.mean(variances))

    def _returns_from(self, rollout: Rollout, start: Any, history: Any) -> Array:
        lanes, horizon = rollout.lanes, rollout.store.shape[1]
        for field in ("transition", "state"):
            lanes.array[field] = start[field]
        for field in ("steps", "episodes", "stored", "ready"):
            lanes.array[field] = 0
        try:
            same = lanes.problem.replay(
                0, history, start["transition"]["obs"], lanes["env_rng"][0].tolist()
            )
        except Exception as error:
            raise NoTruth(f"Replaying an episode raised {type(error).__name__}.") from error
        if not same:
            raise NoTruth(
                "The environment does not repeat itself from a seed, so no state can be revisited."
            )
        self._run(rollout, horizon, episodes=1)

        lengths = lanes["stored"]
        discounts = self.setup.gamma ** np.arange(lengths.max() + 1)
        ended = rollout.store["terminated"][np.arange(len(lanes)), lengths - 1]
        if np.where(ended, 0.0, discounts[lengths]).max() > CUT_OFF_ALLOWED:
            raise NoTruth("Rollouts are cut off while much of their return is still to come.")
        taken = np.arange(lengths.max()) < lengths[:, None]
        return np.asarray((rollout.store["reward"][:, : lengths.max()] * taken) @ discounts[:-1])
