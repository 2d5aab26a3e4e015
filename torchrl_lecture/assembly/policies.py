"""The fixed policies that `policy=` and `behaviour=` name."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..acting.policies import Fixed, InPython, Policy
from ..acting.steering import random_policy
from ..agent import Agent, load
from ..config.objects import recall
from ..config.targets import arguments, call, locate
from ..config.tree import Config
from ..envs import FiniteMDP, Problem, Spaces
from ..errors import UsageError
from ..kernels import Array

REPEATED_QUESTIONS = 2_000


def build_policy(
    group: str, config: Config, problem: Problem, objects: dict[str, Any]
) -> Policy | None:
    section, spaces = config[group], problem.spaces
    if section is None:
        own = getattr(problem, group)
        return None if own is None else Fixed(own)
    if section["name"] == "none":
        return None
    if section["name"] == "random":
        return random_policy(spaces)

    source: Any = (
        _saved_agent(group, config) if "path" in section and "_target_" not in section else None
    )
    if source is None:
        source = recall(group, section, objects)
    if source is None:
        source, settings = locate(group, section), arguments(group, section)
        made = inspect.isclass(source)
        source = (
            call(group, source, settings, spaces=lambda: spaces)
            if made
            else partial(source, **settings)
        )

    if isinstance(source, Agent):
        source.check_fits(spaces)
        policy = source.as_policy(section.get("epsilon", 0.0))
    elif spaces.controls:
        raise UsageError(f"With vector actions, {group}= can be random or checkpoint only.")
    elif callable(source):
        policy = InPython(partial(_ask, group, source, spaces), spaces)
    else:
        raise UsageError(
            f"{group} cannot be a {type(source).__name__}; pass a function of the observation."
        )
    if isinstance(problem, FiniteMDP) and spaces.categories.tolist() == [problem.states]:
        return Fixed(_tabulate_once_for_all(group, policy, problem))
    return policy


def _saved_agent(group: str, config: Config) -> Agent:
    section = config[group]
    section["path"] = str(Path(section["path"]).expanduser().resolve())
    agent = load(
        section["path"], run=section["run"], checkpoint=section["checkpoint"], trust=config["trust"]
    )
    if section.setdefault("trained_steps", agent.steps) != agent.steps:
        raise UsageError(
            f"The {group} in {section['path']} has been trained further; start a new run."
        )
    return agent


def _ask(
    group: str, function: Callable[[Any], Any], spaces: Spaces, obs: Array, legal: Array
) -> Array:
    with torch.no_grad():
        reply = function(spaces.unflatten(obs))
    chances = np.array(reply.tolist() if hasattr(reply, "tolist") else reply, float)
    if chances.ndim == 0:
        chances = 1.0 * (np.arange(spaces.actions) + spaces.first_action == chances)
    if chances.shape != legal.shape or chances.min() < 0 or not abs(chances.sum() - 1) < 1e-4:
        raise UsageError(
            f"The {group} returned {reply!r}; return an action, or {spaces.actions} "
            "probabilities that sum to 1."
        )
    if legal.any() and not chances[legal].any():
        raise UsageError(
            f"The {group} returned {reply!r}, which the action mask forbids; pick a legal action."
        )
    return np.asarray(chances * legal / (chances[legal].sum() or 1.0))


def _tabulate_once_for_all(group: str, policy: Policy, mdp: FiniteMDP) -> Array:
    table = policy.tabulate(mdp.observations, mdp.legal)
    again = np.arange(min(REPEATED_QUESTIONS, 50 * mdp.states)) % mdp.states
    if not np.allclose(policy.tabulate(mdp.observations[again], mdp.legal[again]), table[again]):
        raise UsageError(
            f"The {group} answers at random; return its probabilities, and not a drawn action."
        )
    return table
