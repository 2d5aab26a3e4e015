"""The log that a configuration names."""

import hashlib
from pathlib import Path

from ..errors import UsageError, one_line
from ..logs.log import Log
from ..logs.playback import Playback
from ..logs.rows import Source
from .tree import Config


def open_log(section: Config) -> Playback:
    """Writes the file's full path, its checksum and its row counts into `section`."""
    path = Path(section["path"]).expanduser().resolve()
    if not path.exists() or (path.is_dir() and "columns" in section):
        raise UsageError(f"There is no file {path}; check data.path.")
    digest = hashlib.sha256()
    try:
        for file in sorted(p for p in [path, *path.rglob("*")] if p.is_file()):
            with file.open("rb") as opened:
                digest.update(hashlib.file_digest(opened, "sha256").digest())
    except OSError as error:
        raise UsageError(f"Cannot read {path} ({one_line(error)}); check data.path.") from error
    if section.setdefault("sha256", digest.hexdigest()) != digest.hexdigest():
        raise UsageError(
            f"{path} has changed since this run began; restore it, or start a new run."
        )
    log = Log(_source(path, section), section)
    section |= {"path": str(path), "rows": log.counts}
    return Playback(log)


def _source(path: Path, section: Config) -> Source:
    try:
        if "columns" not in section:
            from ..logs.minari_source import MinariSource

            return MinariSource(path)
        from ..logs.cells import FileSource
        from ..logs.tables import open_table
    except ImportError as error:
        extra = "data" if "columns" in section else "minari"
        raise UsageError(
            f'Reading this log needs an extra ({one_line(error)}); pip install ".[{extra}]".'
        ) from error
    return FileSource(open_table(path, section["columns"]))
