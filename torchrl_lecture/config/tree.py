"""A configuration is nested dictionaries, addressed by dotted keys."""

from typing import Any

Config = dict[str, Any]
GROUPS = ("algo", "env", "loss", "model", "features", "optimizer", "policy", "behaviour", "data")
OPAQUE = ("grid", "env.kwargs", "asked")  # dictionaries whose keys belong to the user
ABSENT = object()


def get(config: Config, key: str, default: Any = None) -> Any:
    node: Any = config
    for part in key.split("."):
        if not isinstance(node, dict) or part not in node:
            return default
        node = node[part]
    return node


def has(config: Config, key: str) -> bool:
    return get(config, key, ABSENT) is not ABSENT


def put(config: Config, key: str, value: Any) -> None:
    *parents, last = key.split(".")
    for part in parents:
        if not isinstance(config.get(part), dict):
            config[part] = {}
        config = config[part]
    config[last] = value


def flatten(config: Config, prefix: str = "") -> dict[str, Any]:
    flat = {}
    for name, value in config.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict) and value and key not in OPAQUE:
            flat.update(flatten(value, f"{key}."))
        else:
            flat[key] = value
    return flat
