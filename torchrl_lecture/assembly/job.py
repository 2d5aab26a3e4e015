"""Putting a job together."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numba.core.errors import NumbaError
from torch import nn

from ..acting.lanes import Lanes
from ..acting.policies import Policy
from ..config.defaults import fill_step_size, fill_time
from ..config.objects import recall
from ..config.problem import EVALUATION, job_kind
from ..config.targets import arguments, call, locate
from ..config.tree import Config
from ..envs import Problem
from ..errors import UsageError
from ..kernels.random import Purpose, seed_words
from ..learners.compiled import CompiledLearner
from ..learners.episodic import EpisodeLearner, ReturnLearner
from ..learners.learner import Learner, Setup
from ..learners.least_squares import LSPILearner, LSTDLearner
from ..learners.online import OnlineLearner
from ..learners.window import looks_forward
from ..losses import Rule
from ..models.runs import Runs, Trainable
from . import hardware
from .labels import true_labels
from .method import build_actor, build_loss, head_of, varied_settings
from .networks import Networks, dtype_of
from .policies import build_policy
from .refusals import check_memory, check_method
from .study import Study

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
) -> Job:
    """Also fills in whatever the configuration left open, so that it can be saved complete."""
    hardware.check_device(config)
    study, evaluating = Study(config), job_kind(config, problem) == EVALUATION
    head = head_of(config, evaluating)
    loss = build_loss(config, objects, head, evaluating)
    networks = Networks(config, problem.spaces, head, objects, problem)
    first = _trainable(networks, loss, config["seed"], study.repeats[0])
    networks.check(first.model)
    linear = all(map(networks.is_linear, [first.model, *first.loss.children()]))
    engine = hardware.choose_engine(config, loss, linear)

    size = sum(parameter.numel() for parameter in first.parameters())
    _check_size(config, engine, len(study), size)
    device = hardware.choose_device(config, engine, len(study) * size)
    config["threads"] = hardware.choose_threads(config, engine, len(study) * size, size)
    # Idle torch threads spin, on the cores that the compiled engine's own threads need.
    torch.set_num_threads(1 if engine == "compiled" else config["threads"])
    fill_time(config, compiled=engine == "compiled")
    _, values = networks.basis.sparse(networks.sample_observations())
    fill_step_size(config, evaluating, max((values**2).sum(-1).max(), 1e-12))

    varied = varied_settings(loss, study)
    lam = varied.get("lam", np.full(len(study), float(getattr(loss, "lam", 0.0))))
    policy = build_policy("policy", config, problem, objects) if evaluating else None
    behaviour = build_policy("behaviour", config, problem, objects)
    labelled = config["algo"].get("labelled") and not config["algo"]["expected"]
    labels = true_labels(config, problem, policy, networks.outputs) if labelled else None
    actor = build_actor(config, study, loss, head, lam, policy, behaviour, labels)
    check_method(config, problem, loss, actor, linear)

    # Linear models start alike, and a thousand copies of one would only cost time.
    others = [] if linear and not any(loss.parameters()) else study.repeats[1:]
    initial = [first, *(_trainable(networks, loss, config["seed"], repeat) for repeat in others)]
    origins = (study.repeat_of - study.repeats[0]) % len(initial)
    noise = [_torch_seed(config["seed"], repeat, 1) for repeat in study.repeats[: len(initial)]]
    setup = Setup(
        lanes=Lanes(problem, config["seed"], Purpose.TRAINING, study.repeat_of),
        actor=actor,
        runs=Runs(initial, origins, noise, varied, device, notify),
        encoder=networks.encoder(first.model, device, dense=not linear),
        loss=first.loss,
        outputs=networks.outputs,
        linear=linear and not networks.twin and device.type == "cpu",
        gamma=config["gamma"],
        lam=lam,
        dual_lr_ratio=study.column("algo.dual_lr_ratio", 1.0),
        algo={"batch": 1} | config["algo"],
        make_optimizer=_optimizer_maker(config, objects),
        diverge_at=config["diverge_at"],
        threads=config["threads"],
        check_interrupt=check_interrupt,
    )
    engine, learner = _learner(config, setup, engine, evaluating, notify)
    if engine != "least_squares":
        config["engine"] = engine
    return Job(config, problem, study, head, engine, linear, policy, learner)


def _learner(
    config: Config, setup: Setup, engine: str, evaluating: bool, notify: Notify
) -> tuple[str, Learner]:
    if config["algo"].get("expected"):
        from ..learners.expected import ExactLSTDLearner, ExpectedLearner  # SciPy loads slowly

        kind = ExactLSTDLearner if engine == "least_squares" else ExpectedLearner
        assert setup.lanes.problem.table
        return engine, kind(setup, setup.lanes.problem.table)
    if engine == "least_squares":
        return engine, LSTDLearner(setup) if evaluating else LSPILearner(setup)
    if engine == "compiled":
        try:
            return engine, CompiledLearner(setup)
        except NumbaError as error:
            cause = f"Numba cannot compile {type(setup.loss).__name__}.update"
            if config["engine"] == "compiled":
                raise UsageError(
                    f"{cause}; use only arithmetic, `where` and `clip`, or engine=torch."
                ) from error
            notify(f"{cause}, so it runs on the slower torch engine.")
    if config["algo"]["learner"] == "episodes":
        return "torch", EpisodeLearner(setup)
    return "torch", ReturnLearner(setup) if looks_forward(setup.algo) else OnlineLearner(setup)


def _trainable(networks: Networks, loss: nn.Module, seed: int, repeat: int) -> Trainable:
    torch.default_generator.manual_seed(_torch_seed(seed, repeat, 0))
    model, loss = networks.model(), copy.deepcopy(loss)
    if isinstance(loss, Rule) and "dual" in loss.terms and not hasattr(loss, "dual"):
        loss.dual = networks.dual(like_model=not networks.is_linear(model))
    return Trainable(model, loss.to(dtype_of(model)))


def _torch_seed(seed: int, repeat: int, use: int) -> int:
    return int(seed_words(seed, Purpose.WEIGHTS, repeat, use, count=1)[0])


def _optimizer_maker(config: Config, objects: dict[str, Any]) -> Any:
    if hardware.is_plain_sgd(config):
        return None
    section = config["optimizer"]
    kind = recall("optimizer", section, objects) or locate("optimizer", section)
    settings = arguments("optimizer", section)
    if "lr" in settings:
        raise UsageError("The step size is not the optimizer's to set; use algo.lr.")
    return lambda groups: call("optimizer", kind, {"params": groups, **settings})


def _check_size(config: Config, engine: str, runs: int, size: int) -> None:
    needed, remedy = 80.0 * runs * size, "use fewer runs or fewer features"
    if engine == "least_squares":  # a matrix for each run, its saved copy, and room to solve
        needed, remedy = 8.0 * size**2 * (2 * runs + 3), "use fewer features, or algo=td"
    check_memory(needed, f"{runs:,} × {size:,} weights with algo={config['algo']['name']}", remedy)
