"""The run axis. Models and losses are written for one run; this file makes them many."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call, vmap

from ..data.batch import each_tensor
from ..errors import one_line
from ..kernels import Array


class Trainable(nn.Module):
    """All that one run trains: its model, then any network that its loss owns."""

    def __init__(self, model: nn.Module, loss: nn.Module) -> None:
        super().__init__()
        self.model, self.loss = model, loss

    def forward(self, function: RunFunction, inputs: Any) -> Any:
        return function(self.model, self.loss, inputs)


RunFunction = Callable[[nn.Module, Any, Any], Any]  # (model, loss, inputs) -> tensors


class Runs:
    """The parameters of every run, as the rows of one matrix, `weights`.

    `initial[origins[run]]` is where a run starts, and `noise[origins[run]]` seeds its dropout and
    the like. `settings` are attributes of the loss that differ between runs.
    """

    def __init__(
        self,
        initial: Sequence[Trainable],
        origins: Array,
        noise: Sequence[int],
        settings: Mapping[str, Array],
        device: torch.device,
        announce: Callable[[str], None],
    ) -> None:
        self._initial, self._origins, self._noise = initial, origins, noise
        self.settings, self._announce = settings, announce
        self._template = copy.deepcopy(initial[0]).to(device)
        self.shapes = {name: p.shape for name, p in _trained(initial[0]).items()}
        rows = [nn.utils.parameters_to_vector(_trained(one).values()).detach() for one in initial]
        self.weights = torch.stack(rows)[torch.from_numpy(origins)].to(device)
        self.model_size = sum(s.numel() for n, s in self.shapes.items() if n.startswith("model."))
        self._stacked = {n: view.requires_grad_() for n, view in self.split(self.weights).items()}
        self._settings = {n: torch.tensor(v).to(self.weights) for n, v in settings.items()}
        self._copies: dict[int, Trainable] = {}
        self.generators: dict[int, Tensor] = {}
        self._unbatchable: set[str] = set()

    def __len__(self) -> int:
        return len(self.weights)

    def split(self, flat: Tensor) -> dict[str, Tensor]:
        """Views of [..., all parameters] as [..., *shape], by parameter name."""
        parts = flat.detach().split([shape.numel() for shape in self.shapes.values()], dim=-1)
        return {
            name: part.view((*flat.shape[:-1], *shape))
            for (name, shape), part in zip(self.shapes.items(), parts, strict=True)
        }

    def module(self, run: int) -> Trainable:
        """A plain module whose parameters are that run's row of `weights`."""
        if run not in self._copies:
            one = copy.deepcopy(self._initial[self._origins[run]]).to(self.weights.device)
            views = self.split(self.weights[run]).values()
            for parameter, view in zip(_trained(one).values(), views, strict=True):
                parameter.data = view
            for name, values in self.settings.items():
                setattr(one.loss, name, values[run].item())
            self._copies[run] = one
        return self._copies[run]

    def call_one(self, run: int, function: RunFunction, inputs: Any, training: bool) -> Any:
        one = self.module(run)
        if one.training != training:
            one.train(training)
        with torch.set_grad_enabled(training), self._own_noise(run, advance=training):
            return one(function, inputs)

    def call(
        self, function: RunFunction, inputs: Any, training: bool, active: Array | None = None
    ) -> Any:
        """`function` for every run; its inputs and outputs gain a leading run axis.

        The outputs of runs that are not `active` mean nothing.
        """
        if len(self) == 1:
            result = self.call_one(0, function, each_tensor(lambda x: x[0], inputs), training)
            return each_tensor(lambda x: x[None], result)
        if self._can_batch(function):
            try:
                return self._call_batched(function, inputs, training)
            except RuntimeError as error:
                self._give_up_batching(function, one_line(error)[:100])
        results = {
            run: self.call_one(run, function, each_tensor(itemgetter(run), inputs), training)
            for run in (range(len(self)) if active is None else np.flatnonzero(active).tolist())
        }
        filler = each_tensor(Tensor.detach, next(iter(results.values())))
        rows = [results.get(run, filler) for run in range(len(self))]
        if isinstance(filler, dict):
            return {key: torch.stack([row[key] for row in rows]) for key in filler}
        return torch.stack(rows)

    def gradient(self, total: Tensor, function: RunFunction, keep_graph: bool = False) -> Tensor:
        """∂ total / ∂ weights, for a sum over runs of outputs of `call(function, …)`."""
        if self._can_batch(function):
            leaves = list(self._stacked.values())
            parts = _gradients(total, leaves, keep_graph)
            return torch.cat([part.reshape(len(self), -1) for part in parts], dim=1)
        return self.gradient_of(range(len(self)), total, keep_graph)

    def gradient_of(self, runs: Sequence[int], total: Tensor, keep_graph: bool = False) -> Tensor:
        """The same, for outputs of `call_one` on these runs."""
        leaves = [p for run in runs for p in _trained(self.module(run)).values()]
        parts = _gradients(total, leaves, keep_graph)
        return torch.cat([part.reshape(-1) for part in parts]).view(len(runs), -1)

    def fixed_state(self) -> dict[int, dict[str, Tensor]]:
        """Buffers and frozen parameters, by run: the state that is not in `weights`."""
        runs = range(len(self)) if _untrained(self._template) else ()
        return {run: _untrained(self.module(run)) for run in runs}

    def restore(self, weights: Tensor, fixed: dict[int, dict[str, Tensor]]) -> None:
        self.weights.copy_(weights)
        for run, tensors in fixed.items():
            for name, tensor in _untrained(self.module(run)).items():
                tensor.data = tensors[name].to(tensor.device, copy=True)

    def _can_batch(self, function: RunFunction) -> bool:
        if len(self) == 1 or function.__name__ in self._unbatchable:
            return False
        if _untrained(self._template):
            self._give_up_batching(function, "it has buffers or frozen parameters")
        return function.__name__ not in self._unbatchable

    def _give_up_batching(self, function: RunFunction, reason: str) -> None:
        if not self._unbatchable:
            self._announce(f"Runs take turns, as vmap cannot batch this model or loss ({reason}).")
        self._unbatchable.add(function.__name__)

    def _call_batched(self, function: RunFunction, inputs: Any, training: bool) -> Any:
        def one_run(parameters: dict[str, Tensor], settings: dict[str, Tensor], inputs: Any) -> Any:
            vars(self._template.loss).update(settings)
            return functional_call(self._template, parameters, (function, inputs))

        if self._template.training != training:
            self._template.train(training)
        with torch.set_grad_enabled(training):
            return vmap(one_run)(self._stacked, self._settings, inputs)

    @contextmanager
    def _own_noise(self, run: int, advance: bool) -> Iterator[None]:
        """Only training moves a run's generator, so evaluation cannot change what it learns."""
        generator = torch.default_generator
        if run in self.generators:
            generator.set_state(self.generators[run])
        else:
            generator.manual_seed(self._noise[self._origins[run]])
        yield
        if advance:
            self.generators[run] = generator.get_state()


def _trained(module: nn.Module) -> dict[str, nn.Parameter]:
    return {name: p for name, p in module.named_parameters() if p.requires_grad}


def _untrained(module: nn.Module) -> dict[str, Tensor]:
    frozen = {name: p for name, p in module.named_parameters() if not p.requires_grad}
    return {**frozen, **dict(module.named_buffers())}


def _gradients(total: Tensor, leaves: Sequence[Tensor], keep_graph: bool) -> Sequence[Tensor]:
    return torch.autograd.grad(total, leaves, retain_graph=keep_graph, materialize_grads=True)
