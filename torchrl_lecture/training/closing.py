"""The last lines of a job: its result, or for a grid a ranking of the settings."""

import math
from typing import Any

import numpy as np

from ..config.scores import SCORES, score_among
from ..config.study import label_of
from ..intervals import means_and_margins

MOST_LISTED = 20
Run = dict[str, Any]


def closing_lines(summary: dict[str, Any], diverge_at: float) -> list[str]:
    runs, seconds = summary["runs"], summary["train_seconds"]
    rate = sum(run["steps"] for run in runs) / max(seconds, 1e-9)
    over = " over all runs" * (len(runs) > 1)
    lines = [f"Finished {summary['steps']:,} steps in {seconds:.3g} s ({rate:,.0f} steps/s{over})."]
    if steps := [run["steps"] for run in runs if run["status"] == "diverged"]:
        who = "The run" if len(runs) == 1 else f"{len(steps):,} of {len(runs):,} runs"
        when = f"at step {min(steps):,}" + f" to {max(steps):,}" * (max(steps) > min(steps))
        lines.append(f"{who} diverged {when}: weights not finite, or past {diverge_at:g}.")

    names = list(dict.fromkeys(name for run in runs for name in run["metrics"]))
    if runs[0]["params"]:
        score = "estimate/value" if "estimate/value" in names else score_among(names)
        return [*lines, *_ranking(runs, score), *summary.get("notes", ())]
    names = [] if "notes" in summary else names  # a log's estimates are said in sentences
    parts = [f"{name} {_mean(runs, name)[1]}" for name in names]
    without = f" (without the {len(steps):,} that diverged)" * bool(steps)
    result = "diverged" if len(steps) == len(runs) else ", ".join(parts) + without
    return [*lines, *[f"Result: {result}"] * bool(result), *summary.get("notes", ())]


def _mean(runs: list[Run], name: str) -> tuple[float, str]:
    """Over the runs that did not diverge, and the same in words with its 95% interval."""
    values = [
        run["metrics"][name] for run in runs if run["status"] == "ok" and name in run["metrics"]
    ]
    if None in values:
        return math.nan, "not finite" + f" in {values.count(None)} runs" * (len(runs) > 1)
    if not values:
        return math.nan, "–"
    mean, margin = (
        x.item()
        for x in means_and_margins(np.array([values], float).T, np.zeros(len(values), int), 1)
    )
    return mean, f"{mean:.4g}" + f" ± {margin:.2g}" * (len(values) > 1)


def _ranking(runs: list[Run], score: str) -> list[str]:
    """Settings with fewer diverged runs come first, as a mean over survivors flatters."""
    by_setting: dict[tuple[Any, ...], list[Run]] = {}
    for run in runs:
        by_setting.setdefault(tuple(run["params"].values()), []).append(run)
    rows = []
    for group in by_setting.values():
        mean, words = _mean(group, score)
        lost = sum(run["status"] == "diverged" for run in group)
        order = math.inf if math.isnan(mean) else -SCORES.get(score, 1) * mean
        rows.append((lost, order, label_of(group[0]["params"]), words, f"{lost} of {len(group)}"))
    table = [("rank", "setting", f"{score} (95% interval)", "diverged")]
    table += [(str(rank), *row[2:]) for rank, row in enumerate(sorted(rows)[:MOST_LISTED], 1)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    more = len(rows) - MOST_LISTED
    return lines + [f"… and {more:,} more settings in summary.json"] * (more > 0)
