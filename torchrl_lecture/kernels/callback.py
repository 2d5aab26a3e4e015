"""Calling Python from a compiled loop, so that one loop serves compiled and Python parts alike."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .compiler import compiled_as

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


class Callback:
    """Gives `function(int, int)` an address. An exception cannot cross C, so it waits here."""

    def __init__(self, function: Callable[[int, int], None]) -> None:
        self.error: BaseException | None = None

        def guarded(first: int, second: int) -> int:
            try:
                function(first, second)
            except BaseException as error:
                self.error = self.error or error
                return 0
            return 1

        self._pointer = _SIGNATURE(guarded)
        self.address = ctypes.cast(self._pointer, ctypes.c_void_p).value or 0


@intrinsic
def _jump(typing_context: Any, address: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(64)
        target = builder.inttoptr(args[0], ir.FunctionType(word, [word, word]).as_pointer())
        return builder.call(target, args[1:])

    return types.int64(types.int64, types.int64, types.int64), generate


@compiled_as(lambda address, first, second: _jump(address, first, second) != 0)
def call_python(address: int, first: int, second: int) -> bool:
    """Run the Callback at `address`. False means that it raised."""
    return bool(_SIGNATURE(address)(int(first), int(second)))
