"""Checkpoints: tensors and plain data only, so that opening one never runs code."""

import pickle
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ..data.records import to_tensors
from ..errors import UsageError
from .folder import FORMAT, UNFINISHED, check_format, replacing


class DamagedCheckpoint(UsageError):
    pass


def list_checkpoints(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(folder.glob(f"step-{'[0-9]' * 12}.pt"))


def saved_steps(folder: Path) -> dict[int, Path]:
    return {int(path.stem.removeprefix("step-")): path for path in list_checkpoints(folder)}


def find_checkpoint(folder: Path, step: int | None) -> Path:
    """Without a step, the newest."""
    if not (paths := saved_steps(folder)):
        raise UsageError(f"{folder} holds no checkpoint yet; continue the run with resume=.")
    if step is not None and step not in paths:
        raise UsageError(f"{folder} has no step {step}; choose from {list(paths)[-10:]}.")
    return paths[max(paths) if step is None else step]


def write_checkpoint(folder: Path, steps: int, state: dict[str, Any], keep: int) -> None:
    folder.mkdir(exist_ok=True)
    with replacing(folder / f"step-{steps:012d}.pt") as file:
        torch.save(to_tensors({"format": FORMAT, **state}), file)
    for old in [*list_checkpoints(folder)[:-keep], *folder.glob(f".*{UNFINISHED}")]:
        old.unlink()


def read_checkpoint(path: Path) -> dict[str, Any]:
    remedy = "restore it from a copy, or resume the run from an earlier checkpoint"
    try:
        with zipfile.ZipFile(path) as archive:  # torch.load does not verify checksums
            if archive.testzip() is not None:
                raise zipfile.BadZipFile
        state = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise DamagedCheckpoint(
            f"{path} holds objects that are not plain data, so it is not opened; {remedy}."
        ) from None
    except (zipfile.BadZipFile, RuntimeError, EOFError, OSError, ValueError):
        raise DamagedCheckpoint(f"{path} is damaged or half-written; {remedy}.") from None
    if not isinstance(state, dict) or "format" not in state:
        raise DamagedCheckpoint(f"{path} is not a checkpoint of torchrl-lecture; {remedy}.")
    check_format(state["format"], path)
    return state


def read_last_good(folder: Path, notify: Callable[[str], None]) -> dict[str, Any] | None:
    """None if the run was stopped before its first checkpoint. Damaged ones are set aside."""
    damaged: dict[Path, DamagedCheckpoint] = {}
    for path in reversed(list_checkpoints(folder)):
        try:
            state = read_checkpoint(path)
        except DamagedCheckpoint as error:
            damaged[path] = error
            continue
        for bad in damaged:
            notify(f"{bad.name} is damaged or not plain data; resuming from {path.name}.")
            bad.replace(bad.with_suffix(".damaged"))
        return state
    if damaged:
        raise next(iter(damaged.values()))
    return None
