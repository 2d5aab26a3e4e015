"""A log's rows as they were read, in a temporary file so that memory does not grow."""

import mmap
import tempfile
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..errors import UsageError
from ..kernels import Array

Chunk = dict[str, Array]  # columns by role, and "row", the numbers that messages name
BYTES_AT_ONCE = 2**23
MOST_ACTIONS = 1024


class Source:
    """Iterating gives chunks."""

    def __init__(self, name: str) -> None:
        self.name, self.empty_rows = name, 0
        self.actions: dict[Any, int] = {}  # each label's code, in order of appearance
        self.discrete: bool | None = None  # whether observations are states, if the source knows

    def __iter__(self) -> Iterator[Chunk]:
        raise NotImplementedError

    def code_of_action(self, label: Any) -> int:
        """Past MOST_ACTIONS they are no longer told apart."""
        return (
            self.actions.setdefault(label, len(self.actions))
            if len(self.actions) <= MOST_ACTIONS
            else 0
        )


class Spool:
    """Records in a file that has no name, and so is gone however the process ends."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.dtype, self.length, self.file = dtype, 0, tempfile.TemporaryFile()  # noqa: SIM115
        self.at_once = max(BYTES_AT_ONCE // dtype.itemsize, 16)
        weakref.finalize(self, self.file.close)

    def append(self, records: Array) -> None:
        try:
            self.file.write(records.data)
        except OSError as error:
            raise UsageError(
                "The log's working copy does not fit on the disk; set TMPDIR to a larger one."
            ) from error
        self.length += len(records)

    def finish(self) -> None:
        self.file.flush()
        self._map = mmap.mmap(self.file.fileno(), 0)
        self.records = np.frombuffer(self._map, self.dtype)

    def forget(self) -> None:
        """Give back the pages that have been read."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self._map.madvise(mmap.MADV_DONTNEED)

    def pieces(self, overlap: int = 0) -> Iterator[tuple[int, Array]]:
        """(position, records); each piece also has the first `overlap` records of the next."""
        for first in range(0, self.length, self.at_once):
            yield first, self.records[first : first + self.at_once + overlap]
            self.forget()

    def reordered(self, order: Array) -> "Spool":
        ordered = Spool(self.dtype)
        for first in range(0, self.length, self.at_once):
            ordered.append(self.records.take(order[first : first + self.at_once]))
            self.forget()
        ordered.finish()
        return ordered


def spooled(source: Source) -> Spool:
    """Each episode's rows are together, and in order of step."""
    spool = None
    for chunk in source:
        kind = np.dtype(
            [(role, chunk[role].dtype, chunk[role].shape[1:]) for role in sorted(chunk)]
        )
        spool = spool or Spool(kind)
        if kind != spool.dtype or chunk.get("next_obs", chunk["obs"]).shape != chunk["obs"].shape:
            raise UsageError(
                f"Observations differ in length, near row {chunk['row'][0]} of "
                f"{source.name}; correct them."
            )
        records = np.empty(len(chunk["row"]), kind)
        for role, column in chunk.items():
            records[role] = column
        spool.append(records)
    if spool is None:
        raise UsageError(f"{source.name} has no rows of data; give a log that has.")
    spool.finish()
    keys: list[str] = [role for role in ("step", "episode") if role in (spool.dtype.names or ())]
    # Without ids, steps that start again at each terminal row are no order to sort by.
    if keys == ["step"] and {"terminated", "truncated"} & set(spool.dtype.names or ()):
        return spool
    if not keys or _in_order(spool, keys):
        return spool
    columns = [np.concatenate([piece[key].copy() for _, piece in spool.pieces()]) for key in keys]
    return spool.reordered(np.lexsort(columns))


def _in_order(spool: Spool, keys: list[str]) -> bool:
    beginnings = [spool.records[keys[-1]][:1].copy()]
    for _, piece in spool.pieces(overlap=1):
        changes = (
            np.diff(piece["episode"]) != 0 if "episode" in keys else np.zeros(len(piece) - 1, bool)
        )
        if "step" in keys and (np.diff(piece["step"])[~changes] < 0).any():
            return False
        beginnings.append(piece[keys[-1]][1:][changes])
    episodes = np.concatenate(beginnings)
    return len(np.unique(episodes)) == len(episodes)
