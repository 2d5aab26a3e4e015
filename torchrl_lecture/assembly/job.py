"""Putting a job together."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ..acting.lanes import Lanes
from ..acting.policies import Policy
from ..architecture.networks import POLICY, Networks
from ..config.defaults import fill_step_size, fill_time, in_rounds
from ..config.objects import recall
from ..config.problem import EVALUATION, job_kind
from ..config.study import Study
from ..config.targets import arguments, call, locate
from ..config.tree import Config
from ..envs import Problem
from ..errors import UsageError
from ..kernels.random import Purpose
from ..learners.learner import Learner, Setup
from ..losses import Rule
from ..models.runs import Runs
from . import hardware
from .labels import true_labels
from .learners import build_learner
from .method import build_actor, build_loss, head_of, varied_settings
from .policies import build_policy
from .refusals import check_method
from .sizes import check_size
from .trainable import DROPOUT, MINIBATCHES, build_trainable, seed_for

Notify = Callable[[str], None]


@dataclass(frozen=True)
class Job:
    config: Config
    problem: Problem
    study: Study
    head: str
    engine: str
    linear: bool
    policy: Policy | None  # the one being evaluated
    final_policy: Policy  # how a learned one acts when it is measured
    learner: Learner

    @property
    def setup(self) -> Setup:
        return self.learner.setup


def assemble(
    config: Config,
    problem: Problem,
    objects: dict[str, Any],
    notify: Notify,
    check_interrupt: Callable[[], None],
    cleanup: ExitStack,
) -> Job:
    """Also fills in whatever the configuration left open, so that it can be saved complete."""
    hardware.check_device(config)
    algo = config["algo"]
    study, evaluating = Study(config), job_kind(config, problem) == EVALUATION
    head = head_of(config, problem.spaces, evaluating)
    loss = build_loss(config, objects, head, evaluating)
    varied = varied_settings(loss, study, for_learner=head == POLICY)
    if isinstance(loss, Rule) and varied:
        rows = np.unique(np.column_stack(list(varied.values())), axis=0).tolist()
        vars(loss)["variants"] = [dict(zip(varied, row, strict=True)) for row in rows]
    networks = Networks(config, problem.spaces, head, objects, problem)
    first = build_trainable(networks, loss, study.repeats[0])
    networks.check(first.model)
    linear = all(map(networks.is_linear, [first.model, *first.loss.children()]))
    engine = hardware.choose_engine(config, loss, linear)

    size = sum(parameter.numel() for parameter in first.parameters())
    check_size(config, problem, engine, len(study), size, evaluating)
    work = hardware.work_of_an_update(config, first.model, len(study))
    device = hardware.choose_device(config, engine, work, size)
    config["threads"] = hardware.choose_threads(config, engine, work, size)
    # Idle torch threads spin, on the cores that the compiled engine's own threads need.
    torch.set_num_threads(1 if engine == "compiled" else config["threads"])
    fill_time(config, compiled=engine == "compiled")
    if in_rounds(algo) and config["steps"] and config["steps"] < algo["copies"] * algo["round"]:
        notify(
            f"Nothing is learned before a round of {algo['copies'] * algo['round']:,} steps ends."
        )
    _, values = networks.basis.sparse(networks.sample_observations())
    fill_step_size(config, evaluating, max((values**2).sum(-1).max(), 1e-12))

    lam = varied.get("lam", np.full(len(study), float(getattr(loss, "lam", 0.0))))
    if head == POLICY:
        lam = study.column("algo.lam")
    policy = build_policy("policy", config, problem, objects) if evaluating else None
    behaviour = build_policy("behaviour", config, problem, objects)
    labelled = algo.get("labelled") and not algo["expected"]
    labels = true_labels(config, problem, policy, networks.outputs) if labelled else None
    actor = build_actor(config, problem.spaces, study, loss, head, lam, policy, behaviour, labels)
    check_method(config, problem, loss, actor, linear)

    # Linear models start alike, and a thousand copies of one would only cost time.
    others: Any = [] if linear and not any(True for _ in loss.parameters()) else study.repeats[1:]
    initial = [first, *(build_trainable(networks, loss, repeat) for repeat in others)]
    origins = np.searchsorted(study.repeats, study.repeat_of) % len(initial)
    noise = [seed_for(DROPOUT, config["seed"], r) for r in study.repeats[: len(initial)]]
    streams = [seed_for(MINIBATCHES, config["seed"], r) for r in study.repeat_of if in_rounds(algo)]
    copies = algo["copies"] if in_rounds(algo) else 1
    lanes = Lanes(problem, config["seed"], Purpose.TRAINING, study.repeat_of, copies)
    setup = Setup(
        lanes=cleanup.enter_context(closing(lanes)),
        actor=actor,
        runs=Runs(initial, origins, noise, varied, device, notify),
        encoder=networks.encoder(first.model, device, dense=not linear),
        loss=first.loss,
        outputs=networks.outputs,
        streams=np.array(streams, np.uint64),
        gamma=config["gamma"],
        lam=lam,
        dual_lr_ratio=study.column("algo.dual_lr_ratio", 1.0),
        algo={"batch": 1} | config["algo"],
        optimizer=_optimizer(config, objects),
        diverge_at=config["diverge_at"],
        threads=config["threads"],
        check_interrupt=check_interrupt,
    )
    engine, learner = build_learner(config, setup, engine, evaluating, notify)
    if engine != "least_squares":
        config["engine"] = engine
    final = networks.final_policy(config["eval"]["sample"])
    return Job(config, problem, study, head, engine, linear, policy, final, learner)


def _optimizer(config: Config, objects: dict[str, Any]) -> Any:
    if hardware.is_plain_sgd(config):
        return {}
    section = config["optimizer"]
    is_adam = section.get("_target_") == "torch.optim.Adam" and section["name"] == "adam"
    if is_adam and arguments("optimizer", section).keys() == {"betas", "eps"}:
        return arguments("optimizer", section)
    kind = recall("optimizer", section, objects) or locate("optimizer", section)
    settings = arguments("optimizer", section)
    if "lr" in settings:
        raise UsageError("The step size is not the optimizer's to set; use algo.lr.")
    return lambda groups: call("optimizer", kind, {"params": groups, **settings})
