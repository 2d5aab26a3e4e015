"""The environment that a configuration names, and the kind of job that follows from it."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym

from ..envs import Problem, from_factory, from_object
from ..envs.gym_adapter import GymProblem
from ..errors import UsageError
from .defaults import learns_policy
from .objects import recall
from .targets import arguments, call, locate, make_cwd_importable
from .tree import Config

CONTROL, EVALUATION = "control", "evaluation"


def build_problem(config: Config, objects: dict[str, Any]) -> Problem:
    if config["data"]:
        from .data import open_log

        return open_log(config["data"])
    section = config["env"]
    make_cwd_importable()
    settings = env_arguments(section)
    time_limit = settings.pop("time_limit", None)
    source = recall("env", section, objects) or locate("env", section)

    if isinstance(source, Problem):
        problem = copy.copy(source)
    elif isinstance(source, gym.Env):
        problem = from_object(source)
    elif not callable(source):
        raise UsageError(
            f"env cannot be a {type(source).__name__}; pass a name or a gymnasium.Env."
        )
    else:
        problem = call("env", source, settings)
        if isinstance(problem, gym.Env):
            made = itertools.chain([problem], iter(lambda: source(**settings), None))
            problem = from_factory(lambda: next(made))
        elif not isinstance(problem, Problem):
            raise UsageError(f"env made a {type(problem).__name__}; it must make a gymnasium.Env.")
    if time_limit is not None:
        problem.time_limit = time_limit
    if isinstance(problem, GymProblem):
        problem.subprocesses = config["subprocesses"]
    return problem


def env_arguments(section: Config) -> dict[str, Any]:
    """A wrapper is named by its path, or by a section with `_target_` and its arguments."""

    def wrapper(entry: Any) -> Callable[[Any], Any]:
        entry = entry if isinstance(entry, dict) else {"_target_": entry}
        kind, settings = locate("env.wrappers", entry), arguments("env.wrappers", entry)
        return lambda env: call("env.wrappers", partial(kind, env), settings)

    made = arguments("env", section)
    return made | (
        {"wrappers": list(map(wrapper, made["wrappers"]))} if made.get("wrappers") else {}
    )


def job_kind(config: Config, problem: Problem) -> str:
    """Given a policy, a value method evaluates it; given none, it learns one."""
    algo, policy = config["algo"], config["policy"]
    if policy and policy["name"] == "logged" and not config["data"]:
        raise UsageError("policy=logged needs a log; add data=file data.path=….")
    if learns_policy(algo):
        if policy and policy["name"] != "none":
            raise UsageError(
                f"algo={algo['name']} learns a policy and cannot evaluate one; drop policy=, or "
                "use algo=td."
            )
        return CONTROL
    given = problem.policy is not None if policy is None else policy["name"] != "none"
    return EVALUATION if given else CONTROL
