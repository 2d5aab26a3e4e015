"""What the user asked for, whether on the command line or in Python."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from ..errors import UsageError
from .tree import GROUPS, OPAQUE


@dataclass
class Request:
    values: dict[str, Any] = field(default_factory=dict)  # by dotted key; a group's is its name
    added: set[str] = field(default_factory=set)  # keys that need not exist yet
    objects: dict[str, Any] = field(default_factory=dict)  # Python objects, by group
    config_dirs: Sequence[Path] = ()
    lenient: bool = False  # in a sweep, a key that a method lacks is skipped

    @classmethod
    def parse(cls, words: Iterable[str], **fields: Any) -> Request:
        request = cls(**fields)
        for word in words:
            key, added, options = _parse_word(word)
            if len(options) > 1:
                raise UsageError(f"{word} lists several values; add -m to run a job for each.")
            request.set(key, options[0], added)
        return request

    def set(self, key: str, value: Any, added: bool = False) -> None:
        if isinstance(value, Mapping) and key not in OPAQUE and "." not in key:
            for name, item in value.items():
                self.set(key if name == "name" and key in GROUPS else f"{key}.{name}", item, added)
        elif key in GROUPS and not isinstance(value, str | None):
            self.objects[key], self.values[key] = value, "custom"
        else:
            self.values[key] = "none" if key in GROUPS and value is None else _plain(key, value)
            if added:
                self.added.add(key)


def sweep(words: Iterable[str], **fields: Any) -> Iterator[tuple[dict[str, Any], Request]]:
    """One request for each combination of listed values, with the values that set it apart."""
    parsed = [_parse_word(word) for word in words]
    for combination in itertools.product(*(options for _, _, options in parsed)):
        request, swept = Request(lenient=True, **fields), {}
        for (key, added, options), value in zip(parsed, combination, strict=True):
            request.set(key, value, added)
            if len(options) > 1:
                swept[key] = value
        yield swept, request


def is_path(key: str) -> bool:
    return key in ("out", "resume") or key.endswith(".path")


def _parse_word(word: str) -> tuple[str, bool, list[Any]]:
    name, equals, text = word.partition("=")
    key, added = name.lstrip("+"), name.startswith("+")
    if not (equals and key):
        raise UsageError(f"Cannot read '{word}'; settings are written as key=value.")
    if is_path(key):  # taken as typed: Hydra's grammar would trip on spaces, commas and brackets
        quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
        return key, added, [text[1:-1] if quoted else text]
    try:
        override = OverridesParser.create().parse_override(f"{key}={text}")
        if override.is_sweep_override():
            return key, added, list(override.sweep_iterator(_element))
        return key, added, [override.value()]
    except HydraException as error:
        raise UsageError(
            f"Cannot read '{word}'; put a value with special characters in quotes, as in "
            f"\"{key}='…'\", and close every bracket."
        ) from error


def _element(value: Any) -> Any:
    return getattr(value, "text", value)


def _plain(key: str, value: Any) -> Any:
    """The value as YAML can hold it."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {name: _plain(key, item) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(key, item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    if not isinstance(value, str | int | float | None):
        raise UsageError(f"{key} cannot be a {type(value).__name__}; use numbers, text or lists.")
    return value
