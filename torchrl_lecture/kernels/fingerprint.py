"""A hash of everything that a function's machine code depends on.

Numba's cache watches only the file of the outermost function, so it would go on running a rule
after the rule's own file was edited. This follows bytecode instead, which also covers functions
typed into a notebook.
"""

import hashlib
import inspect
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

LIBRARIES = ("builtins", "math", "numba", "numpy", "torch")


def fingerprint(*values: Any) -> str:
    text = "\n".join(part for value in values for part in _describe(value, (), set()))
    return hashlib.sha256(_bridge_source() + text.encode()).hexdigest()[:16]


def names_in(code: CodeType) -> tuple[str, ...]:
    """The global and attribute names that `code` mentions, nested functions included."""
    nested = [names_in(const) for const in code.co_consts if isinstance(const, CodeType)]
    return sum(nested, code.co_names)


def is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in LIBRARIES


@cache
def _bridge_source() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


def _describe(value: Any, attributes: tuple[str, ...], seen: set[Any]) -> Iterator[str]:
    if callable(value):
        value = getattr(value, "compiled_body", getattr(value, "py_func", value))
    if isinstance(value, FunctionType | ModuleType):
        if (value, attributes) in seen:
            return
        seen.add((value, attributes))
    if isinstance(value, FunctionType) and not is_library(value.__module__):
        yield from _describe_function(value, seen)
    elif isinstance(value, ModuleType) and not is_library(value.__name__):
        for name in attributes:
            yield from _describe(vars(value).get(name), attributes, seen)
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names} {value.co_varnames}"
        for const in value.co_consts:
            yield from _describe(const, (), seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple):
        for item in value:
            yield from _describe(item, attributes, seen)
    elif inspect.isclass(value):
        yield f"{value} {getattr(value, '_fields', '')}"
    else:
        yield getattr(value, "__name__", None) or repr(value)


def _describe_function(function: FunctionType, seen: set[Any]) -> Iterator[str]:
    names = names_in(function.__code__)
    yield from _describe((function.__code__, function.__defaults__), (), seen)
    captured = [cell.cell_contents for cell in function.__closure__ or ()]
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for value in captured + used:
        yield from _describe(value, names if isinstance(value, ModuleType) else (), seen)
