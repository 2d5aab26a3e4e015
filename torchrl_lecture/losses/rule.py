"""An incremental value method, stated once for both engines.

A rule maps a `Step` to an `Update` by arithmetic alone. The compiled engine calls it on numbers;
`forward` calls it on tensors and turns the result into a loss. Either way the engine then does

    z ← decay · z + increment · ∇V(s)
    w ← w + α [trace · z + value · ∇V(s) + next_value · ∇V(s′) + second_value · ∇V(u)]
    h ← h + β [dual · ∇y(s) − dual_decay · h]

where u is a second successor of s, and y a second network with weights h. For action values,
read Q(s, a) for V(s).
"""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..data.batch import Batch
from ..errors import UsageError, one_line
from ..kernels import kernel
from ..kernels.frozen import compiled_as_tuple
from ..models import Twin
from .loss import Loss
from .primitives import Number, pick
from .targets import DOUBLE, SAMPLED, Successor, bootstrap_action, bootstrap_value


class Step(NamedTuple):
    """What a rule may read."""

    value: Number  # V(s)
    next_value: Number  # V(s′), or the method's target for Q; 0 at a terminal state
    reward: Number
    discount: Number  # γ, or 0 if s′ is terminal
    second_discount: Number  # the same for u
    gamma: Number
    rho: Number  # π(a|s) / b(a|s); 1 on-policy and for action values
    trace_discount: Number  # γρ; 0 at the start of an episode, or where Watkins cuts the trace
    lr: Number  # α
    overlap: Number  # z · ∇V(s), before z changes
    memory: Number  # what the last step of this episode left; 0 at its start
    dual: Number  # y(s)


@compiled_as_tuple
@dataclass(frozen=True)
class Update:
    """What a rule decides: the coefficients of the equations above."""

    value: Number = 0.0
    next_value: Number = 0.0
    second_value: Number = 0.0
    trace: Number = 0.0
    decay: Number = 0.0
    increment: Number = 1.0
    dual: Number = 0.0
    dual_decay: Number = 0.0
    memory: Number = 0.0

    def without_trace(self) -> Update:
        """The same update when z holds nothing from earlier steps."""
        return replace(self, value=self.value + self.trace * self.increment, trace=0.0)


@kernel
def td_error(step: Step) -> Number:
    """δ = r + γV(s′) − V(s)."""
    return step.reward + step.discount * step.next_value - step.value


Predictions = dict[str, Tensor]


class Rule(Loss):
    """A subclass writes `update`. Its settings must be numbers."""

    target = SAMPLED  # the job sets this, and gives a rule that uses y(s) its `dual` network
    variants = (dict[str, float](),)  # and the values of the settings that a grid varies

    def update(self, step: Step) -> Update:
        raise NotImplementedError

    def forward(self, model: nn.Module, batch: Batch) -> Tensor:
        """A loss whose gradient is minus the mean update, with no trace from earlier steps."""
        predictions = self.predict(model, batch)
        update = self.update(make_step(predictions, batch))
        return surrogate(update.without_trace(), predictions).mean()

    def predict(self, model: nn.Module, batch: Batch) -> Predictions:
        """The differentiable quantities that an Update has coefficients for, and the target."""
        with torch.set_grad_enabled(torch.is_grad_enabled() and "next_value" in self.terms):
            successor = Successor(
                *self._next_estimates(model, batch),
                batch.next_legal,
                batch.next_action,
                batch.next_policy,
            )
        target = bootstrap_value(self.target, successor).detach()
        predictions = {
            "value": pick(_estimates(model, batch.obs, batch.coin)[0], batch.action),
            "target": torch.where(batch.discount > 0, target, 0.0),
        }
        if "next_value" in self.terms:
            action = bootstrap_action(self.target, successor)
            predictions["next_value"] = pick(successor.values, action)
        if "second_value" in self.terms and batch.second_obs is not None:
            values = _estimates(model, batch.second_obs, batch.coin)
            second = Successor(*values, batch.second_legal, batch.second_action, None)
            predictions["second_value"] = pick(second.values, bootstrap_action(self.target, second))
        if "dual" in self.terms:
            predictions["dual"] = pick(self.dual(batch.obs), batch.action)
            if "dual_decay" in self.terms:
                predictions["dual_decay"] = -dual_penalty(self.dual).expand_as(target)
        return predictions

    def _next_estimates(self, model: nn.Module, batch: Batch) -> tuple[Tensor, Tensor]:
        """A target network, `lagged`, gives the value. In double DQN the model picks the action."""
        if "lagged" not in self._modules:
            return _estimates(model, batch.next_obs, batch.coin)
        lagged = self.lagged(batch.next_obs)
        return model(batch.next_obs) if self.target == DOUBLE else lagged, lagged

    @cached_property
    def terms(self) -> frozenset[str]:
        """The fields of Update that this rule uses. Engines skip the work for the others."""
        defaults = vars(Update())
        named = [item for update in self._try_outs() for item in vars(update).items()]
        return frozenset(k for k, v in named if isinstance(v, Tensor) or v != defaults[k])

    def keeps_trace(self, lam: Any) -> Any:
        """Whether z outlives its step, for one value of λ or an array of them."""
        uses_decay = {"decay", "trace"} <= self.terms
        if not uses_decay or torch.as_tensor(lam).all():
            return (lam != 0) & uses_decay
        decays = (torch.as_tensor(update.decay).any() for update in self._try_outs(lam=0.0))
        return (lam != 0) | any(decays)

    def _try_outs(self, **fixed: float) -> Iterator[Update]:
        """An update for each setting of the study, as a term may be 0 in only some of them."""
        for settings in self.variants:
            variant = copy.copy(self)
            vars(variant).update(settings | fixed)
            yield variant._try_out()

    def _try_out(self) -> Update:
        inputs = torch.linspace(0.1, 0.9, 2 * len(Step._fields)).view(-1, 2)
        try:
            return self.update(Step(*inputs))
        except (RuntimeError, ValueError) as error:
            raise UsageError(
                f"{type(self).__name__}.update fails on tensors ({one_line(error)}); use "
                "arithmetic, `where` and `clip`, and no `if` on a prediction."
            ) from error


def is_stepwise(loss: nn.Module) -> bool:
    """Whether `update` says all that the loss does."""
    return type(loss).forward is Rule.forward


def make_step(predictions: Predictions, batch: Batch, **carried: Tensor) -> Step:
    """`carried` has the lr, overlap and memory, where a learner keeps them."""
    zero = torch.zeros_like(batch.reward)
    return Step(
        value=predictions["value"].detach(),
        next_value=predictions["target"],
        reward=batch.reward,
        discount=batch.discount,
        second_discount=zero if batch.second_discount is None else batch.second_discount,
        gamma=batch.gamma,
        rho=batch.rho,
        trace_discount=batch.trace_discount,
        dual=predictions.get("dual", zero).detach(),
        **{"lr": zero, "overlap": zero, "memory": zero, **carried},
    )


def surrogate(update: Update, predictions: Predictions) -> Tensor:
    """−Σ coefficient × prediction. The coefficients are constant: its gradient is the update."""
    terms = [getattr(update, name) * p for name, p in predictions.items() if name != "target"]
    total: Tensor = sum(terms[1:], terms[0])
    return -total


def dual_penalty(dual: nn.Module) -> Tensor:
    """½‖h‖², whose gradient is h."""
    return torch.stack([weight.square().sum() for weight in dual.parameters()]).sum() / 2


def _estimates(model: nn.Module, features: Any, coin: Tensor) -> tuple[Tensor, Tensor]:
    """Outputs of the estimator that learns from each step, and of the other one."""
    if not isinstance(model, Twin):
        values = model(features)
        return values, values
    first, second, swap = model.first(features), model.second(features), coin.unsqueeze(-1)
    return torch.where(swap, second, first), torch.where(swap, first, second)
