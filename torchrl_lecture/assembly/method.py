"""The loss and the actor of a job: what is learned, and how experience is gathered for it."""

from __future__ import annotations

import copy
import inspect
from typing import Any

import numpy as np
from torch import nn

from ..acting.actor import Actor
from ..acting.labels import Labels
from ..acting.policies import EpsilonGreedy, Policy
from ..acting.schedule import NEUTRAL, Schedule
from ..acting.steering import policy_over
from ..architecture.networks import ACTION_VALUES, POLICY, STATE_VALUES
from ..config.check import is_per_run
from ..config.defaults import learns_policy
from ..config.objects import recall
from ..config.study import Study
from ..config.targets import arguments, call, locate
from ..config.tree import Config
from ..envs import Spaces
from ..errors import UsageError
from ..kernels import Array
from ..learners.window import looks_forward
from ..losses import Loss, Rule
from ..losses.targets import DOUBLE, EXPECTED, MAX, SAMPLED, TARGETS

# Typed as algo.*, and passed to the loss.
LOSS_SETTINGS = ("lam", "ridge", "kappa", "discounted", "clip", "entropy", "value_weight")


def head_of(config: Config, spaces: Spaces, evaluating: bool) -> str:
    algo = config["algo"]
    if algo.get("squash") and not (
        spaces.is_continuous and np.isfinite(spaces.control_range).all()
    ):
        raise UsageError(
            f"algo={algo['name']} with a squashed policy needs Box actions with finite bounds; use "
            "algo=ppo without algo.squash."
        )
    if learns_policy(algo):
        return POLICY
    if spaces.controls and (not evaluating or algo["values"] == "q" or config["behaviour"]):
        raise UsageError(
            f"With vector actions, algo={algo['name']} can only find V of the policy that it "
            f"follows; to learn a policy, use algo={'sac' if spaces.is_continuous else 'ppo'}."
        )
    if not evaluating and algo["values"] == "v":
        raise UsageError(
            "Learning a policy needs action values; drop algo.values=v, or add policy=random."
        )
    return STATE_VALUES if evaluating and algo["values"] != "q" else ACTION_VALUES


def build_loss(config: Config, objects: dict[str, Any], head: str, evaluating: bool) -> nn.Module:
    section, algo = config["loss"], config["algo"]
    source = recall("loss", section, objects)
    source = locate("loss", section) if source is None else source
    if isinstance(source, nn.Module):
        loss = copy.deepcopy(source)
    else:
        is_ours = inspect.isclass(source) and issubclass(source, Loss)
        accepted = {
            *(source.setting_names() if is_ours else ()),
            *inspect.signature(source).parameters,
        }
        settings = {name: algo[name] for name in LOSS_SETTINGS if name in algo and name in accepted}
        varied = {k[5:]: values[0] for k, values in config["grid"].items() if k.startswith("loss.")}
        loss = call("loss", source, settings | arguments("loss", section) | varied)
    if not isinstance(loss, nn.Module):
        raise UsageError(f"loss cannot be a {type(loss).__name__}; use a Rule, or an nn.Module.")

    if isinstance(loss, Rule):
        loss.target = SAMPLED if head != ACTION_VALUES else TARGETS[algo.get("target", "sampled")]
        if evaluating and loss.target == MAX:
            loss.target = EXPECTED
    for name in LOSS_SETTINGS:  # so that config.yaml shows what the loss really uses
        if name in algo and isinstance(getattr(loss, name, None), int | float):
            algo[name] = getattr(loss, name)
    return loss


def varied_settings(loss: nn.Module, study: Study, for_learner: bool) -> dict[str, Array]:
    """The attributes of the loss that the grid varies, with a value for each run.

    `for_learner` means that λ belongs to the learner, which computes the advantages.
    """
    varied = {}
    for key in filter(is_per_run, study.keys):
        group, name = key.split(".", 1)
        if group == "loss" or (name in LOSS_SETTINGS and (name != "lam" or not for_learner)):
            if not isinstance(getattr(loss, name, None), int | float):
                raise UsageError(
                    f"{type(loss).__name__} has no number called {name}; take {key} out of grid."
                )
            varied[name] = study.column(key)
    return varied


def second_sample_of(config: Config, loss: nn.Module) -> str | None:
    needed = isinstance(loss, Rule) and "second_value" in loss.terms
    if isinstance(loss, Rule) and not needed:
        return None
    return str(config["algo"].get("second_sample", "branch" if needed else "")) or None


def build_actor(
    config: Config,
    spaces: Spaces,
    study: Study,
    loss: nn.Module,
    head: str,
    lam: Array,
    policy: Policy | None,
    behaviour: Policy | None,
    labels: Labels | None,
) -> Actor:
    algo = config["algo"]
    schedule = Schedule(
        **{name: study.column(f"algo.{name}", neutral) for name, neutral in NEUTRAL.items()},
        horizon=float(config["horizon"]),
        by_episodes=config["episodes"] is not None,
    )
    if head == POLICY:
        drawing = policy_over(spaces, bool(algo.get("squash")), sampling=True)
        return Actor(drawing, drawing, schedule)

    if labels:  # a known value needs no successor and no ratio
        acting = behaviour or policy or EpsilonGreedy()
        return Actor(acting, policy or acting, schedule, head == ACTION_VALUES, labels=labels)

    on_actions, solved = head == ACTION_VALUES, algo["learner"] == "least_squares"
    target = loss.target if isinstance(loss, Rule) else SAMPLED
    greedy = policy is None and (target in (MAX, DOUBLE) or solved)
    off_policy = behaviour is not None or greedy
    # One-step action values are given their action, and so need no ratio.
    reaches_back = bool(np.any(lam > 0)) or looks_forward(algo)
    # What a rule carries from step to step, such as an emphasis, is right only with whole ratios.
    remembers = isinstance(loss, Rule) and "memory" in loss.terms
    if isinstance(loss, Rule):
        reaches_back |= remembers or bool(np.any(loss.keeps_trace(lam)))
    second_sample = second_sample_of(config, loss)
    return Actor(
        behaviour=behaviour or policy or EpsilonGreedy(),
        policy=policy or EpsilonGreedy(exploring=not greedy and algo.get("target") != "max"),
        schedule=schedule,
        action_values=on_actions,
        weighs=off_policy and (not on_actions or reaches_back) and not (greedy and solved),
        cuts_traces=greedy or (policy is None and off_policy and not remembers),
        looks_ahead=on_actions and not greedy,
        keeps_action=on_actions
        and not off_policy
        and target == SAMPLED
        and algo.get("target") != "max",
        branches=second_sample == "branch",
        borrows=second_sample == "borrow",
        flips_coin=target == DOUBLE and not algo.get("target_every"),
    )
