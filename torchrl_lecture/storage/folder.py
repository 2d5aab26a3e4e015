"""A run folder: where its files are, and writes that a kill cannot tear."""

from __future__ import annotations

import itertools
import json
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import yaml

from ..errors import UsageError, one_line

FORMAT = 1  # of config.yaml and checkpoints; docs/run-folders.md describes it
UNFINISHED = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Readers see the old file or the whole new one."""
    partial = path.with_name(f".{path.name}{UNFINISHED}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def fresh_path(parent: Path, label: str) -> Path:
    """A name under `parent` that is not in use."""
    stem = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{label}"
    names = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2)))
    return next(parent / name for name in names if not (parent / name).exists())


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser()
        self.config = self.path / "config.yaml"
        self.metrics = self.path / "metrics.csv"
        self.summary = self.path / "summary.json"
        self.checkpoints = self.path / "checkpoints"
        self.landscape = self.path / "landscape.json"
        self.error = self.path / "error.txt"  # why a job of a sweep failed

    def group(self, first_run: int) -> RunFolder:
        """The folder of some of a large study's runs."""
        return RunFolder(self.path / "groups" / f"{first_run:07d}")

    @classmethod
    def existing(cls, path: Path) -> RunFolder:
        folder = cls(path)
        if not folder.config.is_file():
            raise UsageError(f"{path} is not a run folder; give a folder that holds a config.yaml.")
        return folder

    def check_unused(self) -> None:
        if self.config.exists():
            raise UsageError(
                f"{self.path} already holds a run; continue it with resume= in place of out=, or "
                "choose another out=."
            )
        taken = [path for path in (self.metrics, self.summary, self.checkpoints) if path.exists()]
        if taken or self.path.is_file():
            raise UsageError(f"{(taken or [self.path])[0]} is in the way; choose another out=.")

    def create(self, config: dict[str, Any]) -> None:
        """A new folder appears with its config.yaml in it, so it can be resumed from the start."""
        self.check_unused()
        try:
            if self.path.is_dir():
                self.write_config(config)
                return
            staged = RunFolder(self.path.parent / f".{uuid.uuid4().hex}{UNFINISHED}")
            staged.path.mkdir(parents=True)
            staged.write_config(config)
            staged.path.rename(self.path)
        except OSError as error:
            raise UsageError(
                f"Cannot create {self.path} ({one_line(error)}); choose another out=."
            ) from error

    def discard(self) -> None:
        """Undo `create`."""
        for file in (self.config, self.path / ".lock"):
            file.unlink(missing_ok=True)
        with suppress(OSError):  # the user's own files may be there
            self.path.rmdir()

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout  # only a job that gets this far pays for the import

        try:
            held = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            raise UsageError(
                f"Another process is training in {self.path}; stop it, or wait for it."
            ) from None
        with held:
            yield

    def write_config(self, config: dict[str, Any]) -> None:
        with replacing(self.config) as file:
            yaml.safe_dump(
                config,
                file,
                encoding="utf-8",
                allow_unicode=True,
                sort_keys=False,
                default_flow_style=None,
            )

    def read_config(self) -> dict[str, Any]:
        try:
            config = yaml.safe_load(self.config.read_bytes())
        except yaml.YAMLError as error:
            raise UsageError(
                f"{self.config} is not valid YAML ({one_line(error)}); restore it."
            ) from error
        if not isinstance(config, dict) or "format" not in config:
            raise UsageError(
                f"{self.config} was not written by torchrl-lecture; give a run folder."
            )
        check_format(config["format"], self.config)
        return config

    def write_summary(self, summary: dict[str, Any]) -> None:
        self.write_json(self.summary, summary)

    @staticmethod
    def write_json(path: Path, content: Any) -> None:
        with replacing(path) as file:
            file.write(json.dumps(content, allow_nan=False).encode() + b"\n")

    def read_summary(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.summary.read_bytes()))
        except (OSError, ValueError):
            return {}  # it is rebuilt from the checkpoint


def check_format(version: Any, path: Path) -> None:
    if version != FORMAT:
        raise UsageError(
            f"{path} has format {version}, and this release reads format {FORMAT}; "
            "upgrade torchrl-lecture."
        )
