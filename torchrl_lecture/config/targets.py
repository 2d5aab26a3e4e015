"""Making the object that a section's `_target_` names, and deciding whether that needs trust."""

import inspect
import os
import pkgutil
import sys
from collections.abc import Callable, Iterator
from typing import Any

from ..errors import LectureError, UsageError, one_line, suggest
from .tree import GROUPS, Config

PACKAGE = __name__.partition(".")[0]
NOT_ARGUMENTS = ("name", "_target_", "_object_")
# Where each group's built-in targets live: the public names of one module.
HOMES = {
    "env": f"{PACKAGE}.envs",
    "loss": f"{PACKAGE}.losses",
    "model": f"{PACKAGE}.models",
    "features": f"{PACKAGE}.features",
    "optimizer": "torch.optim",
}


def make_cwd_importable() -> None:
    if os.getcwd() not in sys.path and "" not in sys.path:
        sys.path.append(os.getcwd())


def locate(group: str, section: Config) -> Any:
    target = section.get("_target_")
    if not isinstance(target, str):
        raise UsageError(
            f"{group}={section.get('name')} names no code; add {group}._target_=module.Name."
        )
    make_cwd_importable()
    try:
        return pkgutil.resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(
            f"Cannot import {group}._target_={target} ({one_line(error)}); write it as "
            "module.Name, "
            "with the module installed or in the working directory."
        ) from error


def arguments(group: str, section: Config) -> dict[str, Any]:
    def made(key: str, value: Any) -> Any:
        nested = isinstance(value, dict) and "_target_" in value
        return call(key, locate(key, value), arguments(key, value)) if nested else value

    return {k: made(f"{group}.{k}", v) for k, v in section.items() if k not in NOT_ARGUMENTS}


def call(group: str, target: Any, settings: dict[str, Any], **offered: Callable[[], Any]) -> Any:
    """target(**settings), and also each of `offered` that it asks for by name."""
    parameters = inspect.signature(target).parameters
    settings = settings | {k: get() for k, get in offered.items() if k in parameters}
    if not any(p.kind == p.VAR_KEYWORD for p in parameters.values()):
        for name in settings.keys() - parameters.keys():
            hint = suggest(name, parameters) if parameters else "it takes none."
            raise UsageError(f"Unknown setting {group}.{name}; {hint}")
    try:
        return target(**settings)
    except LectureError:
        raise
    except (TypeError, ValueError) as error:
        raise UsageError(
            f"Cannot make the {group} ({one_line(error)}); check the {group}.* settings."
        ) from error


def foreign_code(config: Config, groups: tuple[str, ...] = GROUPS) -> list[str]:
    """The code outside this package that building these groups would import or call."""
    found: list[str] = []
    for group in groups:
        section = dict(config.get(group) or {})
        home, _, name = str(section.get("_target_")).rpartition(".")
        if "_object_" in section or (home == HOMES.get(group) and _is_public(home, name)):
            section.pop("_target_", None)
        found += _named_code(section)
    return found


def _named_code(section: Any) -> Iterator[str]:
    for key, value in section.items() if isinstance(section, dict) else ():
        if key == "_target_" or (key == "id" and ":" in str(value)):
            yield str(value)
        elif key == "wrappers":
            yield from (str(w.get("_target_") if isinstance(w, dict) else w) for w in value or ())
        else:
            yield from _named_code(value)


def require_trust(config: Config, groups: tuple[str, ...], trust: bool) -> None:
    if (foreign := foreign_code(config, groups)) and not trust:
        raise UsageError(
            f"This run imports code from outside the package ({', '.join(foreign)}); if you trust "
            "it, add trust=True in Python, trust=true to train, or --trust to other commands."
        )


def _is_public(module: str, name: str) -> bool:
    home = pkgutil.resolve_name(module)
    return name in home.__all__ and callable(getattr(home, name))
