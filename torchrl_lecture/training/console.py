"""All that a job says on the terminal."""

from __future__ import annotations

import math
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..assembly.job import Job
    from .recorder import Recorder

MOST_LISTED = 20


class Console:
    """Notices wait for the opening line, so that a refusal stands alone."""

    def __init__(self) -> None:
        self._waiting: list[str] | None = []
        self._bar: Any = None
        self.with_bar = True

    def notify(self, message: str) -> None:
        if self._waiting is not None:
            self._waiting.append(message)
        elif self._bar is not None:
            self._bar.write(message)
        else:
            print(message, flush=True)

    def begin(self, line: str) -> None:
        lines, self._waiting = [line, *(self._waiting or [])], None
        print("\n".join(lines), flush=True)

    @contextmanager
    def progress(self, total: int, unit: str, position: int, runs: int) -> Iterator[None]:
        if not self.with_bar:
            yield
            return
        from tqdm import tqdm

        self._bar = tqdm(
            total=total,
            initial=position,
            unit=f" {unit}",
            unit_scale=True,
            desc=f"{runs:,} runs, each" if runs > 1 else None,
            dynamic_ncols=True,
            miniters=0,
            # A log file gets an occasional line, not a flood.
            mininterval=0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 30.0,
        )
        try:
            yield
        finally:
            self._bar.close()
            self._bar = None

    def show_position(self, position: int) -> None:
        if self._bar is not None:
            self._bar.update(position - self._bar.n)

    def show_score(self, recorder: Recorder) -> None:
        for name in (recorder.score, "train/return") if self._bar is not None else ():
            scores = recorder.history.latest[:, recorder.history.names.index(name)]
            if len(scores := scores[abs(scores) < 1e300]):
                self._bar.set_postfix_str(f"{name} {scores.mean():.4g}", refresh=False)
                return


def opening_line(job: Job, resumed_at: int | None) -> str:
    config, weights = job.config, job.setup.runs
    env = config["env"].get("id") if config["env"]["name"] == "gym" else _name(config["env"])
    method = config["algo"]["name"]
    if config["loss"]["name"] != config["algo"]["loss"]:
        method += f" with the loss {_name(config['loss'])}"
    if job.policy is None:
        task = f"Learning a policy for {env} by {method} (control)"
    else:
        policy = f"the {_name(config['policy'])}" if config["policy"] else "the problem's"
        task = f"Evaluating {policy} policy on {env} by {method} (prediction of {job.head.upper()})"
    parts = [
        f"{_name(config['model'])} model on {_name(config['features'])} features ({weights.model_size:,} weights)",
        f"{job.engine.replace('_', '-')} engine",
        weights.weights.device.type,
        *([f"{len(job.study):,} runs"] if len(job.study) > 1 else []),
        *([] if resumed_at is None else [f"resumed at step {resumed_at:,}"]),
    ]
    return f"{task}: {', '.join(parts)}"


def closing_lines(summary: dict[str, Any], diverge_at: float) -> list[str]:
    runs = summary["runs"]
    steps, seconds = sum(run["steps"] for run in runs), summary["train_seconds"]
    lines = [
        f"Finished {summary['steps']:,} steps in {seconds:.3g} s ({steps / max(seconds, 1e-9):,.0f} steps/s over all runs)."
    ]
    if len(runs) == 1:
        lines[0] = lines[0].replace(" over all runs", "")
    if diverged := [run["steps"] for run in runs if run["status"] == "diverged"]:
        who = "The run" if len(runs) == 1 else f"{len(diverged):,} of {len(runs):,} runs"
        when = (
            f"at step {min(diverged):,}"
            if len(diverged) == 1
            else f"between steps {min(diverged):,} and {max(diverged):,}"
        )
        lines.append(f"{who} diverged {when}: weights not finite, or past {diverge_at:g}.")

    by_setting: dict[str, list[dict[str, Any]]] = {}
    for run in runs:
        by_setting.setdefault(" ".join(f"{k}={v:g}" for k, v in run["params"].items()), []).append(
            run
        )
    for label, group in list(by_setting.items())[:MOST_LISTED]:
        lines.append(f"{label}: {_result(group)}" if label else f"Result: {_result(group)}")
    if len(by_setting) > MOST_LISTED:
        lines.append(f"… and {len(by_setting) - MOST_LISTED:,} more settings in summary.json")
    return lines


def _result(runs: list[dict[str, Any]]) -> str:
    """Means over the runs that did not diverge, each ± its standard error."""
    kept = [run["metrics"] for run in runs if run["status"] == "ok"]
    if not kept:
        return "diverged"
    parts = []
    for name in dict.fromkeys(name for metrics in kept for name in metrics):
        values = [metrics[name] for metrics in kept if name in metrics]
        if None in values:
            parts.append(f"{name} not finite" + f" in {values.count(None)} runs" * (len(kept) > 1))
            continue
        spread = (
            f" ± {statistics.stdev(values) / math.sqrt(len(values)):.2g}" if len(values) > 1 else ""
        )
        parts.append(f"{name} {statistics.fmean(values):.4g}{spread}")
    without = f" (without {len(runs) - len(kept):,} diverged)" if len(kept) < len(runs) else ""
    return (", ".join(parts) or "nothing was measured") + without


def _name(section: dict[str, Any]) -> str:
    return str(
        section["_target_"].rpartition(".")[2] if section["name"] == "custom" else section["name"]
    )
