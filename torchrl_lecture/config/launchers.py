"""Handing jobs to a Hydra launcher. Hydra sees only each job's number."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import HydraContext, RunMode
from omegaconf.errors import OmegaConfBaseException

from ..cores import usable_cores
from ..errors import UsageError, one_line
from ..storage.folder import RunFolder
from .groups import loader_for


@dataclass(frozen=True)
class Task:
    jobs: Sequence[Any]
    cores: int | None

    def __call__(self, config: Any) -> Any:
        return self.jobs[config.job](self.cores)


def launch_with_hydra(
    jobs: Sequence[Any], words: Sequence[str], parent: Path, config_dirs: Sequence[Path]
) -> list[str | None]:
    """Why each job failed, or None."""
    setup_globals()
    loader = loader_for(config_dirs)
    logs = QuotedString(str(parent / ".launcher"), Quote.single).with_quotes()
    try:
        overrides = [f"hydra.sweep.dir={logs}", *words]
        config = loader.load_configuration("sweep", overrides, RunMode.MULTIRUN)
    except (HydraException, OmegaConfBaseException) as error:
        raise UsageError(
            f"Hydra cannot use {' '.join(words)} ({one_line(error)}); check the spelling, and that "
            'the launcher is installed, as by pip install ".[joblib]" or ".[submitit]".'
        ) from error

    task = Task(jobs, _cores_for_each(config.hydra.launcher, len(jobs)))
    context = HydraContext(config_loader=loader, callbacks=Callbacks(config))
    launcher = Plugins.instance().instantiate_launcher(context, task, config)
    try:
        results = launcher.launch([[f"job={number}"] for number in range(len(jobs))], 0)
        return [result.return_value for result in results]
    except Exception as error:  # a worker was killed, and the launcher gave up on the rest
        cause = f"The launcher stopped ({one_line(error)}); repeat the sweep with out={parent}."
        summaries = [RunFolder(job.folder).read_summary() for job in jobs]
        return [
            None if summary.get("status") == "finished" else job.failed(cause)
            for job, summary in zip(jobs, summaries, strict=True)
        ]


def _cores_for_each(launcher: Any, jobs: int) -> int | None:
    """None where a scheduler gives each job its own."""
    if launcher._target_.endswith("LocalLauncher"):  # submitit starts them all at once
        return max(usable_cores() // jobs, 1)
    if "n_jobs" not in launcher:
        return None
    if launcher.n_jobs < 0:
        launcher.n_jobs = max(usable_cores() + 1 + launcher.n_jobs, 1)
    return int(max(usable_cores() // max(min(launcher.n_jobs, jobs), 1), 1))
