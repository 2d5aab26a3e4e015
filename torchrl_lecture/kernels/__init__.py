"""The bridge to Numba. A kernel is plain Python on numbers and arrays, which allocates nothing."""

from .compiler import Array, Record, compile_kernel, compiled_as, kernel, record_type
from .frozen import Compilable, Frozen, dispatch

__all__ = [
    "Array",
    "Compilable",
    "Frozen",
    "Record",
    "compile_kernel",
    "compiled_as",
    "dispatch",
    "kernel",
    "record_type",
]
