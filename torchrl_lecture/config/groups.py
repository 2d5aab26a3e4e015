"""The YAML files of conf/ and of the user's own folders, composed by Hydra."""

import copy
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ..errors import UsageError, one_line, suggest
from .files import CONF, options
from .request import is_path
from .tree import GROUPS, Config, flatten, put


def loader_for(config_dirs: Sequence[Path]) -> ConfigLoaderImpl:
    # Hydra's own compose() needs global state, which the calling program may be using.
    search_path = create_config_search_path(f"file://{CONF}")
    for folder in config_dirs:
        search_path.append("user", f"file://{folder}", SearchPathQuery(provider="main"))
    return ConfigLoaderImpl(search_path)


def compose_groups(choices: Mapping[str, Any], config_dirs: Sequence[Path] = ()) -> Config:
    """The files of these choices, merged. Each group gets its choice as `name`."""
    for group, name in choices.items():
        if name not in options(group, config_dirs):
            known = options(group, config_dirs)
            raise UsageError(f"Unknown {group}={name}; {suggest(str(name), known)}")
    files = [file for folder in (CONF, *config_dirs) for file in folder.rglob("*.yaml")]
    edits = tuple((str(file), file.stat().st_mtime_ns) for file in files)
    return copy.deepcopy(_composed(tuple(choices.items()), tuple(config_dirs), edits))


@lru_cache(maxsize=256)
def _composed(choices: tuple[Any, ...], config_dirs: tuple[Path, ...], edits: Any) -> Config:
    """Remembered until a file is edited, as Hydra takes longer than many jobs do."""
    overrides = [f"{'' if group in GROUPS else '+'}{group}='{name}'" for group, name in choices]
    try:
        composed = loader_for(config_dirs).load_configuration("config", overrides, RunMode.RUN)
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        raise UsageError(
            f"A config file cannot be used ({one_line(error)}); correct it."
        ) from error

    config: Any = OmegaConf.to_container(composed)
    chosen = config.pop("hydra")["runtime"]["choices"]
    for group in GROUPS:
        config[group] = {**config.get(group, {}), "name": chosen[group]} if chosen[group] else None
    return dict(config)


def lineage(name: str, config_dirs: Sequence[Path]) -> tuple[str | None, set[str]]:
    """The built-in algorithm that a user's file builds on, and the keys that their files set."""
    files = [file for folder in config_dirs if (file := folder / "algo" / f"{name}.yaml").is_file()]
    if not files or name in options("algo"):
        return name if name in options("algo") else None, set()
    settings = yaml.safe_load(files[0].read_text("utf-8")) or {}
    base, keys = None, {f"algo.{key}" for key in settings}
    for parent in settings.get("defaults", ()):
        found, more = lineage(str(parent), config_dirs)
        base, keys = found or base, keys | more
    return base, keys


def resolve_references(config: Config) -> None:
    """Replace each ${key} in place. Paths stay as they were typed."""
    references = [
        key
        for key, value in flatten(config).items()
        if isinstance(value, str) and "${" in value and not is_path(key)
    ]
    for key in references:
        try:
            put(config, key, OmegaConf.select(OmegaConf.create(config), key))
        except OmegaConfBaseException as error:
            raise UsageError(f"{key} refers to nothing ({one_line(error)}); correct it.") from error
