"""Recording a function's tensor operations, and turning them into calls that can be repeated."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

aten = torch.ops.aten
Call = Callable[[], Any]

READ_ONLY_A_SHAPE = {aten.zeros_like, aten.ones_like, aten.empty_like, aten.new_zeros}
UNREPEATABLE = {
    torch.Tag.data_dependent_output,
    torch.Tag.dynamic_output_shape,
    torch.Tag.nondeterministic_seeded,
}
# On AMD processors NumPy's use one thread, and yet torch needs this many to beat them.
IN_NUMPY = {aten.tanh.default: (np.tanh, 8), aten.sqrt.out: (np.sqrt, 2)}


class Operation(NamedTuple):
    op: Any
    args: list[Any]
    kwargs: dict[str, Any]
    outputs: list[Any]

    @property
    def in_place(self) -> bool:
        return bool(self.op._schema.is_mutable)

    @property
    def inputs(self) -> list[Tensor]:
        if self.op.overloadpacket in READ_ONLY_A_SHAPE:
            return []
        return list(tensors_in([*self.args, *self.kwargs.values()]))

    def moved(self, move: Callable[[Tensor], Tensor]) -> "Operation":
        """The same operation, on other tensors."""
        kwargs = {key: mapped(move, value) for key, value in self.kwargs.items()}
        return Operation(self.op, mapped(move, self.args), kwargs, mapped(move, self.outputs))

    def as_call(self) -> Call:
        """Writes its results into `outputs`."""
        op, args, kwargs, outputs = self
        if op in IN_NUMPY and torch.get_num_threads() < IN_NUMPY[op][1]:
            return partial(IN_NUMPY[op][0], args[0].numpy(), outputs[0].numpy())
        if self.in_place:
            return partial(op._op, *args, **kwargs)
        if op in (aten.clone.default, aten._to_copy.default):
            return partial(outputs[0].copy_, args[0])
        if op is aten.relu.default:
            return partial(torch.clamp_min, args[0], 0.0, out=outputs[0])
        if op in (aten.mm.default, aten.bmm.default) and _is_slim(args[0], args[1]):
            left, right, product = args[1].mT, args[0].mT, outputs[0].mT
            scratch = torch.empty(product.shape, dtype=product.dtype, device=product.device)
            return lambda: product.copy_(torch.matmul(left, right, out=scratch))
        if variant := _out_variant(op):
            names = [argument.name for argument in variant._schema.arguments if argument.is_out]
            return partial(variant._op, *args, **kwargs, **dict(zip(names, outputs, strict=True)))
        if len(outputs) == 1 and isinstance(outputs[0], Tensor):
            compute = partial(op._op, *args, **kwargs)
            return lambda: outputs[0].copy_(compute())

        def compute_and_copy() -> None:
            results = tensors_in([op(*args, **kwargs)])
            for output, fresh in zip(tensors_in(outputs), results, strict=True):
                output.copy_(fresh)

        return compute_and_copy


class Recorder(TorchDispatchMode):
    """Notes the operations. `undo` puts back what they changed in tensors from outside."""

    def __init__(self) -> None:
        super().__init__()
        self.operations: list[Operation] = []
        self._made: set[int] = set()
        self._originals: list[tuple[Tensor, Tensor]] = []

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or torch imports its compiler, which takes a second

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        assert not UNREPEATABLE.intersection(op.tags), f"{op} cannot be played back"
        kwargs = kwargs or {}
        if op.is_view or torch.Tag.inplace_view in op.tags:
            return op(*args, **kwargs)  # a view follows its base
        if (
            op._schema.is_mutable
            and address(target := kwargs.get("out", args[0])) not in self._made
        ):
            self._originals.append((target.detach(), target.clone()))
        result = op(*args, **kwargs)

        # Aliases, since autograd goes on to change the originals' shapes and flags.
        outputs = list(result) if isinstance(result, tuple) else [result]
        noted = Operation(op, args, kwargs, outputs).moved(Tensor.detach)
        if noted.in_place or not memory(noted.inputs) & memory(outputs):
            self.operations.append(noted)
            self._made |= set() if noted.in_place else memory(outputs)
        return result

    def undo(self) -> None:
        for tensor, original in reversed(self._originals):
            tensor.copy_(original)


def _is_slim(left: Tensor, right: Tensor) -> bool:
    """Whether the product is several times as fast when it is taken as (rightᵀ leftᵀ)ᵀ."""
    return left.stride(-2) == 1 and right.shape[-1] <= 8 < min(left.shape[-2:])


@cache
def _out_variant(op: Any) -> Any:
    """The overload that takes the same arguments and `out=`, if one was written by hand."""

    def inputs(overload: Any) -> list[tuple[str, str]]:
        return [(a.name, str(a.type)) for a in overload._schema.arguments if not a.is_out]

    for name in op.overloadpacket.overloads():
        other = getattr(op.overloadpacket, name)
        takes_out = any(argument.is_out for argument in other._schema.arguments)
        if takes_out and inputs(other) == inputs(op) and torch.Tag.generated not in other.tags:
            return other
    return None


def mapped(function: Callable[[Tensor], Tensor], value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [mapped(function, item) for item in value]
    return function(value) if isinstance(value, Tensor) else value


def tensors_in(values: Any) -> Iterator[Tensor]:
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from tensors_in(value)


def address(tensor: Tensor) -> int:
    """Of the memory that a tensor and all its views share; 0 if it is empty."""
    return tensor.untyped_storage().data_ptr()


def memory(values: Any) -> set[int]:
    return set(map(address, tensors_in(values))) - {0}
