"""One run's values and policy over a state space of one or two dimensions: landscape.json."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]


@dataclass(frozen=True)
class Landscape:
    """Each table has one axis for each of `axes`. NaN marks states that are never left."""

    run: int
    axes: list[Table]
    is_map: bool  # rows and columns of a grid world, with row 0 at the top
    tables: dict[str, Table]  # any of "value", "true value" and "action"

    def as_json(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "axes": [axis.tolist() for axis in self.axes],
            "is_map": self.is_map,
            "tables": {n: np.ma.masked_invalid(t).tolist() for n, t in self.tables.items()},
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Landscape:
        tables = {name: np.array(table, float) for name, table in saved["tables"].items()}
        return cls(
            saved["run"], [np.array(a, float) for a in saved["axes"]], saved["is_map"], tables
        )
