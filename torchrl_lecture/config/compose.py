"""A new job's configuration, in two passes.

The first finds the algorithm and the environment. The environment's spaces and presets then pick
the other groups, and the second pass adds those, the preset's values and last the user's.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..errors import UsageError, suggest
from .check import check_config, checked
from .defaults import defaults_for_a_log, is_all_angles, usual_features, usual_optimizer
from .files import CONF, options
from .groups import compose_groups, lineage, resolve_references
from .objects import remember
from .presets import preset_for
from .request import Request
from .tree import GROUPS, Config, flatten, has, put

if TYPE_CHECKING:
    from ..envs import Problem

LATER_GROUPS = ("loss", "model", "features", "optimizer")


def compose(request: Request, notify: Callable[[str], None]) -> tuple[Config, Problem]:
    for folder in request.config_dirs:
        if not folder.is_dir():
            raise UsageError(
                f"The config folder {folder} does not exist; check the path after -cd."
            )
    choices = {
        k: v for k, v in request.values.items() if k in GROUPS or options(k, request.config_dirs)
    }
    values = {key: value for key, value in request.values.items() if key not in choices}

    config = compose_groups(choices, request.config_dirs)
    from_files = _set_by_users_files(config, request)
    if config["data"]:
        _check_for_a_log(config, request.values | from_files)
    early = {k: v for k, v in values.items() if k.partition(".")[0] not in LATER_GROUPS}
    _apply(config, early, request, lambda message: None)
    _mark_objects(config, request)
    check_config(config, grid=False)

    from .problem import build_problem, job_kind  # after the quick refusals: this imports Numba

    problem = build_problem(config, request.objects)
    algo = config["algo"]
    chosen = {group: config[group]["name"] for group in LATER_GROUPS if config[group]}
    angles = bool(config["data"]) and is_all_angles(problem)
    features_for = partial(usual_features, problem.spaces, angles, algo["learner"])
    preset = preset_for(
        config,
        lineage(algo["name"], request.config_dirs)[0] or algo["name"],
        job_kind(config, problem),
        bool(problem.spaces.image),
        from_files | chosen | values,
        features_for,
    )
    if "algo.loss" in from_files or ("loss" in chosen and algo["name"] not in options("algo")):
        preset.pop("algo.lam", None)  # the user's loss may have no λ

    later = {"loss": algo["loss"], "model": "linear"} | _only(preset, LATER_GROUPS) | chosen
    is_module = hasattr(request.objects.get("features"), "forward")
    later.setdefault("features", "identity" if is_module else features_for(later["model"]))
    later.setdefault("optimizer", usual_optimizer(config, later["model"]))
    read = {group: config[group] for group in ("data", "env") if config["data"]}
    config = compose_groups(later | choices, request.config_dirs) | read
    if read:
        preset |= defaults_for_a_log(config, problem, values | from_files)
    for key, value in preset.items():
        if key not in GROUPS and key not in from_files and has(config, key):
            put(config, key, value)
    _apply(config, {k: v for k, v in values.items() if k != "data.path"}, request, notify)
    _mark_objects(config, request)
    resolve_references(config)
    config["asked"] = {key: value for key, value in request.values.items() if key != "out"}
    check_config(config)
    return config, problem


def _check_for_a_log(config: Config, typed: dict[str, Any]) -> None:
    for key in typed:
        if key.partition(".")[0] in ("env", "behaviour", "episodes"):
            raise UsageError(f"A log takes the place of {key}; leave {key}= out.")
    if "gamma" not in typed and "gamma" not in str(typed.get("grid")):
        raise UsageError("A log does not say how much later rewards count; add gamma=0.99, say.")
    config["env"] = {"name": "log"}


def _apply(
    config: Config, values: dict[str, Any], request: Request, notify: Callable[[str], None]
) -> None:
    for key, value in values.items():
        group, _, rest = key.partition(".")
        extensible = group in GROUPS and group != "algo" and config[group] is not None
        if (
            has(config, key)
            or key.startswith("env.kwargs.")
            or (extensible and key in request.added)
        ):
            if isinstance(config.get(key), dict) and key != "grid":
                raise UsageError(f"{key} is a section; set one of its keys, such as {key}.every.")
            put(
                config,
                key,
                value if "${" in str(value) or group in LATER_GROUPS else checked(key, value),
            )
        elif request.lenient and group in GROUPS and _known_elsewhere(group, rest, request):
            notify(
                f"Skipping {key}, which {group}={(config[group] or {}).get('name')} does not have."
            )
        else:
            raise UsageError(_unknown_key(config, key))
    if request.lenient and isinstance(config["grid"], dict):
        lacking = [
            key for key in config["grid"] if key.startswith("algo.") and not has(config, key)
        ]
        config["grid"] = {key: v for key, v in config["grid"].items() if key not in lacking}
        for key in lacking:
            notify(
                f"Skipping {key} in the grid, which algo={config['algo']['name']} does not have."
            )


def _unknown_key(config: Config, key: str) -> str:
    group = key.partition(".")[0]
    section = config.get(group)
    if group in GROUPS and section is None:
        return f"{key} has no {group} to belong to; choose one first, with {group}=…."
    if group not in GROUPS or section is None:
        keys = [name for name in flatten(config) if name.partition(".")[0] not in GROUPS]
        hint = suggest(key, [*keys, *GROUPS, "resume"])
        if has(config, f"algo.{key}"):
            hint = f"did you mean algo.{key}?"
        return f"Unknown setting {key}; {hint}"
    if section["name"] == "custom":
        return f"{key} is a setting of your own; write it as +{key}=…."
    keys = [name for name in section if name not in ("name", "_target_")]
    hint = suggest(key.partition(".")[2], keys) if keys else "it has none."
    return (
        f"{group}={section['name']} has no setting {key}; {hint.replace('mean ', f'mean {group}.')}"
    )


def _known_elsewhere(group: str, key: str, request: Request) -> bool:
    """A key that no option of the group has is a misspelling, also in a sweep."""
    files = [
        path for folder in (CONF, *request.config_dirs) for path in (folder / group).glob("*.yaml")
    ]
    return any(
        line.startswith(f"{key}:")
        for path in files
        for line in path.read_text("utf-8").splitlines()
    )


def _set_by_users_files(config: Config, request: Request) -> dict[str, Any]:
    """Values that the user's own YAML files changed. Presets leave them alone."""
    if not request.config_dirs:
        return {}
    built_in = {
        g: config[g]["name"] for g in GROUPS if config[g] and config[g]["name"] in options(g)
    }
    base, written = lineage(config["algo"]["name"], request.config_dirs)
    built_in |= {"algo": base} if base else {}
    plain = flatten(compose_groups(built_in))
    return {
        key: value
        for key, value in flatten(config).items()
        if key not in plain
        or plain[key] != value
        or key in written
        or key.partition(".")[0] in set(GROUPS) - set(built_in)
        if key not in GROUPS
    }


def _mark_objects(config: Config, request: Request) -> None:
    for group, given in request.objects.items():
        config[group] |= remember(given)


def _only(values: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in keys}
