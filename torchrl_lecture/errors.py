"""The errors that a user is meant to read: one sentence each, shown without a traceback."""

import difflib
from collections.abc import Iterable


class LectureError(Exception):
    """Base of every error whose message is complete without a traceback."""


class UsageError(LectureError, ValueError):
    """The job cannot run as it was asked for. Nothing has been written."""


class TooManyRuns(UsageError):
    """They do not fit in memory together, but `fitting` of them would."""

    def __init__(self, fitting: int, needed: float) -> None:
        super().__init__(f"Only {fitting:,} of these runs fit in memory at once; set group_size.")
        self.fitting, self.needed = fitting, needed  # runs, and bytes for all


class TrainingError(LectureError, RuntimeError):
    """The job had to stop. Its last good checkpoint is kept."""


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """The end of a sentence about a name that is not among `choices`."""
    names = sorted(choices)
    close = difflib.get_close_matches(wrong.lower(), names, n=1, cutoff=0.7)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(names)}."


def one_line(error: BaseException) -> str:
    """Someone else's exception, short enough to quote inside a sentence."""
    lines = str(error).strip().splitlines() or [""]
    return f"{type(error).__name__}: {lines[0].rstrip('.')}"
