"""Ordinary objects inside compiled code.

`freeze` turns an object into a named tuple of its numbers and arrays. Compiled code calls the
object's methods through `dispatch`, with that tuple as `self`. Numba specialises on the tuple's
type, so a loop written once is fused with whichever dynamics, basis and rule it is given.
"""

import dataclasses
import inspect
from collections import namedtuple
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import numpy as np
from numba import types
from numba.cpython.tupleobj import namedtuple_getattr
from numba.extending import lower_getattr_generic, overload

from .compiler import INLINED, fresh_kernel
from .fingerprint import fingerprint

Frozen = Any
Kind = TypeVar("Kind", bound=type)


class Compilable:
    """An object whose `kernel_methods` can run in compiled code.

    There, `self` holds the public attributes that are numbers, arrays or other Compilables.
    Arrays are shared, not copied. `kernel_constants` are built into the machine code, which
    drops untaken branches and unrolls loops, at the price of compiling again when one changes.
    """

    kernel_methods: ClassVar[tuple[str, ...]] = ()
    kernel_constants: ClassVar[tuple[str, ...]] = ()
    thread_safe = True

    def freeze(self) -> Frozen:
        fields = {}
        for name in dir(self):
            value = inspect.getattr_static(self, name)
            if isinstance(value, Compilable) and not name.startswith("_"):
                fields[name] = value.freeze()
            elif isinstance(value, int | float | np.number | np.ndarray) and name[0] != "_":
                fields[name] = value
        methods = {name: getattr(type(self), name) for name in self.kernel_methods}
        constants = {name: fields[name] for name in self.kernel_constants}
        return freeze(type(self).__name__, fields, methods, constants)


def freeze(
    name: str, fields: dict[str, Any], methods: dict[str, Any], constants: dict[str, Any]
) -> Frozen:
    """A named tuple of `fields`, whose type stands for exactly these `methods` and `constants`."""
    unique = f"{name}_{fingerprint(tuple(fields), tuple(methods.items()), constants)}"
    if unique not in globals():
        kind = namedtuple(unique, fields, module=__name__)  # type: ignore[misc]
        kind.methods = {k: fresh_kernel(m) for k, m in methods.items()}  # type: ignore[attr-defined]
        kind.frozen_constants = constants  # type: ignore[attr-defined]
        globals()[unique] = kind  # Numba's cache finds the type again by this name
    return globals()[unique](**fields)


@lower_getattr_generic(types.NamedTuple)
def _read_field(context: Any, builder: Any, kind: Any, value: Any, name: str) -> Any:
    constants = getattr(kind.instance_class, "frozen_constants", {})
    if name in constants:
        return context.get_constant(kind[kind.fields.index(name)], constants[name])
    return namedtuple_getattr(context, builder, kind, value, name)


def dispatch(method: str) -> Callable[..., Any]:
    """The kernel `f(frozen, *args)` that calls `method` of the object that was frozen."""

    def call(frozen: Frozen, *args: Any) -> Any:
        return frozen.methods[method](frozen, *args)

    def choose(frozen, *args):  # type: ignore[no-untyped-def]
        body = frozen.instance_class.methods[method]
        return lambda frozen, *args: body(frozen, *args)

    overload(call, jit_options=INLINED)(choose)
    return call


def compiled_as_tuple(kind: Kind) -> Kind:
    """Let kernels make this dataclass, as a named tuple. Numba's own cannot leave fields out."""
    defaults = {field.name: field.default for field in dataclasses.fields(kind)}
    name, listed = f"{kind.__name__}Tuple", ", ".join(defaults)
    globals()[name] = namedtuple(name, defaults, module=__name__)
    body = eval(
        f"lambda {listed}: {name}({listed})", globals()
    )  # Numba needs a signature spelt out
    body.__defaults__ = tuple(defaults.values())
    overload(kind, jit_options=INLINED, strict=False)(lambda *args, **kwargs: body)
    kind.compiled_body = body  # type: ignore[attr-defined]
    return kind
