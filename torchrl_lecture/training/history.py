"""What was measured at each log point, and metrics.csv, which shows it."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..config.study import Study
from ..kernels import Array
from ..storage.folder import replacing


class Point(NamedTuple):
    runs: Array  # those still alive at the point before
    counts: Array  # [runs, 2]: steps and episodes
    values: Array  # [runs, metrics]; NaN where not measured


class History:
    """The checkpoint holds all of it, so a resumed run rewrites the file with each step once."""

    def __init__(self, path: Path, study: Study, names: list[str]) -> None:
        self.path, self.names = path, names
        self.points: list[Point] = []
        self.latest = np.full((len(study), len(names)), np.nan)
        self._header = ",".join(["run", "repeat", *study.keys, "step", "episode", *names]) + "\n"
        settings = [
            "".join(f",{value!r}" for value in setting.values()) for setting in study.settings
        ]
        self._prefixes = [
            f"{run},{repeat}{settings[setting]}"
            for run, repeat, setting in np.transpose(
                [study.numbers, study.repeat_of, study.setting_of]
            ).tolist()
        ]

    def rewrite(self) -> None:
        with replacing(self.path) as file:
            file.write(self._header.encode())
            file.writelines(self._lines(point) for point in self.points)

    def add(self, point: Point) -> None:
        self._remember(point)
        with self.path.open("ab") as file:
            file.write(self._lines(point))

    def state(self) -> dict[str, Any]:
        empty = Point(np.zeros(0, int), np.zeros((0, 2), int), self.latest[:0])
        columns = map(np.concatenate, zip(empty, *self.points, strict=True))
        sizes = [len(point.runs) for point in self.points]
        return {
            "names": self.names,
            "sizes": np.array(sizes, int),
            **dict(zip(Point._fields, columns, strict=True)),
        }

    def restore(self, saved: dict[str, Any]) -> None:
        values = np.full((len(saved["runs"]), len(self.names)), np.nan)
        for column, name in enumerate(saved["names"]):
            if name in self.names:
                values[:, self.names.index(name)] = saved["values"][:, column].numpy()
        edges = saved["sizes"].cumsum(0).tolist()
        columns = (
            np.split(part, edges)[:-1]
            for part in (saved["runs"].numpy(), saved["counts"].numpy(), values)
        )
        for point in zip(*columns, strict=True):
            self._remember(Point(*point))

    def _remember(self, point: Point) -> None:
        self.points.append(point)
        self.latest[point.runs] = np.where(
            np.isnan(point.values), self.latest[point.runs], point.values
        )

    def _lines(self, point: Point) -> bytes:
        columns = [[self._prefixes[run] for run in point.runs.tolist()]]
        columns += [
            list(map(repr, column))
            for column in (*point.counts.T.tolist(), *point.values.T.tolist())
        ]
        text = "".join(",".join(row) + "\n" for row in zip(*columns, strict=True))
        return text.replace(",nan", ",").encode()
