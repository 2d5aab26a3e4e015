"""Training one run folder, from assembly to the last checkpoint."""

from __future__ import annotations

import shlex
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..config.request import Request
from ..config.targets import foreign_code
from ..config.tree import Config
from ..errors import TrainingError, UsageError, one_line
from ..storage.folder import FORMAT, RunFolder, fresh_path
from .console import Console, opening_line
from .interrupts import Interrupted, StopRequest

if TYPE_CHECKING:
    from ..envs import Problem
    from .trainer import Trainer

OUTPUTS = Path("outputs")


@dataclass(frozen=True)
class Result:
    path: Path  # the run folder
    summary: dict[str, Any]  # its summary.json

    @property
    def metrics(self) -> dict[str, float]:
        """The last value of each metric in the first run. `summary["runs"]` has every run."""
        return dict(self.summary["runs"][0]["metrics"])

    def __repr__(self) -> str:
        return f"Result(path={str(self.path)!r}, metrics={self.metrics})"


def fresh_folder(config: Config) -> RunFolder:
    source = config["data"] or config["env"]
    return RunFolder(fresh_path(OUTPUTS, f"{config['algo']['name']}_{source['name']}"))


def stored_form(config: Config) -> Config:
    return {key: value for key, value in config.items() if key != "trust"} | {"format": FORMAT}


def train_folder(
    config: Config,
    problem: Problem,
    request: Request,
    folder: RunFolder | None,
    console: Console,
    cleanup: ExitStack,
    resuming: bool,
) -> Result:
    # Imported only now, so that a mistake in the request is answered before torch has loaded.
    import torch

    from ..assembly.idle import check_idle
    from ..assembly.job import assemble
    from ..config.problem import CONTROL, EVALUATION, job_kind
    from ..measures.choose import measures_for
    from ..storage.checkpoints import read_last_good
    from .recorder import Recorder
    from .trainer import Trainer

    cleanup.enter_context(torch.random.fork_rng(devices=[]))
    cleanup.callback(torch.set_num_threads, torch.get_num_threads())
    if resuming and "device" not in request.values and not torch.cuda.is_available():
        config["device"] = "auto"
    stop, console.with_bar = StopRequest(), config["progress"]
    if not resuming:
        evaluating = job_kind(config, problem) == EVALUATION
        check_idle(config, evaluating, request.lenient, console.notify)
    job = assemble(config, problem, request.objects, console.notify, stop.check, cleanup)
    if job.engine == "torch":  # an idle unit's optimiser state decays into slow denormal numbers
        torch.set_flush_denormal(True)
        cleanup.callback(torch.set_flush_denormal, False)
    measures = measures_for(job, console.notify)
    for measure in measures:
        cleanup.callback(measure.close)

    folder = folder or fresh_folder(config)
    trainer = Trainer(job, Recorder(job, measures, folder), folder, console)
    config["job"] = CONTROL if job.policy is None else EVALUATION
    stored = stored_form(config)
    saved = read_last_good(folder.checkpoints, console.notify) if resuming else None
    if saved:
        trainer.restore(saved)
        reached = int(job.setup.lanes.total(trainer.clock).max())
        if reached > trainer.length:
            raise UsageError(
                f"This run has already taken {reached:,} {trainer.clock}; {trainer.clock}= is "
                "the new total, so give more."
            )

    cleanup.enter_context(stop.listening())
    if resuming:
        folder.write_config(stored)
    else:
        folder.create(stored)
        cleanup.enter_context(folder.locked())
    console.begin(
        opening_line(job, int(job.setup.lanes.total("steps").max()) if resuming else None)
    )
    _run_to_the_end(trainer, stop)
    return Result(folder.path, trainer.summary("finished"))


def _run_to_the_end(trainer: Trainer, stop: StopRequest) -> None:
    folder = trainer.folder
    whole = folder.path.parents[1] if "part" in trainer.config else folder.path
    again = shlex.quote(f"resume={whole}") + " trust=true" * bool(foreign_code(trainer.config))
    try:
        trainer.train()
    except Interrupted:
        stopped = Interrupted(
            f"Stopped and saved at step {trainer.lanes.total('steps').max():,}. "
            f"Continue with: {again}"
        )
        stopped.signal_number = stop.signal_number or stopped.signal_number
        raise stopped from None
    except OSError as error:
        raise TrainingError(
            f"Cannot write to {folder.path} ({one_line(error)}); mend that, then continue "
            f"with: {again}"
        ) from error
    except Exception as error:
        folder.write_summary(trainer.summary("failed") | {"error": one_line(error)})
        if isinstance(error, TrainingError):
            error.args = (
                f"{str(error).rstrip('.')}; the last good checkpoint is kept in {folder.path}.",
            )
        raise
