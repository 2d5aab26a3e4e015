"""A log as a Problem: it plays its transitions back in order, and then from the start again."""

import numpy as np

from ..envs.problem import RUNNING, TERMINATED, TRUNCATED, Problem, add_step
from ..kernels import Array, Record
from ..kernels.arrays import copy_into
from ..kernels.callback import Callback, call_python
from .log import Log

ROW, STEPPED = range(2)


class Playback(Problem):
    state_size = 2
    can_branch = False

    def __init__(self, log: Log) -> None:
        self.log, self.spaces, self.periods = log, log.spaces, log.periods
        self.rows, self.at_once = log.transitions.records, log.transitions.at_once
        self._forget = Callback(lambda *_: log.transitions.forget())
        self.forget = self._forget.address

    def reset(self, state: Array, rng: Array) -> None:
        state[ROW], state[STEPPED] = state[ROW] % len(self.rows), False

    def overrule(self, lane: Record) -> None:
        row = self.rows[int(lane.state[ROW])]
        lane.transition.action = row.action
        for action in range(len(lane.behaviour)):
            lane.behaviour[action] = row.chance

    def step(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        row = self.rows[int(state[ROW])]
        state[ROW], state[STEPPED] = state[ROW] + 1, True
        if int(state[ROW]) % self.at_once == 0:
            call_python(self.forget, 0, 0)
        return row.reward, TERMINATED if row.terminated else TRUNCATED if row.ends else RUNNING

    def observe(self, state: Array, obs: Array, legal: Array) -> None:
        row = self.rows[int(state[ROW] - state[STEPPED])]
        copy_into(obs, row.next_obs if state[STEPPED] else row.obs)

    def borrow(self, obs: Array, later: Record, borrowed: Array) -> bool:
        add_step(obs, later, borrowed)
        for i in range(len(borrowed)):
            if self.periods[i]:
                borrowed[i] %= self.periods[i]
        return False

    @property
    def can_borrow(self) -> bool:
        """States that are mere ids cannot be added; those around a ring can."""
        return bool(np.all((self.spaces.categories == 0) | (self.periods > 0)))
