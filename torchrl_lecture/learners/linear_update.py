"""The compiled engine's update: a rule called on numbers, its coefficients applied to vectors."""

from typing import Any

import numpy as np
from numba.extending import overload

from ..acting.predictors import Encoded, Predictor, dot
from ..features.basis import encode
from ..kernels import Array, Frozen, Record, kernel, record_type
from ..kernels.arrays import padded_rows
from ..kernels.compiler import INLINED
from ..kernels.frozen import freeze
from ..losses import Rule, Step
from ..losses.targets import DOUBLE, Successor, bootstrap_action, bootstrap_value
from . import lazy_trace
from .lazy_trace import Weights, add, decay, extend, move, value
from .learner import Setup

SCRATCH = 3  # room for the features of s, s′ and u


class LinearEngine(Predictor):
    """Every run's weights, laid out as the model's, then its twin's, then the dual's."""

    kernel_constants = ("outputs", "target")

    def __init__(self, setup: Setup) -> None:
        runs, size = setup.runs.weights.shape
        self.basis, self.outputs, self.gamma = setup.encoder.basis, setup.outputs, setup.gamma
        self.target = setup.loss.target
        self.twin_origin = setup.runs.model_size // 2 if self.target == DOUBLE else 0
        self.dual_origin, self.size = setup.runs.model_size, size
        self.dual_lr_ratio = setup.dual_lr_ratio
        self.traced = np.broadcast_to(setup.loss.keeps_trace(setup.lam), runs).copy()
        self.cutoff, self.diverge_at = lazy_trace.CUTOFF, float(setup.diverge_at)

        self.base, self.direction = (padded_rows(runs, size, np.float64) for _ in range(2))
        self.base[:, :size] = setup.runs.weights.numpy()
        self.members = padded_rows(runs, size, np.uint32)
        self.listed = padded_rows(runs, size, np.bool_)
        self.scalars = np.zeros(runs, lazy_trace.SCALARS)
        self.scalars["scale"] = self.scalars["dual_scale"] = 1.0
        self.indices = padded_rows(runs * SCRATCH, self.basis.entries, np.uint32)
        self.values = padded_rows(runs * SCRATCH, self.basis.entries, np.float64)

    def predict(self, lane: Record, obs: Array) -> bool:
        features = features_of(self, lane.run, 0, obs)
        acting_values(self, weights_of(self, lane.run), lane, features)
        return True

    def write_weights(self, weights: Array) -> None:
        with np.errstate(all="ignore"):  # diverged runs overflow
            np.multiply(
                self.direction[:, : self.size], self.scalars["travelled"][:, None], out=weights
            )
            weights += self.base[:, : self.size]
            weights[:, self.dual_origin :] *= self.scalars["dual_scale"][:, None]


def freeze_rule(rule: Rule, varied: dict[str, Array], runs: int) -> Frozen:
    """In compiled code, a rule's `self` is one run's record of its settings."""
    numbers = rule.numbers() | varied
    settings = np.zeros(runs, record_type(unused_=np.bool_, **dict.fromkeys(numbers, np.float64)))
    for name, values in numbers.items():
        settings[name] = values
    return freeze(type(rule).__name__, {"settings": settings}, {"update": type(rule).update}, {})


def call_rule(rule: Frozen, run: int, step: Step) -> Any:
    return rule.methods["update"](rule.settings[run], step)


@overload(call_rule, jit_options=INLINED)
def _choose_rule(rule, run, step):  # type: ignore[no-untyped-def]
    update = rule.instance_class.methods["update"]
    return lambda rule, run, step: update(rule.settings[run], step)


@kernel
def weights_of(engine: Frozen, run: int) -> Weights:
    return Weights(
        engine.base[run],
        engine.direction[run],
        engine.members[run],
        engine.listed[run],
        engine.scalars[run:],
        engine.basis.dense,
        engine.cutoff,
        engine.diverge_at,
    )


@kernel
def features_of(engine: Frozen, run: int, slot: int, obs: Array) -> Encoded:
    features = Encoded(engine.indices[run * SCRATCH + slot], engine.values[run * SCRATCH + slot])
    encode(engine.basis, obs, features.indices, features.values)
    return features


@kernel
def estimate(engine: Frozen, w: Weights, lane: Record, x: Encoded, coin: bool) -> None:
    """Fill lane.values from the estimator that `coin` picks, and other_values from its twin."""
    own = engine.twin_origin if coin else 0
    for action in range(engine.outputs):
        lane.values[action] = value(engine.basis, w, own, x, action)
    if engine.twin_origin:
        for action in range(engine.outputs):
            lane.other_values[action] = value(engine.basis, w, engine.twin_origin - own, x, action)


@kernel
def acting_values(engine: Frozen, w: Weights, lane: Record, x: Encoded) -> None:
    estimate(engine, w, lane, x, False)
    if engine.twin_origin:
        for action in range(engine.outputs):
            lane.values[action] = (lane.values[action] + lane.other_values[action]) / 2


@kernel
def successor_of(lane: Record, sample: Record) -> Successor:
    """Needs `estimate` at the sample's next state."""
    legal, action, policy = sample.next_legal, sample.next_action, sample.next_policy
    return Successor(lane.values, lane.other_values, legal, action, policy)


@kernel
def learn(
    engine: Frozen,
    rule: Frozen,
    w: Weights,
    lane: Record,
    sample: Record,
    x: Encoded,
    next_x: Encoded,
) -> None:
    """One update. Unless the sample is terminal, needs `estimate` at its next state."""
    basis, scalars, run = engine.basis, w.scalars[0], lane.run
    origin = engine.twin_origin if sample.coin else 0
    action = sample.action if engine.outputs > 1 else 0
    has_dual, traced = engine.dual_origin < engine.size, engine.traced[run]
    if sample.age == 0:
        scalars.memory = 0.0
        decay(w, 0.0)

    successor = successor_of(lane, sample)
    step = Step(
        value=value(basis, w, origin, x, action),
        next_value=0.0 if sample.terminated else bootstrap_value(engine.target, successor),
        reward=sample.reward,
        discount=0.0 if sample.terminated else engine.gamma,
        second_discount=0.0 if sample.second_terminated else engine.gamma,
        gamma=engine.gamma,
        rho=sample.rho,
        trace_discount=engine.gamma * sample.trace_ratio,
        lr=lane.lr,
        overlap=scalars.scale * dot(basis, w.direction, origin, x, action) if traced else 0.0,
        memory=scalars.memory,
        dual=scalars.dual_scale * dot(basis, w.base, engine.dual_origin, x, action)
        if has_dual
        else 0.0,
    )
    update = call_rule(rule, run, step)
    scalars.memory = update.memory

    # Actions at s′ and u are chosen before any weight moves.
    next_action = bootstrap_action(engine.target, successor) if update.next_value != 0 else 0
    if update.second_value != 0:
        second_x = features_of(engine, run, 2, sample.second_obs)
        estimate(engine, w, lane, second_x, sample.coin)
        legal, drawn = sample.second_legal, sample.second_action
        second = Successor(lane.values, lane.other_values, legal, drawn, sample.next_policy)
        second_action = bootstrap_action(engine.target, second)
        add(basis, w, origin, second_x, second_action, lane.lr * update.second_value)
    if update.next_value != 0:
        add(basis, w, origin, next_x, next_action, lane.lr * update.next_value)

    direct = update.value
    if traced:
        decay(w, update.decay)
        extend(basis, w, origin, x, action, update.increment)
        move(w, lane.lr * update.trace)
    else:
        direct = update.value + update.trace * update.increment
    add(basis, w, origin, x, action, lane.lr * direct)

    if update.dual != 0 or update.dual_decay != 0:
        dual_lr = lane.lr * engine.dual_lr_ratio[run]
        _shrink_dual(engine, w, 1.0 - dual_lr * update.dual_decay)
        h = Weights(
            w.base,
            w.direction,
            w.members,
            w.listed,
            w.scalars,
            w.dense,
            w.cutoff,
            w.diverge_at / abs(scalars.dual_scale),
        )
        add(basis, h, engine.dual_origin, x, action, dual_lr * update.dual / scalars.dual_scale)


@kernel
def _shrink_dual(engine: Frozen, w: Weights, factor: float) -> None:
    w.scalars[0].dual_scale *= factor
    if not 1e-50 < abs(w.scalars[0].dual_scale) < 1e50:
        for index in range(engine.dual_origin, engine.size):
            w.base[index] *= w.scalars[0].dual_scale
        w.scalars[0].dual_scale = 1.0
