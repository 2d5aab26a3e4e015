"""Reading metrics.csv."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import UsageError, one_line


def read_metrics(path: Path) -> dict[str, NDArray[np.float64]]:
    """Each column by name, with NaN for empty cells. A line that is still being written is left."""
    try:
        header, *lines = re.sub(",(?=[,\n])", ",nan", path.read_text("utf-8")).split("\n")[:-1]
        names = header.split(",")
        table = np.loadtxt(lines, delimiter=",", ndmin=2) if lines else np.zeros((0, len(names)))
        return dict(zip(names, table.T, strict=True))
    except (OSError, ValueError) as error:
        raise UsageError(
            f"Cannot read {path} ({one_line(error)}); restore it from a copy."
        ) from error
