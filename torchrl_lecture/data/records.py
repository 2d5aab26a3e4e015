"""Structured arrays to and from tensors, field by field, so that files do not fix their layout."""

from typing import Any

import numpy as np
import torch

from ..kernels import Array


def to_tensors(value: Any) -> Any:
    """A copy of nested state that holds only what `torch.load(weights_only=True)` accepts."""
    if isinstance(value, np.ndarray):
        if value.dtype.names:
            return {
                name: to_tensors(value[name]) for name in value.dtype.names if name != "padding"
            }
        return torch.from_numpy(np.array(value, order="C"))
    if isinstance(value, torch.Tensor):
        return value.detach().to("cpu", copy=True, memory_format=torch.contiguous_format)
    if isinstance(value, dict):
        return {key: to_tensors(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_tensors(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def fill_records(records: Array, saved: dict[str, Any]) -> None:
    """The inverse of `to_tensors`, into an array of the same shape."""
    for name, value in saved.items():
        if isinstance(value, dict):
            fill_records(records[name], value)
        else:
            records[name] = value.numpy()
