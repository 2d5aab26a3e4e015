"""A lane is one stream of episodes. All of its state is one record, so it can be saved whole."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..data.transitions import transition_type
from ..envs import Problem
from ..envs.problem import FAILED, TERMINATED, TRUNCATED, execute, observe, reset
from ..errors import TrainingError, one_line
from ..kernels import Array, Frozen, Record, compile_kernel, kernel, record_type
from ..kernels.arrays import CACHE_LINE_PAIR
from ..kernels.random import WORDS, Purpose, seed_words

OK, DIVERGED, BAD_REWARD, BAD_OBSERVATION, NO_LEGAL_ACTION, NOT_COVERED, RAISED = range(7)
FAULTS = {
    BAD_REWARD: "the environment gave a reward that is NaN or infinite",
    BAD_OBSERVATION: "the environment gave an observation that is NaN or infinite",
    NO_LEGAL_ACTION: "the action mask allows no action in a state that is not terminal",
    NOT_COVERED: "the policy can take an action that the behaviour never does",
}
STREAMS = ("env_rng", "action_rng", "branch_rng")
NO_ACTION = -1
NEVER = 2**62


class Limit(NamedTuple):
    """A lane goes on until its run has taken these steps, or the lane these episodes."""

    steps: int = NEVER
    episodes: int = NEVER


def lane_type(problem: Problem) -> np.dtype[Any]:
    spaces, transition = problem.spaces, transition_type(problem.spaces)
    state, per_action = (np.float64, (problem.state_size,)), (np.float64, (spaces.actions,))
    return record_type(
        transition=transition,  # the step under way
        delayed=transition,  # the step before it, for methods that borrow from the future
        borrowed=transition,  # and that step once it is complete
        state=state,
        second_state=state,
        **dict.fromkeys(STREAMS, (np.uint64, (WORDS,))),
        values=(np.float64, (spaces.policy_outputs,)),  # the model's, where it was last asked
        command=transition["control"],  # a vector action in the environment's units
        other_values=per_action,
        policy=per_action,
        behaviour=per_action,
        lr=np.float64,
        epsilon=np.float64,
        run=np.int64,  # whose weights this lane acts with
        slot=np.int64,  # its place among all lanes
        rank=np.int64,  # and among the `copies` lanes of its run, which take steps in turn
        copies=np.int64,
        status=np.int64,
        steps=np.int64,
        episodes=np.int64,
        episode_return=np.float64,
        return_sum=np.float64,  # of the episodes finished since the last log point
        return_count=np.int64,
        stored=np.int64,  # transitions waiting for the learner
        query=(spaces.dtype, (spaces.dimensions,)),  # an observation for a torch model to answer
        asking=np.bool_,
        answered=np.bool_,
        midstep=np.bool_,
        ready=np.bool_,  # paused until the learner has used what is stored
        padding=(np.uint8, (CACHE_LINE_PAIR,)),  # keeps threads off each other's cache lines
    )


class Lanes:
    """`copies` lanes for each run, with random streams from (seed, purpose, repeat, copy)."""

    def __init__(
        self, problem: Problem, seed: int, purpose: Purpose, repeats: Array, copies: int = 1
    ) -> None:
        self.array = np.zeros(len(repeats) * copies, lane_type(problem))
        self.copies = self.array["copies"] = copies
        self.array["slot"] = np.arange(len(self.array))
        self.array["run"], self.array["rank"] = np.divmod(self.array["slot"], copies)
        distinct, position = np.unique(repeats, return_inverse=True)
        count = len(STREAMS) * WORDS
        words = np.array(
            [
                [seed_words(seed, purpose, r, c, count=count) for c in range(copies)]
                for r in distinct
            ]
        )[position].reshape(len(self.array), len(STREAMS), WORDS)
        for i, stream in enumerate(STREAMS):
            self.array[stream] = words[:, i]
        for name in ("transition", "delayed", "borrowed"):
            for mask in ("legal", "next_legal", "second_legal"):
                self.array[name][mask] = True
        self.array["delayed"]["terminated"] = True

        self.problem = problem.instance(self.array["state"])
        self.simulator = self.problem.freeze()
        self._begin = compile_kernel(_begin_episodes, self.simulator, self.array)
        self._unused = self.array.copy()
        self.restart()

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, field: str) -> Array:
        return self.array[field]

    def restart(self) -> None:
        """Back to the first step of the first episode."""
        self.array[:] = self._unused
        self._begin(self.simulator, self.array)

    def by_run(self, field: str) -> Array:
        """A view [runs, copies]."""
        return self.array.reshape(-1, self.copies)[field]

    def total(self, field: str) -> Array:
        return np.asarray(self.by_run(field).sum(axis=1))

    @property
    def alive(self) -> Array:
        """Which runs have not diverged."""
        return np.asarray(self.by_run("status")[:, 0] == OK)

    def due(self, limit: Limit) -> Array:
        """Which runs have further to go."""
        unfinished = self.by_run("episodes").min(axis=1) < limit.episodes
        return np.asarray(unfinished & (self.total("steps") < limit.steps) & self.alive)

    def raise_faults(self, during: str = "", cause: BaseException | None = None) -> None:
        faulty = np.flatnonzero(self["status"] > DIVERGED)
        if len(faulty):
            lane, cause = self.array[faulty[0]], self.problem.error or cause
            reason = f"your code raised {one_line(cause)}" if cause else FAULTS[lane.status]
            raise TrainingError(
                f"At step {lane.steps * self.copies} of {during or f'run {lane.run}'}, {reason}."
            ) from cause

    def state(self) -> dict[str, Any]:
        histories = [self.problem.history(slot) for slot in range(len(self))]
        return {"lanes": self.array, "histories": histories}

    def replay(self, histories: list[Any]) -> list[int]:
        """Bring the environments to the restored lanes. Returns those that had to start over."""
        lost = [
            slot
            for slot, history in enumerate(histories)
            if not self.problem.replay(slot, history, self["transition"]["obs"][slot])
        ]
        for slot in lost:
            self.array["delayed"]["truncated"][slot] = True
            self._begin(self.simulator, self.array[slot : slot + 1])
        return lost

    def close(self) -> None:
        self.problem.close()


@kernel
def is_due(lane: Record, limit: Limit) -> bool:
    turn = lane.steps * lane.copies + lane.rank
    return bool(lane.status == OK and turn < limit.steps and lane.episodes < limit.episodes)


@kernel
def begin_episode(simulator: Frozen, lane: Record) -> None:
    now = lane.transition
    reset(simulator, lane.state, lane.env_rng)
    observe(simulator, lane.state, now.obs, now.legal)
    check_step(lane, 0.0, False, now.obs, now.legal)
    now.action, now.age = NO_ACTION, 0
    lane.episode_return = 0.0


@kernel
def take_step(simulator: Frozen, lane: Record) -> None:
    """Execute the lane's action and fill in what came of it."""
    now = lane.transition
    now.reward, outcome = execute(simulator, lane)
    observe(simulator, lane.state, now.next_obs, now.next_legal)
    now.terminated = outcome == TERMINATED
    now.truncated = outcome == TRUNCATED or now.age + 1 == simulator.time_limit
    lane.steps += 1
    lane.episode_return += now.reward
    check_step(lane, now.reward, outcome, now.next_obs, now.next_legal)


@kernel
def check_step(lane: Record, reward: float, outcome: int, obs: Array, legal: Array) -> None:
    total, any_legal = 0.0, False
    for i in range(len(obs)):
        total += obs[i]
    for action in range(len(legal)):
        any_legal |= legal[action] > 0
    if outcome == FAILED:
        lane.status = RAISED
    elif not np.isfinite(reward):
        lane.status = BAD_REWARD
    elif not np.isfinite(total):
        lane.status = BAD_OBSERVATION
    elif not any_legal and outcome != TERMINATED:
        lane.status = NO_LEGAL_ACTION


def _begin_episodes(simulator: Frozen, lanes: Array) -> None:
    for i in range(len(lanes)):
        begin_episode(simulator, lanes[i])
