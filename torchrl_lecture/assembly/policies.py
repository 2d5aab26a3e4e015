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
    if config["data"] and group == "behaviour":
        is_logged = config["policy"] and config["policy"]["name"] == "logged"
        return None if is_logged else random_policy(spaces)  # the log overrules it
    if section is None:
        own = getattr(problem, group)
        return None if own is None else Fixed(own)
    if section["name"] == "none":
        return None
    if section["name"] in ("random", "logged"):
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

    if isinstance(source, Agent) and not source.fits(spaces):
        if (
            not config["data"]
            or source.spaces.dimensions != spaces.dimensions
            or source.spaces.controls
        ):
            raise UsageError(f"The {group} was trained on other spaces; use its own environment.")
        source = partial(_in_a_logs_terms, source, spaces, section.get("epsilon", 0.0))
    if isinstance(source, Agent):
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
        return Fixed(_tabulate_once_for_all(group, policy, problem.observations, problem.legal))
    if config["data"] and spaces.dimensions == 1 and spaces.states:
        states, legal = np.arange(spaces.states)[:, None], np.ones((spaces.states, spaces.actions))
        return Fixed(_tabulate_once_for_all(group, policy, states, legal))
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
    reply = reply.tolist() if hasattr(reply, "tolist") else reply
    listed = isinstance(reply, list | tuple)
    chances = np.array(reply if listed else [name == reply for name in spaces.action_names], float)
    if chances.shape != legal.shape or chances.min() < 0 or not abs(chances.sum() - 1) < 1e-4:
        raise UsageError(
            f"The {group} returned {reply!r}; return one of the actions {spaces.action_names[:20]}"
            f"{' (data.actions adds more)' * bool(spaces.action_labels)}, or their probabilities."
        )
    if legal.any() and not chances[legal].any():
        raise UsageError(
            f"The {group} returned {reply!r}, which the action mask forbids; pick a legal action."
        )
    return np.asarray(chances * legal / (chances[legal].sum() or 1.0))


def _in_a_logs_terms(agent: Agent, spaces: Spaces, epsilon: float, obs: Any) -> list[float]:
    """A log may lack some of the agent's states and actions."""
    own = agent.spaces.unflatten(np.ravel(obs) - agent.spaces.starts)
    chances = (1 - epsilon) * agent.probabilities(own) + epsilon / agent.spaces.actions
    by_name = dict(zip(agent.spaces.action_names, chances.tolist(), strict=True))
    if any(chance > 0 and name not in spaces.action_names for name, chance in by_name.items()):
        raise UsageError(
            f"The policy takes an action that the log lacks; add 'data.actions={list(by_name)}'."
        )
    return [by_name.get(name, 0.0) for name in spaces.action_names]


def _tabulate_once_for_all(group: str, policy: Policy, observations: Array, legal: Array) -> Array:
    table = policy.tabulate(observations, legal)
    again = np.arange(min(REPEATED_QUESTIONS, 50 * len(table))) % len(table)
    if not np.allclose(policy.tabulate(observations[again], legal[again]), table[again]):
        raise UsageError(
            f"The {group} answers at random; return its probabilities, and not a drawn action."
        )
    return table
