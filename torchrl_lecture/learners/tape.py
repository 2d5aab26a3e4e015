"""Recording an update once, and playing it back without Python, autograd or vmap in between.

A small network's update is a hundred tensor operations of a microsecond or two, and the layers
above them cost several times as much. A tape is the list of those operations, forward and backward,
each bound to the memory that it reads and writes. It suits only code that does the same for all
inputs of one shape, so it is kept to this package's own models and losses.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode

from ..data.batch import each_tensor
from ..models.mlp import ACTIVATIONS

aten = torch.ops.aten
Inputs = dict[str, Any]

PLAIN_LAYERS = {nn.Sequential, nn.Linear, nn.Conv2d, nn.Flatten, *ACTIVATIONS.values()}
HOOKS = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")
READ_ONLY_A_SHAPE = {aten.zeros_like, aten.ones_like, aten.empty_like, aten.new_zeros}
UNREPEATABLE = {
    torch.Tag.data_dependent_output,
    torch.Tag.dynamic_output_shape,
    torch.Tag.nondeterministic_seeded,
}
THREADS_TO_BEAT_NUMPY = 8  # NumPy's tanh is seven times as fast as torch's on AMD processors


def can_tape(module: nn.Module) -> bool:
    """Users' code may count, print, draw or branch on a value, and a tape would miss that."""
    return all(
        (type(part) in PLAIN_LAYERS or type(part).__module__.startswith("torchrl_lecture."))
        and not any(getattr(part, hooks) for hooks in HOOKS)
        and "forward" not in vars(part)
        for part in module.modules()
    )


class Taped:
    """`function(inputs)`, from a tape for each shape of the inputs.

    Other tensors that it uses must stay where they are, and change only in place. The next call
    overwrites the result.
    """

    def __init__(self, function: Callable[[Inputs], Any]) -> None:
        self.function = function
        self._tapes: dict[tuple[torch.Size, ...], Tape] = {}

    def __call__(self, inputs: Inputs) -> Any:
        tensors = list(_tensors_in(inputs.values()))
        shapes = tuple([tensor.shape for tensor in tensors])
        if shapes in self._tapes:
            return self._tapes[shapes].play(tensors)
        self._tapes[shapes] = Tape(self.function, inputs)
        return self._tapes[shapes].result


class Tape:
    def __init__(self, function: Callable[[Inputs], Any], inputs: Inputs) -> None:
        """Runs `function` once, with the same result to the bit as `play` would give."""
        inputs = each_tensor(partial(Tensor.clone, memory_format=torch.contiguous_format), inputs)
        with Recorder() as recorder:
            self.result = _aliased(function(inputs))
        slots = list(_tensors_in(inputs.values()))
        self._calls, needed = _needed(recorder.operations, _memory([self.result]))
        self._slots = [(i, slot) for i, slot in enumerate(slots) if _memory([slot]) & needed]

    def play(self, tensors: list[Tensor]) -> Any:
        with torch.inference_mode():
            for i, slot in self._slots:
                slot.copy_(tensors[i])
            for call in self._calls:
                call()
        return self.result


class Operation(NamedTuple):
    call: Callable[[], Any]
    reads: set[int]  # addresses of memory, which the call keeps alive
    writes: set[int]
    in_place: bool


class Recorder(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.operations: list[Operation] = []

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or torch imports its compiler, which takes a second

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        assert not UNREPEATABLE.intersection(op.tags), f"{op} cannot be played back"
        kwargs = kwargs or {}
        result = op(*args, **kwargs)
        if op.is_view or torch.Tag.inplace_view in op.tags:
            return result  # a view follows its base

        # Aliases, since autograd goes on to change the originals' shapes and flags.
        args, kwargs = _aliased(args), {key: _aliased(value) for key, value in kwargs.items()}
        outputs = _aliased(result if isinstance(result, tuple) else (result,))
        reads, writes = _memory([*args, *kwargs.values()]), _memory(outputs)
        if op._schema.is_mutable:
            self.operations.append(Operation(partial(op._op, *args, **kwargs), reads, writes, True))
        elif not reads & writes:
            call = _writing_into(outputs, op, args, kwargs)
            call()
            reads = set() if op.overloadpacket in READ_ONLY_A_SHAPE else reads
            self.operations.append(Operation(call, reads, writes, False))
        return result


def _needed(operations: list[Operation], result: set[int]) -> tuple[list[Any], set[int]]:
    """The calls on which the result or outside memory depends, less those that give constants,
    and the memory that they read.
    """
    changed = set().union(*(one.writes for one in operations if one.in_place))
    constant: set[int] = set()
    made: set[int] = set()
    for one in operations:
        made |= set() if one.in_place else one.writes
        if one.reads <= constant and not one.writes & changed:
            constant |= one.writes
    calls, needed = [], result | (changed - made)
    for one in reversed(operations):
        if (one.writes & needed) - constant:
            calls.append(one.call)
            needed |= one.reads
    return calls[::-1], needed


def _writing_into(outputs: Any, op: Any, args: Any, kwargs: Any) -> Callable[[], Any]:
    if op is aten.tanh.default and torch.get_num_threads() < THREADS_TO_BEAT_NUMPY:
        return partial(np.tanh, args[0].numpy(), outputs[0].numpy())
    if op in (aten.clone.default, aten._to_copy.default):
        return partial(outputs[0].copy_, args[0])
    if op is aten.relu.default:
        return partial(torch.clamp_min, args[0], 0.0, out=outputs[0])
    if variant := _out_variant(op):
        names = [argument.name for argument in variant._schema.arguments if argument.is_out]
        return partial(variant._op, *args, **kwargs, **dict(zip(names, outputs, strict=True)))

    def compute_and_copy() -> None:
        results = op(*args, **kwargs)
        for output, fresh in zip(_tensors_in(outputs), _tensors_in([results]), strict=True):
            output.copy_(fresh)

    return compute_and_copy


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


def _aliased(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_aliased(item) for item in value]
    return value.detach() if isinstance(value, Tensor) else value


def _tensors_in(values: Any) -> Iterator[Tensor]:
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tensors_in(value)


def _memory(values: Any) -> set[int]:
    return {tensor.untyped_storage().data_ptr() for tensor in _tensors_in(values)} - {0}
