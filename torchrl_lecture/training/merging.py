"""The files of a study that trains in groups, put together from those of its groups."""

import shutil
from typing import Any

import numpy as np

from ..config.tree import Config
from ..storage.folder import RunFolder, replacing
from ..storage.metrics import read_metrics
from .board import Board


def merge(
    folder: RunFolder, config: Config, groups: list[RunFolder], status: str
) -> dict[str, Any]:
    """Returns the summary."""
    summaries = [group.read_summary() for group in groups]
    summary = summaries[0] | {
        "status": status,
        **{clock: max(s[clock] for s in summaries) for clock in ("steps", "episodes")},
        "train_seconds": sum(s["train_seconds"] for s in summaries),
        "runs": [run for s in summaries for run in s["runs"]],
    }
    tables = [read_metrics(group.metrics) for group in groups]
    names = list(dict.fromkeys(name for table in tables for name in table))
    columns = {
        name: np.concatenate([t.get(name, np.full(len(t["run"]), np.nan)) for t in tables])
        for name in names
    }
    with replacing(folder.metrics) as file:
        file.write(",".join(names).encode() + b"\n")
        for row in np.column_stack(list(columns.values())).tolist():
            cells = (repr(value).removesuffix(".0").replace("nan", "") for value in row)
            file.write(",".join(cells).encode() + b"\n")
    if groups[0].landscape.exists():
        shutil.copyfile(groups[0].landscape, folder.landscape)
    _show(folder, config, columns, summary, groups[0].read_config())
    folder.write_summary(summary)
    return summary


def _show(
    folder: RunFolder,
    config: Config,
    columns: dict[str, Any],
    summary: dict[str, Any],
    first: Config,
) -> None:
    board, runs = Board(folder.path, config, 0), columns["run"].astype(int)
    names = list(columns)[list(columns).index("episode") + 1 :]
    values = np.column_stack([columns[name] for name in names])
    clock, lost_at = (
        columns["episode" if first["episodes"] else "step"],
        np.full(len(board.study), np.inf),
    )
    last = np.zeros(len(lost_at))
    np.maximum.at(last, runs, clock)
    for run in summary["runs"]:
        if run["status"] == "diverged":
            lost_at[run["run"]] = last[run["run"]]
    regular = clock != lost_at[runs]
    for position in np.unique(clock[regular]):
        rows = regular & (clock == position)
        board.show(int(position), names, runs[rows], values[rows], lost_at <= position)
