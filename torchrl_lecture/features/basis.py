"""What every basis has in common."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..errors import UsageError
from ..kernels import Array, Compilable, Frozen, compile_kernel, dispatch, kernel

MAX_FEATURES = 2**27
MAX_COMPUTED = 2**22  # for one observation

encode = dispatch("encode")


class Basis(Compilable):
    """Maps an observation to `size` features, of which `active` can be non-zero at once.

    A subclass calls this constructor and writes the kernel `encode`. Without `active` the basis is
    dense: it writes every value in order, and no indices. State-action features f(s, a) set
    `actions`, and write their entries for each action in turn.
    """

    kernel_methods = ("encode",)
    kernel_constants: ClassVar[tuple[str, ...]] = ("dense", "actions")
    changes_nothing = False  # the features are the observation

    def __init__(self, size: int, active: int | None = None, actions: int = 0) -> None:
        self.check_size(size, MAX_FEATURES)
        self.size = size
        self.active = size if active is None else active
        self.dense, self.actions = active is None, actions
        self.entries = self.active * max(actions, 1)

    def check_size(self, size: int, limit: int) -> None:
        if size > limit:
            count = f"{size:,}" if size < 10**18 else f"about 10^{math.log10(size):.0f}"
            raise UsageError(
                f"These {type(self).__name__} features would number {count}, above the limit of "
                f"{limit:,}; choose fewer, or model=mlp."
            )

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        """Write the index and the value of each of the `active` features of `obs`."""
        raise NotImplementedError

    def sparse(self, observations: Array) -> tuple[Array, Array]:
        """Indices and values, [..., active] or [..., actions, active], for [..., dimensions]."""
        indices, values = self._encoded(observations)
        if self.dense:
            return np.broadcast_to(np.arange(self.size), values.shape), values
        return indices.reshape(values.shape), values

    def active_values(self, observations: Array) -> Array:
        """The values alone, which for a dense basis are the features."""
        return self._encoded(observations)[1]

    def _encoded(self, observations: Array) -> tuple[Array, Array]:
        rows = np.ascontiguousarray(observations, np.float64).reshape(-1, observations.shape[-1])
        indices = np.empty((1 if self.dense else len(rows), self.entries), np.int64)
        values = np.empty((len(rows), self.entries))
        self._encode_rows(rows, indices, values)
        shape = (*observations.shape[:-1], *([self.actions] if self.actions else []), self.active)
        return indices, values.reshape(shape)

    @cached_property
    def kernel_form(self) -> Frozen:
        return self.freeze()

    @cached_property
    def _encode_rows(self) -> Callable[..., None]:
        frozen, floats = self.kernel_form, np.empty((0, 0))
        compiled = compile_kernel(_encode_rows, frozen, floats, floats.astype(np.int64), floats)
        return partial(compiled, frozen)


class BoxBasis(Basis):
    """A basis on observations scaled so that the box from `low` to `high` is the unit cube."""

    def __init__(self, low: ArrayLike, high: ArrayLike, size: int, active: int | None = None):
        self.check_size(active or size, MAX_COMPUTED)
        super().__init__(size, active)
        self.low = np.array(low, float)
        width = np.array(high, float) - self.low
        self.scale = np.divide(1.0, width, out=np.zeros_like(width), where=width > 0)


@kernel
def scaled(basis: Frozen, obs: Array, dimension: int) -> float:
    """One entry of the observation: 0 at `low` and 1 at `high`."""
    return float((obs[dimension] - basis.low[dimension]) * basis.scale[dimension])


@kernel
def clamped(basis: Frozen, obs: Array, dimension: int) -> float:
    """Like `scaled`, but a value past a bound counts as on it."""
    position = scaled(basis, obs, dimension)
    return min(position, 1.0) if position > 0.0 else 0.0


@kernel
def cell_of(basis: Frozen, obs: Array, dimension: int, cells: int) -> int:
    """Which of `cells` equal parts of its range one entry of the observation lies in."""
    return min(int(clamped(basis, obs, dimension) * cells), cells - 1)


def _encode_rows(basis: Frozen, observations: Array, indices: Array, values: Array) -> None:
    for row in range(len(observations)):
        encode(basis, observations[row], indices[0 if basis.dense else row], values[row])
