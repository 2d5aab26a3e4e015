"""One job from request to result, for the command line and for Python alike."""

from __future__ import annotations

import shlex
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..config.compose import compose
from ..config.request import Request
from ..config.resume import resumed_config
from ..config.targets import foreign_code
from ..config.tree import Config
from ..errors import TrainingError, UsageError, one_line
from ..storage.folder import FORMAT, RunFolder, fresh_path
from .console import Console, closing_lines, opening_line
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


def run_job(request: Request) -> Result:
    console = Console()
    with ExitStack() as cleanup:
        if request.values.get("resume") is None:
            request.values.pop("resume", None)
            config, problem = compose(request, console.notify)
            folder = RunFolder(Path(config["out"])) if config["out"] else None
            if folder:
                folder.check_unused()
            result = _train(config, problem, request, folder, console, cleanup, resuming=False)
        else:
            folder = RunFolder.existing(Path(request.values["resume"]))
            before = folder.read_config()
            config = resumed_config(folder.read_config(), request, folder.path)
            summary = folder.read_summary()
            same_length = all(config[clock] == before[clock] for clock in ("steps", "episodes"))
            if summary.get("status") == "finished" and same_length and _at_its_end(config, summary):
                console.begin("This run has finished; a larger steps= or episodes= extends it.")
                result = Result(folder.path, summary)
            else:
                from ..config.problem import build_problem

                cleanup.enter_context(folder.locked())
                problem = build_problem(config, request.objects)
                result = _train(config, problem, request, folder, console, cleanup, resuming=True)
    lines = closing_lines(result.summary, config["diverge_at"])
    console.notify("\n".join([*lines, f"Run folder: {result.path}"]))
    return result


def _at_its_end(config: Config, summary: dict[str, Any]) -> bool:
    """False for an extension that was killed before it wrote a summary of its own."""
    clock = "episodes" if config["episodes"] else "steps"
    stopped = all(run["status"] == "diverged" for run in summary["runs"])
    return bool(summary[clock] >= config[clock] or stopped)


def _train(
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

    from ..assembly.job import assemble
    from ..measures.choose import measures_for
    from ..storage.checkpoints import read_last_good
    from .recorder import Recorder
    from .trainer import Trainer

    cleanup.enter_context(torch.random.fork_rng(devices=[]))
    cleanup.callback(torch.set_num_threads, torch.get_num_threads())
    if resuming and "device" not in request.values and not torch.cuda.is_available():
        config["device"] = "auto"
    stop, console.with_bar = StopRequest(), config["progress"]
    job = assemble(config, problem, request.objects, console.notify, stop.check, cleanup)
    if job.engine == "torch":  # an idle unit's optimiser state decays into slow denormal numbers
        torch.set_flush_denormal(True)
        cleanup.callback(torch.set_flush_denormal, False)
    measures = measures_for(job, console.notify)
    for measure in measures:
        cleanup.callback(measure.close)

    folder = folder or RunFolder(
        fresh_path(OUTPUTS, f"{config['algo']['name']}_{config['env']['name']}")
    )
    trainer = Trainer(job, Recorder(job, measures, folder), folder, console)
    config |= {"format": FORMAT, "job": "control" if job.policy is None else "evaluation"}
    stored = {key: value for key, value in config.items() if key != "trust"}
    saved = read_last_good(folder.checkpoints, console.notify) if resuming else None
    if saved:
        trainer.restore(saved)
        reached = int(job.setup.lanes.total(trainer.clock).max())
        if reached > trainer.length:
            raise UsageError(
                f"This run has already taken {reached:,} {trainer.clock}; {trainer.clock}= is the new total, so give more."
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
    again = shlex.quote(f"resume={folder.path}") + " trust=true" * bool(
        foreign_code(trainer.config)
    )
    try:
        trainer.train()
    except Interrupted:
        stopped = Interrupted(
            f"Stopped and saved at step {trainer.lanes.total('steps').max():,}. Continue with: {again}"
        )
        stopped.signal_number = stop.signal_number or stopped.signal_number
        raise stopped from None
    except OSError as error:
        raise TrainingError(
            f"Cannot write to {folder.path} ({one_line(error)}); mend that, then continue with: {again}"
        ) from error
    except Exception as error:
        folder.write_summary(trainer.summary("failed") | {"error": one_line(error)})
        if isinstance(error, TrainingError):
            error.args = (
                f"{str(error).rstrip('.')}; the last good checkpoint is kept in {folder.path}.",
            )
        raise
