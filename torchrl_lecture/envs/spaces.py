"""Gymnasium's spaces in the form that kernels use: an observation is one flat vector."""

from __future__ import annotations

import bisect
import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from ..errors import UsageError
from ..kernels import Array

UNBOUNDED = 1e30  # environments often write float32's maximum for "no bound"
Layout = dict[str, Any]


@dataclass(frozen=True)
class Spaces:
    """What an environment shows and accepts, as plain data that a checkpoint can hold.

    Inside the package, actions and discrete observations count from 0.
    """

    layout: Layout
    actions: int
    first_action: int = 0
    # For Box and MultiDiscrete actions, which are a vector of `controls` numbers; `actions` is 1.
    action_layout: Layout | None = None
    action_labels: list[Any] | None = None  # a log's actions, which may be text or have gaps

    @classmethod
    def of(cls, observations: spaces.Space[Any], actions: spaces.Space[Any]) -> Spaces:
        if isinstance(actions, spaces.Discrete):
            return cls(_layout(observations), int(actions.n), int(actions.start))
        if not isinstance(actions, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
            raise UsageError(
                f"The environment's actions are a {type(actions).__name__}; wrap it so that they "
                "are Discrete, MultiDiscrete, MultiBinary or Box."
            )
        return cls(_layout(observations), 1, 0, _layout(actions))

    @classmethod
    def box(cls, low: list[float], high: list[float], actions: int, dtype: Any = "f4") -> Spaces:
        box = spaces.Box(np.array(low, dtype), np.array(high, dtype), dtype=np.dtype(dtype).type)
        return cls.of(box, spaces.Discrete(actions))

    @classmethod
    def finite(cls, states: int, actions: int) -> Spaces:
        return cls.of(spaces.Discrete(states), spaces.Discrete(actions))

    @cached_property
    def _leaves(self) -> list[Layout]:
        return _leaves(self.layout)

    @cached_property
    def categories(self) -> Array:
        """For each entry of an observation, how many values it can take; 0 if continuous."""
        return np.concatenate(
            [leaf.get("counts") or [0] * len(leaf["low"]) for leaf in self._leaves], dtype=np.int64
        )

    @cached_property
    def starts(self) -> Array:
        """What each discrete entry counts from, in the environment's own terms."""
        return np.concatenate(
            [leaf.get("starts") or [0] * len(leaf["low"]) for leaf in self._leaves]
        )

    @cached_property
    def low(self) -> Array:
        low = np.concatenate(
            [leaf.get("low") or [0] * len(leaf["counts"]) for leaf in self._leaves]
        )
        return np.where(low < -UNBOUNDED, -np.inf, low)

    @cached_property
    def high(self) -> Array:
        high = np.concatenate(
            [leaf.get("high") or [n - 1 for n in leaf["counts"]] for leaf in self._leaves]
        )
        return np.where(high > UNBOUNDED, np.inf, high)

    @property
    def dimensions(self) -> int:
        return len(self.categories)

    @property
    def states(self) -> int | None:
        """The number of distinct observations, or None if some entry is continuous."""
        return math.prod(self.categories.tolist()) or None

    @cached_property
    def dtype(self) -> type:
        kinds = {leaf.get("dtype") for leaf in self._leaves}
        return (
            np.uint8 if kinds == {"uint8"} else np.float32 if kinds == {"float32"} else np.float64
        )

    @property
    def image(self) -> list[int] | None:
        """The shape of the image that an observation starts with, if it does."""
        shape = self._leaves[0].get("shape", [])
        is_image = "low" in self._leaves[0] and len(shape) in (2, 3) and sorted(shape)[-2] >= 8
        return shape if is_image else None

    @cached_property
    def control_space(self) -> Spaces | None:
        """Vector actions, described as observations are."""
        return None if self.action_layout is None else Spaces(self.action_layout, 1)

    @cached_property
    def action_names(self) -> list[Any]:
        """Each discrete action in the environment's own terms."""
        return self.action_labels or list(
            range(self.first_action, self.first_action + self.actions)
        )

    @property
    def controls(self) -> int:
        return self.control_space.dimensions if self.control_space else 0

    @property
    def is_continuous(self) -> bool:
        return self.action_layout is not None and "low" in self.action_layout

    @property
    def policy_outputs(self) -> int:
        """Logits, or a mean and a log deviation for each control."""
        if self.control_space is None:
            return self.actions
        return int(self.control_space.categories.sum()) or 2 * self.controls

    @cached_property
    def control_range(self) -> Array:
        """Rows: centre, half width, low, high. A policy's −1 and 1 are a finite range's ends."""
        assert self.control_space
        low, high = self.control_space.low, self.control_space.high
        ends = np.where(np.isfinite(high - low), [low, high], [[-1.0], [1.0]])
        return np.array([ends.mean(axis=0), np.ptp(ends, axis=0) / 2, low, high])

    def in_gymnasium(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """The observation space and the action space."""
        if self.action_layout:
            return _space(self.layout), _space(self.action_layout)
        return _space(self.layout), spaces.Discrete(self.actions, start=self.first_action)

    def flatten(self, observation: Any) -> Array:
        """A new vector from an observation in the environment's own terms."""
        return _flatten(self.layout, observation).astype(self.dtype)

    def writer(self) -> Callable[[Array, Any], None]:
        """A function (vector, observation) that flattens in place, as fast as the space allows."""
        size, layout = self.dimensions, self.layout

        def any_space(vector: Array, observation: Any) -> None:
            vector[:] = _flatten(layout, observation)

        def plain_box(vector: Array, observation: Any) -> None:
            if type(observation) is np.ndarray and observation.size == size:
                vector[:] = observation.ravel()
            else:
                any_space(vector, observation)

        def integers(vector: Array, observation: Any) -> None:
            entries = observation if type(observation) is tuple else (observation,)
            if len(entries) == size and all(map(operator.contains, ranges, entries)):
                vector[:] = entries
            else:
                any_space(vector, observation)

        ranges = [range(count) for count in self.categories.tolist()]
        shallow = all(leaf.get("starts") == [0] and "shape" not in leaf for leaf in self._leaves)
        return plain_box if "low" in layout else integers if shallow else any_space

    def unflatten(self, vector: Array) -> Any:
        if "low" in self.layout:
            return _shaped(self.layout, vector, self.layout["dtype"])
        return _unflatten(self.layout, iter(vector.tolist()))


def _layout(space: spaces.Space[Any]) -> Layout:
    match space:
        case spaces.Box():
            low, high = (bound.astype(float).ravel().tolist() for bound in (space.low, space.high))
            return {"low": low, "high": high, "shape": list(space.shape), "dtype": str(space.dtype)}
        case spaces.Discrete():
            return {"counts": [int(space.n)], "starts": [int(space.start)]}
        case spaces.MultiDiscrete():
            counts, starts = space.nvec.ravel().tolist(), space.start.ravel().tolist()
            return {"counts": counts, "starts": starts, "shape": list(space.shape)}
        case spaces.MultiBinary():
            bits = math.prod(space.shape)
            return {"counts": [2] * bits, "starts": [0] * bits, "shape": list(space.shape)}
        case spaces.Tuple():
            return {"keys": list(range(len(space))), "parts": [_layout(part) for part in space]}
        case spaces.Dict():
            return {"keys": list(space.keys()), "parts": [_layout(part) for part in space.values()]}
    raise UsageError(
        f"{type(space).__name__} observations have no fixed size; wrap the environment so that it "
        "gives Box, Discrete, MultiDiscrete, MultiBinary, Tuple or Dict observations."
    )


def _space(layout: Layout) -> spaces.Space[Any]:
    if "parts" in layout:
        parts = _assemble(layout, [_space(part) for part in layout["parts"]])
        return spaces.Tuple(parts) if isinstance(parts, tuple) else spaces.Dict(parts)
    if "low" in layout:
        low, high = (_shaped(layout, layout[side], layout["dtype"]) for side in ("low", "high"))
        return spaces.Box(low, high, dtype=layout["dtype"])
    if "shape" not in layout:
        return spaces.Discrete(layout["counts"][0], start=layout["starts"][0])
    counts, starts = (_shaped(layout, layout[key], np.int64) for key in ("counts", "starts"))
    return spaces.MultiDiscrete(counts, start=starts)


def _shaped(layout: Layout, entries: Any, dtype: Any) -> Array:
    return np.array(entries, dtype).reshape(layout["shape"])


def _assemble(layout: Layout, parts: list[Any]) -> Any:
    is_tuple = layout["keys"] == list(range(len(parts)))
    return tuple(parts) if is_tuple else dict(zip(layout["keys"], parts, strict=True))


def _leaves(layout: Layout) -> list[Layout]:
    if "parts" not in layout:
        return [layout]
    return [leaf for part in layout["parts"] for leaf in _leaves(part)]


def _flatten(layout: Layout, observation: Any) -> Array:
    if "parts" in layout:
        parts = zip(layout["keys"], layout["parts"], strict=True)
        return np.concatenate([_flatten(part, observation[key]) for key, part in parts])
    vector = np.asarray(observation).reshape(-1)
    expected = len(layout.get("low") or layout["counts"])
    if len(vector) != expected:
        raise UsageError(
            f"The observation has {len(vector)} entries, but its space has {expected}."
        )
    if "low" in layout:
        return vector
    indices = [
        value - start for value, start in zip(vector.tolist(), layout["starts"], strict=True)
    ]
    for entry, ids in enumerate(layout.get("labels", ())):  # a log's sparse state ids, sorted
        place = bisect.bisect_left(ids, indices[entry])
        indices[entry] = place if ids[place : place + 1] == [indices[entry]] else -1
    if not all(0 <= i < n and i % 1 == 0 for i, n in zip(indices, layout["counts"], strict=True)):
        raise UsageError(f"The observation {observation} lies outside its discrete space.")
    return np.array(indices)


def _unflatten(layout: Layout, entries: Iterator[float]) -> Any:
    if "parts" in layout:
        return _assemble(layout, [_unflatten(part, entries) for part in layout["parts"]])
    if "low" in layout:
        return _shaped(layout, [next(entries) for _ in layout["low"]], layout["dtype"])
    indices = [int(next(entries)) + start for start in layout["starts"]]
    for entry, ids in enumerate(layout.get("labels", ())):
        indices[entry] = ids[indices[entry]]
    return np.reshape(indices, layout["shape"]) if "shape" in layout else indices[0]
