"""The run axis. Models and losses are written for one run; this file makes them many."""

from __future__ import annotations

import copy
import itertools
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
    """The parameters of every run, as the rows of one matrix, `weights`: first the `model_size`
    trained ones of the model, then those of the loss, up to `trained_size`, and last frozen ones.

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
        self.shapes = {name: p.shape for name, p in _in_matrix(initial[0]).items()}
        sizes = [shape.numel() for shape in self.shapes.values()]
        self.offsets = dict(zip(self.shapes, itertools.accumulate([0, *sizes]), strict=False))
        rows = [nn.utils.parameters_to_vector(_in_matrix(one).values()).detach() for one in initial]
        self.weights = torch.stack(rows)[torch.from_numpy(origins)].to(device)
        trained = _trained(initial[0])
        self.trained_size = sum(p.numel() for p in trained.values())
        self.model_size = sum(p.numel() for n, p in trained.items() if n.startswith("model."))
        views = self.split(self.weights)
        self._stacked = {name: view.requires_grad_(name in trained) for name, view in views.items()}
        self._stacked_leaves = [self._stacked[name] for name in trained]
        self._leaves: dict[int, list[nn.Parameter]] = {}
        self._has_buffers = bool(_outside_matrix(initial[0]))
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
            for parameter, view in zip(_in_matrix(one).values(), views, strict=True):
                parameter.data = view
            for name, values in self.settings.items():
                setattr(one.loss, name, values[run].item())
            self._copies[run], self._leaves[run] = one, list(_trained(one).values())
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

    def outputs(self, features: Any) -> Array:
        """Every run's model on its own features."""
        return np.asarray(self.call(forward, features, training=False).cpu().numpy())

    def gradient(self, total: Tensor, function: RunFunction, **graph: Any) -> Tensor:
        """∂ total / ∂ trained weights, for a sum over runs of outputs of `call(function, …)`.

        `graph` takes autograd's retain_graph and create_graph.
        """
        if self._can_batch(function):
            parts = torch.autograd.grad(
                total, self._stacked_leaves, materialize_grads=True, **graph
            )
            return torch.cat([part.reshape(len(self), -1) for part in parts], dim=1)
        for run in range(len(self)):
            self.module(run)
        return self.gradient_of(range(len(self)), total, **graph)

    def gradient_of(self, runs: Sequence[int], total: Tensor, **graph: Any) -> Tensor:
        """The same, for outputs of `call_one` on these runs."""
        leaves = [leaf for run in runs for leaf in self._leaves[run]]
        parts = torch.autograd.grad(total, leaves, materialize_grads=True, **graph)
        return torch.cat([part.reshape(-1) for part in parts]).view(len(runs), -1)

    def fixed_state(self) -> dict[int, dict[str, Tensor]]:
        """Buffers, by run: the state that is not in `weights`."""
        runs = range(len(self)) if self._has_buffers else ()
        return {run: _outside_matrix(self.module(run)) for run in runs}

    def restore(self, weights: Tensor, fixed: dict[int, dict[str, Tensor]]) -> None:
        self.weights.copy_(weights)
        for run, tensors in fixed.items():
            for name, tensor in _outside_matrix(self.module(run)).items():
                tensor.data = tensors[name].to(tensor.device, copy=True)

    def _can_batch(self, function: RunFunction) -> bool:
        if len(self) == 1 or function.__name__ in self._unbatchable:
            return False
        if self._has_buffers:
            self._give_up_batching(function, "it has buffers")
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


def _in_matrix(module: nn.Module) -> dict[str, nn.Parameter]:
    return _trained(module) | {n: p for n, p in module.named_parameters() if p.is_floating_point()}


def _outside_matrix(module: nn.Module) -> dict[str, Tensor]:
    integers = {name: p for name, p in module.named_parameters() if not p.is_floating_point()}
    return {**integers, **dict(module.named_buffers())}


def forward(model: nn.Module, loss: nn.Module, features: Any) -> Any:
    return model(features)
