"""Marking functions as kernels, and compiling them into a cache that cannot go stale."""

import time
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

from .fingerprint import fingerprint, is_library, names_in

Array = NDArray[Any]
Record = Any  # one element of a structured array; kernels read its fields as attributes
Function = TypeVar("Function", bound=Callable[..., Any])

# Reference counting (_nrt) would cost more than the arithmetic of a step. Division by zero gives
# inf, as in torch.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
INLINED = {**OPTIONS, "forceinline": True}

_compiled: dict[str, Callable[..., Any]] = {}
_array_types: dict[tuple[Any, ...], Any] = {}
_durations: list[float] = []


def kernel(function: Function) -> Function:
    """Let compiled code call `function`. It stays an ordinary Python function too."""
    register_jitable(**INLINED)(function)
    return function


def vectorised(function: Function) -> Function:
    """A kernel whose sums may be taken in any order, which lets them use vector instructions."""
    register_jitable(**INLINED, fastmath={"reassoc", "contract"})(function)
    return function


def compiled_as(body: Callable[..., Any]) -> Callable[[Function], Function]:
    """Give a function another body for compiled code, where it sees numbers and not tensors."""

    def decorate(function: Function) -> Function:
        kernel(body)

        def choose(*args):  # type: ignore[no-untyped-def]
            return lambda *args: body(*args)

        overload(function, jit_options=INLINED)(choose)
        function.compiled_body = body  # type: ignore[attr-defined]
        return function

    return decorate


def fresh_kernel(function: FunctionType) -> FunctionType:
    """A kernel made from today's state of `function` and of the helpers that it calls.

    Numba compiles a function object once, with its globals as constants. Copies let a notebook
    change those and run again.
    """
    namespace = dict(function.__globals__)
    for name in names_in(function.__code__):
        helper = namespace.get(name)
        if isinstance(helper, FunctionType) and helper is not function and _is_users(helper):
            namespace[name] = fresh_kernel(helper)
    return kernel(_copy(function, namespace))


def compile_kernel(function: Callable[..., Any], *example: Any) -> Callable[..., Any]:
    """Compile `function` for arguments of the same types as `example`, or load it from disk."""
    if numba.config.DISABLE_JIT:
        return function
    assert isinstance(function, FunctionType)
    signature = tuple(map(_type_of, example))
    # The name picks the cache file: one for each variant, so processes never share an index.
    name = f"{function.__name__}_{_variant_hash(function, signature)}"
    if name not in _compiled:
        started = time.perf_counter()
        variant = _copy(function, function.__globals__)
        variant.__qualname__ = name
        dispatcher = numba.njit(cache=True, nogil=True, **OPTIONS)(variant)
        dispatcher.compile(signature)
        dispatcher.disable_compile()
        _compiled[name] = dispatcher
        _durations.append(time.perf_counter() - started)
    return _compiled[name]


def seconds_compiling() -> float:
    """The time that this process has spent compiling kernels or loading them."""
    return sum(_durations)


def _type_of(argument: Any) -> Any:
    """Numba takes a third of a millisecond over an array of records, so those are remembered."""
    if type(argument) is not np.ndarray:
        return numba.typeof(argument)
    key = (argument.dtype, argument.ndim, argument.flags.num)
    if key not in _array_types:
        _array_types[key] = numba.typeof(argument)
    return _array_types[key]


@cache
def _variant_hash(function: FunctionType, signature: tuple[Any, ...]) -> str:
    return fingerprint(function, str(signature))


def record_type(**fields: Any) -> np.dtype[Any]:
    """A structured dtype. A field is a dtype, or (dtype, length) for a short array."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def _is_users(function: FunctionType) -> bool:
    ours = function.__module__.partition(".")[0] == __name__.partition(".")[0]
    return not (ours or is_library(function.__module__) or hasattr(function, "compiled_body"))


def _copy(function: FunctionType, namespace: dict[str, Any]) -> FunctionType:
    return FunctionType(
        function.__code__, namespace, function.__name__, function.__defaults__, function.__closure__
    )
