"""Run folders as series: each is the runs of one setting."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..config.scores import SCORES
from ..config.study import label_of
from ..errors import UsageError
from ..intervals import bootstrap_interval
from ..storage.folder import RunFolder
from ..storage.landscape import Landscape
from ..storage.metrics import read_metrics

Table = NDArray[np.float64]


@dataclass
class Series:
    label: str
    settings: dict[str, Any]  # what was typed, and the grid's values
    clock: str  # "step" or "episode"
    rows: dict[str, Table]  # its lines of metrics.csv
    runs: list[dict[str, Any]]  # its entries of summary.json

    @property
    def diverged(self) -> list[int]:
        return [run["run"] for run in self.runs if run["status"] == "diverged"]

    @property
    def legend(self) -> str:
        lost = len(self.diverged)
        return self.label + f" ({lost} of {len(self.runs)} diverged)" * bool(lost)

    def lost_at(self) -> Table:
        """Where on the clock each diverged run stopped."""
        last = dict(zip(self.rows["run"].tolist(), self.rows[self.clock].tolist(), strict=True))
        return np.array([last[run] for run in self.diverged if run in last])

    def curve(self, metric: str) -> tuple[Table, Table]:
        """The log points, and the metric [runs, points]. A run counts until it diverges."""
        clock, values = self.rows[self.clock], self.rows.get(metric, self.rows["run"] * np.nan)
        runs, run = np.unique(self.rows["run"], return_inverse=True)
        ends = np.full(len(runs), np.inf)
        ends[np.isin(runs, self.diverged)] = self.lost_at()
        kept = np.isfinite(values) & ((clock < ends[run]) | (len(runs) == 1))
        points, point = np.unique(clock[kept], return_inverse=True)
        table = np.full((len(runs), len(points)), np.nan)
        table[run[kept], point] = values[kept]
        return points, table

    def final(self, metric: str) -> tuple[float, float, float]:
        """The mean over the runs that did not diverge, and its 95% interval."""
        kept = [run["metrics"] for run in self.runs if run["status"] == "ok"]
        values = np.array([metrics[metric] for metrics in kept if metric in metrics], float)
        if len(values) < 2 or np.isnan(values).any():
            return (values.mean() if len(values) else np.nan), np.nan, np.nan
        low, high = bootstrap_interval(values)
        return values.mean(), low, high

    def rank_by(self, score: str) -> tuple[float, float]:
        mean = np.nan_to_num(-SCORES[score] * self.final(score)[0], nan=np.inf)
        return len(self.diverged) / len(self.runs), mean


@dataclass
class Folder:
    path: Path
    name: str
    config: dict[str, Any]
    summary: dict[str, Any]
    landscape: Landscape | None
    series: list[Series] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path, name: str) -> Folder:
        files = RunFolder.existing(path)
        config, summary = files.read_config(), files.read_summary()
        if "runs" not in summary:
            raise UsageError(
                f"{path} has no results yet; continue it with resume=, or leave it out."
            )
        landscape = None
        if files.landscape.exists():
            landscape = Landscape.from_json(json.loads(files.landscape.read_bytes()))
        folder, columns = cls(path, name, config, summary, landscape), read_metrics(files.metrics)

        by_setting: dict[str, list[dict[str, Any]]] = {}
        for run in summary["runs"]:
            by_setting.setdefault(label_of(run["params"]), []).append(run)
        order = np.argsort(columns["run"], kind="stable")
        numbers = columns["run"][order]
        typed = {key: v for key, v in config["asked"].items() if not isinstance(v, dict | list)}
        for label, runs in by_setting.items():
            first, end = np.searchsorted(numbers, [runs[0]["run"], runs[-1]["run"] + 1])
            rows = {name: column[order[first:end]] for name, column in columns.items()}
            clock = "episode" if config["episodes"] else "step"
            folder.series.append(
                Series(f"{name} {label}".strip(), typed | runs[0]["params"], clock, rows, runs)
            )
        return folder


def find_folders(paths: Iterable[Path]) -> tuple[list[Folder], dict[str, str]]:
    """Run folders, also inside the paths, as for a sweep; and the failed jobs with their causes."""
    found: list[Path] = []
    for path in paths:
        inside = _run_folders(path.expanduser().resolve(), depth=2)
        if not inside:
            raise UsageError(f"{path} holds no run folder; give a folder that training wrote.")
        found += [folder for folder in inside if folder not in found]
    names = [path.name for path in found]
    folders, failures = [], {}
    for path in found:
        files = RunFolder(path)
        name = path.name if names.count(path.name) == 1 else f"{path.parent.name}/{path.name}"
        if files.error.exists():
            failures[name] = files.error.read_text("utf-8").partition("\n")[0]
        if files.summary.exists() or len(found) == 1:
            folders.append(Folder.read(path, name))
        else:
            failures.setdefault(name, "It has no results yet.")
    return folders, failures


def _run_folders(path: Path, depth: int) -> list[Path]:
    if RunFolder(path).config.is_file() or RunFolder(path).error.is_file():
        return [path]
    inside = sorted(path.glob("[!.]*/"), key=lambda p: (len(p.name.partition("_")[0]), p.name))
    return [folder for child in inside if depth for folder in _run_folders(child, depth - 1)]
