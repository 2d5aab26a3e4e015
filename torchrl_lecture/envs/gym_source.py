"""From a Gymnasium id, object or factory to a Problem."""

import copy
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import gymnasium as gym

from ..errors import UsageError, one_line
from .as_gym import ProblemEnv
from .gym_adapter import Env, GymProblem, peel
from .gym_tables import read_table
from .problem import Problem


def from_id(
    id: str,
    kwargs: dict[str, Any] | None = None,
    use_table: bool = True,
    wrappers: Sequence[Callable[[Env], Env]] = (),
) -> Problem:
    return from_factory(partial(make_by_id, id, kwargs or {}, wrappers), use_table)


def make_by_id(id: str, kwargs: dict[str, Any], wrappers: Sequence[Callable[[Env], Env]]) -> Env:
    try:
        env = gym.make(id, **kwargs)
    except (gym.error.Error, ImportError, TypeError) as error:
        raise UsageError(
            f"Gymnasium cannot make env.id={id} ({one_line(error)}); check the id, "
            "env.kwargs and that its package is installed."
        ) from error
    for wrap in wrappers:
        env = wrap(env)
    return env


def from_object(env: Env) -> Problem:
    """Training and evaluation need separate environments, so each gets a copy of `env`."""
    return from_factory(lambda: copy.deepcopy(env))


def from_factory(make: Callable[[], Env], use_table: bool = True) -> Problem:
    with closing(make()) as sample:
        inner, time_limit = peel(sample)
        if isinstance(inner, ProblemEnv):
            problem = copy.copy(inner.problem)
            problem.time_limit = time_limit
            return problem
        table = read_table(sample) if use_table else None
        return table or GymProblem(make, sample)
