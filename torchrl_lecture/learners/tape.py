"""Recording an update once, and playing it back without Python, autograd or vmap in between.

A small network's update is a hundred tensor operations of a microsecond or two, and the layers
above them cost several times as much. A tape is the list of those operations, forward and backward,
each bound to the memory that it reads and writes. It suits only code that does the same for all
inputs of one shape, so it is kept to this package's own models and losses.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.batch import each_tensor
from ..models.mlp import ACTIVATIONS
from .operations import Operation, Recorder, address, mapped, memory, tensors_in

Inputs = dict[str, Any]

PLAIN_LAYERS = {nn.Sequential, nn.Linear, nn.Conv2d, nn.Flatten, *ACTIVATIONS.values()}
HOOKS = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")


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
        tensors = list(tensors_in(inputs.values()))
        shapes = tuple([tensor.shape for tensor in tensors])
        if shapes not in self._tapes:
            self._tapes[shapes] = Tape(self.function, inputs)
        return self._tapes[shapes].play(tensors)


class Tape:
    def __init__(self, function: Callable[[Inputs], Any], inputs: Inputs) -> None:
        """Recording has no effect, so a resumed run computes every update as the first run did."""
        inputs = each_tensor(partial(Tensor.clone, memory_format=torch.contiguous_format), inputs)
        with Recorder() as recorder:
            self.result = mapped(Tensor.detach, function(inputs))
        recorder.undo()
        operations = _needed(recorder.operations, memory([self.result]))
        read = memory([one.inputs for one in operations] + [self.result])
        slots = enumerate(tensors_in(inputs.values()))
        self._slots = [(i, slot) for i, slot in slots if address(slot) in read]
        self._calls = [one.as_call() for one in _sharing_memory(operations, memory([self.result]))]

    def play(self, tensors: list[Tensor]) -> Any:
        with torch.inference_mode(), np.errstate(all="ignore"):
            for i, slot in self._slots:
                slot.copy_(tensors[i])
            for call in self._calls:
                call()
        return self.result


def _needed(operations: list[Operation], result: set[int]) -> list[Operation]:
    """Those on which the result or outside memory depends, less those that give constants."""
    changed = memory([one.outputs for one in operations if one.in_place])
    made = memory([one.outputs for one in operations if not one.in_place])
    constant: set[int] = set()
    for one in operations:
        if memory(one.inputs) <= constant and not memory(one.outputs) & changed:
            constant |= memory(one.outputs)
    kept, needed = [], result | (changed - made)
    for one in reversed(operations):
        if (memory(one.outputs) & needed) - constant:
            kept.append(one)
            needed |= memory(one.inputs)
    return kept[::-1]


def _sharing_memory(operations: list[Operation], result: set[int]) -> list[Operation]:
    """Each output takes over memory that is no longer read, and so is still in the cache."""
    last_use = {
        at: i for i, one in enumerate(operations) for at in memory([one.inputs, one.outputs])
    }
    homes: dict[int, Any] = {}
    free = defaultdict(list)  # by size

    def release(addresses: set[int], step: int) -> None:
        for at in addresses & homes.keys():
            if last_use[at] == step:
                free[homes[at].nbytes()].append(homes[at])
                last_use[at] = -1

    for step, one in enumerate(operations):
        if torch.Tag.pointwise in one.op.tags and not one.in_place:  # it may overwrite its input
            unlike = [t for t in one.inputs if _layout(t) != _layout(one.outputs[0])]
            release(memory(one.inputs) - memory(unlike), step)
        for output in tensors_in([] if one.in_place else one.outputs):
            if address(output) not in result:
                spare = free[output.untyped_storage().nbytes()]
                homes[address(output)] = spare.pop() if spare else output.untyped_storage()
        release(memory([one.inputs, one.outputs]), step)

    def move(tensor: Tensor) -> Tensor:
        home = homes.get(address(tensor))
        return tensor if home is None else tensor.new_empty(0).set_(home, *_layout(tensor)[1:])

    return [one.moved(move) for one in operations]


def _layout(tensor: Tensor) -> tuple[Any, ...]:
    return tensor.dtype, tensor.storage_offset(), tensor.shape, tensor.stride()
