"""Combinations that make no sense. Each refusal names one that would work."""

from __future__ import annotations

from typing import Any

import numpy as np
from torch import nn

from ..acting.actor import Actor
from ..config.defaults import in_rounds, learns_policy
from ..config.tree import Config
from ..envs import Problem
from ..errors import UsageError
from ..kernels import Array
from ..learners.window import looks_forward
from ..logs.log import Log
from ..logs.playback import Playback
from ..losses import (
    A2C,
    LSTD,
    SAC,
    TD,
    CriticOnly,
    EmphaticTD,
    HuberTD,
    RecursiveLSTD,
    Regression,
    Reinforce,
    Rule,
    TrueOnlineTD,
)
from ..losses.rule import is_stepwise
from ..losses.targets import DOUBLE


def refuse_if(condition: Any, message: str) -> None:
    if condition:
        raise UsageError(message)


def _values(config: Config, loss: nn.Module, name: str) -> Array:
    """Those that a setting of the loss takes in the study."""
    grid, own = config["grid"], getattr(loss, name, config["algo"].get(name) or 0.0)
    return np.atleast_1d(grid.get(f"algo.{name}", grid.get(f"loss.{name}", own)))


def check_method(
    config: Config, problem: Problem, loss: nn.Module, actor: Actor, linear: bool
) -> None:
    algo, env = config["algo"], f"env={config['env'].get('id') or config['env']['name']}"
    name = f"algo={algo['name']}"
    if isinstance(problem, Playback):
        env = "a log"
        _check_log(config, problem.log, actor)
    solved, by_episodes = algo["learner"] == "least_squares", algo["learner"] == "episodes"
    refuse_if(
        solved != isinstance(loss, LSTD | RecursiveLSTD)
        or (isinstance(loss, Rule) and learns_policy(algo))
        or (isinstance(loss, A2C | CriticOnly) and algo["learner"] != "on_policy")
        or (isinstance(loss, SAC) and algo["learner"] != "off_policy")
        or (isinstance(loss, Reinforce) and not by_episodes),
        f"{name} cannot train the loss {type(loss).__name__}; a value loss goes with algo=td, a "
        "policy loss with algo=reinforce, ppo or sac, and least squares with algo=lstd.",
    )
    refuse_if(
        not linear and (solved or isinstance(loss, TrueOnlineTD)),
        f"{name} needs model=linear on fixed features; for a network, use algo=td.",
    )
    refuse_if(
        isinstance(loss, RecursiveLSTD)
        and (0 in _values(config, loss, "ridge") or config["device"] == "cuda"),
        f"{name} needs algo.ridge above 0 and runs on the CPU; otherwise use algo=lstd.",
    )
    refuse_if(
        actor.branches and not (problem.can_branch or algo.get("expected")),
        f"{name} needs two successors of one state, and {env} cannot branch; use algo=primal_dual "
        f"or algo=bff{'' if config['data'] else ', or give the environment a sample_step method'}.",
    )
    refuse_if(
        actor.borrows and not problem.can_borrow,
        f"{name} adds one step to another state, which has no meaning in {env}; use "
        "algo=primal_dual.",
    )
    refuse_if(
        actor.borrows and actor.weighs and not actor.action_values,
        f"{name} would borrow the behaviour's step and not the policy's; use algo=primal_dual.",
    )
    refuse_if(
        getattr(loss, "target", None) == DOUBLE and not actor.cuts_traces,
        f"{name} learns a policy and cannot evaluate one; add policy=none, or use algo=td.",
    )
    endless = not problem.time_limit and problem.table and not problem.table.terminated.any()
    refuse_if(
        endless and not algo.get("expected") and (by_episodes or config["episodes"]),
        f"Episodes of {env} never end, and this job counts on them; set env.time_limit=100, say.",
    )
    if learns_policy(algo):
        refuse_if(
            problem.spaces.policy_outputs < 2,
            f"{env} has no choice of action for {name} to learn; use algo=td.",
        )
        behaviour = config["behaviour"]
        refuse_if(
            behaviour and behaviour["name"] != "none",
            f"{name} follows its own policy; drop behaviour=, or use algo=q_learning.",
        )
    refuse_if(
        algo.get("lam") and not (hasattr(loss, "lam") or learns_policy(algo)),
        f"{type(loss).__name__} has no setting lam; set algo.lam=0, or give the class one.",
    )
    _check_rounds(config, loss, actor)
    _check_timing(config, loss, actor)
    if algo.get("expected"):
        _check_expected(config, problem, loss, actor)


def _check_timing(config: Config, loss: nn.Module, actor: Actor) -> None:
    algo, forward = config["algo"], looks_forward(config["algo"])
    refuse_if(
        forward and (type(loss) not in (TD, HuberTD, Regression) or actor.flips_coin),
        f"algo.n and algo.view=forward need a TD target, not {type(loss).__name__}; use algo=td.",
    )
    lam = _values(config, loss, "lam")
    carries = isinstance(loss, Rule) and ("memory" in loss.terms or np.any(loss.keeps_trace(lam)))
    refuse_if(
        carries and not forward and algo.get("batch", 1) != 1,
        "Traces are carried one step at a time; set algo.batch=1, or use algo.view=forward.",
    )


def _check_expected(config: Config, problem: Problem, loss: nn.Module, actor: Actor) -> None:
    algo = config["algo"]
    refuse_if(
        problem.table is None,
        "algo.expected=true sums over a table, and this environment has none; try env=baird.",
    )
    refuse_if(config["episodes"], "algo.expected=true plays no episodes; count sweeps with steps=.")
    if algo["learner"] != "online":
        return
    lam = _values(config, loss, "lam")
    refuse_if(
        not is_stepwise(loss)
        or actor.borrows
        or actor.flips_coin
        or algo["replay"]
        or algo.get("n", 1) > 1
        or ("memory" in loss.terms and not isinstance(loss, EmphaticTD)),  # type: ignore[operator]
        f"This form of algo={algo['name']} has no expected update here; drop algo.expected, or use "
        "algo=td with any algo.lam.",
    )
    refuse_if(
        actor.policy.uses_values and (lam.any() or isinstance(loss, EmphaticTD)),
        "Expected traces need a fixed policy; use algo=td algo.lam=0, or add policy=random.",
    )


def _check_log(config: Config, log: Log, actor: Actor) -> None:
    algo, logged = config["algo"], (config["policy"] or {}).get("name") == "logged"
    refuse_if(
        learns_policy(algo),
        f"algo={algo['name']} must act, which a log does not allow; use algo=lspi or algo=dqn.",
    )
    refuse_if(
        logged and actor.action_values and log.spaces.actions > 1,
        "policy=logged gives state values only; use algo=lstd or algo=td, without algo.values=q.",
    )
    refuse_if(
        log.spaces.action_labels == [None] and not logged,
        "This log's actions are continuous, or too many; only policy=logged can be evaluated.",
    )
    refuse_if(
        actor.weighs and not actor.cuts_traces and "action_prob" not in log.roles,
        "This job weights steps by their chance, and the log has no action_prob column; use "
        "algo=lstd, with algo.lam=0.",
    )
    refuse_if(
        "labels" in log.spaces.layout
        and config["features"]["name"] not in ("tabular", "identity", "scaled", "custom"),
        "These observations are read as ids, which have no distances; add data.discrete=false.",
    )


def _check_rounds(config: Config, loss: nn.Module, actor: Actor) -> None:
    algo = config["algo"]
    name = f"algo={algo['name']}"
    refuse_if(
        in_rounds(algo) and config["episodes"],
        f"{name} works in rounds of steps; give its length as steps=.",
    )
    refuse_if(
        not algo.get("replay") and (algo.get("target_every") or algo["learner"] == "off_policy"),
        "A target network goes with a replay buffer; set algo.replay=10000, say.",
    )
    refuse_if(
        algo["learner"] == "off_policy" and not algo["target_every"],
        f"{name} needs its target network; set algo.target_every=1.",
    )
    if algo.get("replay") and isinstance(loss, Rule):
        refuse_if(
            algo.get("view") == "forward" or "memory" in loss.terms or algo.get("lam"),
            "Replayed steps come in no order, so they carry no trace; use algo=dqn, with algo.n.",
        )
        refuse_if(
            actor.looks_ahead and actor.policy.uses_values,
            f"{name} is on-policy, and a replay buffer holds old policies' steps; use algo=dqn.",
        )
        refuse_if(
            algo.get("n", 1) > 1 and not actor.cuts_traces and actor.behaviour is not actor.policy,
            "Replayed n-step returns have no importance ratios; set algo.n=1.",
        )
        refuse_if(
            algo["target_every"] and loss.terms & {"next_value", "second_value"},
            f"{name} differentiates its target; set algo.target_every=0.",
        )
