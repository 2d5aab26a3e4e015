"""All that a job says on the terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..assembly.job import Job
    from .recorder import Recorder


class Console:
    """Notices wait for the opening line, so that a refusal stands alone."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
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
        lines, self._waiting = [self._prefix + line, *(self._waiting or [])], None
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
    env = config["data"]["path"] if config["data"] else env
    method = config["algo"]["name"]
    if config["loss"]["name"] != config["algo"]["loss"]:
        method += f" with the loss {_name(config['loss'])}"
    if job.policy is None:
        task = f"Learning a policy for {env} by {method} (control)"
    else:
        policy = f"the {_name(config['policy'])}" if config["policy"] else "the problem's"
        task = f"Evaluating {policy} policy on {env} by {method} (prediction of {job.head.upper()})"
    parts = [
        f"{_name(config['model'])} model on {_name(config['features'])} features "
        f"({weights.model_size:,} weights)",
        f"{job.engine.replace('_', '-')} engine",
        weights.weights.device.type,
        *([f"{len(job.study):,} runs"] if len(job.study) > 1 else []),
        *([] if resumed_at is None else [f"resumed at step {resumed_at:,}"]),
    ]
    return f"{task}: {', '.join(parts)}"


def _name(section: dict[str, Any]) -> str:
    return str(
        section["_target_"].rpartition(".")[2] if section["name"] == "custom" else section["name"]
    )
