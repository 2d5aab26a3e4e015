"""One job from request to result, for the command line and for Python alike."""

from __future__ import annotations

from contextlib import ExitStack
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..config.compose import compose
from ..config.defaults import clock_of
from ..config.groups_of_runs import config_of, parts_of
from ..config.request import Request
from ..config.resume import is_changeable, resumed_config
from ..config.tree import Config, flatten
from ..errors import TooManyRuns, UsageError
from ..storage.folder import RunFolder
from .closing import closing_lines
from .console import Console
from .running import Result, fresh_folder, stored_form, train_folder

if TYPE_CHECKING:
    from ..envs import Problem


def run_job(request: Request) -> Result:
    console = Console()
    if request.values.get("resume") is None:
        request.values.pop("resume", None)
        config, problem = compose(request, console.notify)
        folder = RunFolder(Path(config["out"])) if config["out"] else None
        if folder:
            folder.check_unused()
        result = _start(config, problem, request, folder, console)
    else:
        folder = RunFolder.existing(Path(request.values["resume"]))
        config = resumed_config(folder.read_config(), request, folder.path)
        result = _resume(config, request, folder, console)
    lines = closing_lines(result.summary, config["diverge_at"])
    console.notify("\n".join([*lines, f"Run folder: {result.path}"]))
    return result


def _start(
    config: Config, problem: Problem, request: Request, folder: RunFolder | None, console: Console
) -> Result:
    if not parts_of(config):
        try:
            with ExitStack() as cleanup:
                return train_folder(
                    deepcopy(config), problem, request, folder, console, cleanup, False
                )
        except TooManyRuns as crowded:
            config["group_size"] = crowded.fitting
            console.notify(
                f"All runs at once would need about {crowded.needed / 2**30:,.1f} GiB, so they "
                f"train in groups of {crowded.fitting:,}."
            )
    folder = folder or fresh_folder(config)
    folder.create(stored_form(config))
    try:
        return _in_groups(config, request, folder, console)
    except UsageError:
        if not folder.group(0).path.exists():  # refused before anything was trained
            folder.discard()
        raise


def _resume(config: Config, request: Request, folder: RunFolder, console: Console) -> Result:
    before, summary = folder.read_config(), folder.read_summary()
    same_length = all(config[clock] == before[clock] for clock in ("steps", "episodes"))
    if summary.get("status") == "finished" and same_length and _at_its_end(config, summary):
        console.begin("This run has finished; a larger steps= or episodes= extends it.")
        return Result(folder.path, summary)
    if parts_of(config):
        return _in_groups(config, request, folder, console)

    from ..config.problem import build_problem

    with ExitStack() as cleanup:
        cleanup.enter_context(folder.locked())
        problem = build_problem(config, request.objects)
        return train_folder(config, problem, request, folder, console, cleanup, resuming=True)


def _in_groups(config: Config, request: Request, folder: RunFolder, console: Console) -> Result:
    """Each group is a run folder of its own, inside the study's."""
    from ..config.problem import build_problem
    from .merging import merge

    parts, done = parts_of(config), list[RunFolder]()
    changes = {key: v for key, v in flatten(config).items() if is_changeable(key) and v is not None}
    changes = {key: v for key, v in changes.items() if key not in config["grid"] and v != "auto"}
    with folder.locked():
        for number, part in enumerate(parts, 1):
            group, voice = folder.group(part.start), Console(f"Group {number} of {len(parts)}. ")
            if group.config.exists():
                again = replace(request, values=changes)
                _resume(resumed_config(group.read_config(), again, group.path), again, group, voice)
            else:
                own = config_of(part, config)
                _start(own, build_problem(own, request.objects), request, group, voice)
            done.append(group)
            if number == 1:
                folder.write_config(stored_form(config))
            # At powers of two, so that merging does not grow as the square of the study.
            if number == len(parts) or number.bit_count() == 1:
                summary = merge(
                    folder, config, done, "finished" if part is parts[-1] else "running"
                )
    console.begin(f"Trained {len(summary['runs']):,} runs in {len(parts):,} groups.")
    return Result(folder.path, summary)


def _at_its_end(config: Config, summary: dict[str, Any]) -> bool:
    """False for an extension that was killed before it wrote a summary of its own."""
    clock = clock_of(config)
    stopped = all(run["status"] == "diverged" for run in summary["runs"])
    return bool(summary[clock] >= (config[clock] or 0) or stopped)
