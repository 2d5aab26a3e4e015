"""The range of each setting."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ..errors import UsageError, suggest
from .tree import Config, flatten, has, put

MOST_RUNS = 1_000_000


class Kind(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: value


def _number(description: str, test: Callable[[float], bool], convert: Any = float) -> Kind:
    def accepts(value: Any) -> bool:
        return type(value) in (int, float) and not math.isnan(value) and test(value)

    return Kind(description, accepts, convert)


def _whole(least: int) -> Kind:
    return _number(
        f"a whole number from {least} up", lambda v: least <= v < 2**62 and v % 1 == 0, int
    )


def _one_of(*names: str) -> Kind:
    return Kind(f"one of {', '.join(names)}", lambda value: value in names)


def _or_null(kind: Kind) -> Kind:
    return Kind(
        kind.description,
        lambda value: value is None or kind.accepts(value),
        lambda value: None if value is None else kind.convert(value),
    )


SHARE = _number("a number from 0 to 1", lambda value: 0 <= value <= 1)
POSITIVE = _number("a number above 0", lambda value: value > 0)
NOT_NEGATIVE = _number("a finite number from 0 up", lambda value: 0 <= value < math.inf)
FLAG = Kind("true or false", lambda value: isinstance(value, bool))
TEXT = Kind("some text", lambda value: isinstance(value, str) and value != "")
WIDTHS = Kind(
    "a list of layer widths, such as [64,64]",
    lambda value: isinstance(value, list) and all(type(w) is int and w > 0 for w in value),
)
BOUNDS = Kind(
    "a list of finite numbers",
    lambda value: (
        isinstance(value, list) and all(type(v) in (int, float) and math.isfinite(v) for v in value)
    ),
)

_KEYS: list[tuple[Kind, str]] = [
    (SHARE, "gamma algo.lam algo.epsilon algo.epsilon_decay policy.epsilon behaviour.epsilon"),
    (_or_null(SHARE), "algo.lr_decay"),
    (_or_null(NOT_NEGATIVE), "algo.lr"),
    (NOT_NEGATIVE, "algo.ridge algo.dual_lr_ratio algo.kappa algo.lr_power"),
    (POSITIVE, "diverge_at checkpoint.seconds algo.lr_delay algo.epsilon_span features.width"),
    (_whole(0), "seed first_run eval.episodes features.order features.degree features.levels"),
    (_whole(0), "policy.run behaviour.run"),
    (_whole(1), "runs checkpoint.keep eval.max_steps algo.n algo.round algo.solves"),
    (_whole(1), "algo.memory features.tilings features.tiles features.groups features.centres"),
    (_or_null(_whole(0)), "env.time_limit eval.time_limit"),
    (
        _or_null(_whole(1)),
        "group_size steps episodes horizon threads log.every eval.every checkpoint.every",
    ),
    (FLAG, "trust progress eval.sample algo.expected algo.discounted env.use_table state_action"),
    (FLAG, "algo.labelled features.damped features.periodic"),
    (FLAG, "algo.baseline algo.dueling algo.squash algo.normalise algo.normalise_reward"),
    (FLAG, "algo.normalise_advantage data.intervals"),
    (_or_null(FLAG), "subprocesses data.discrete"),
    (SHARE, "algo.tau"),
    (NOT_NEGATIVE, "algo.clip algo.entropy algo.value_weight algo.kl algo.damping algo.critic_lr"),
    (_or_null(POSITIVE), "algo.max_grad_norm"),
    (_or_null(_whole(1)), "algo.batch"),
    (_whole(0), "algo.replay algo.warmup algo.target_every"),
    (_whole(1), "algo.copies algo.epochs algo.updates algo.iterations"),
    (_one_of("model", "linear"), "algo.dual"),
    (_or_null(TEXT), "out"),
    (TEXT, "data.path env.id policy.path behaviour.path"),
    (WIDTHS, "model.hidden"),
    (_or_null(BOUNDS), "features.low features.high"),
    (_one_of("auto", "cpu", "cuda"), "device"),
    (_one_of("auto", "compiled", "torch"), "engine"),
    (_one_of("forward", "backward"), "algo.view"),
    (_one_of("auto", "v", "q"), "algo.values"),
    (_one_of("sampled", "expected", "max", "double"), "algo.target"),
    (_one_of("online", "least_squares", "episodes", "on_policy", "off_policy"), "algo.learner"),
    (_one_of("branch", "borrow"), "algo.second_sample"),
]
KINDS = {key: kind for kind, keys in _KEYS for key in keys.split()}
SCHEDULE = [
    *("algo.lr", "algo.lr_decay", "algo.lr_power", "algo.lr_delay"),
    *("algo.epsilon", "algo.epsilon_decay", "algo.epsilon_span"),
]
PER_RUN = [*SCHEDULE, "algo.lam", "algo.dual_lr_ratio", "algo.kappa", "algo.ridge"]
PER_RUN += ["algo.clip", "algo.entropy", "algo.value_weight"]


NEVER_VARIED = ("seed", "runs", "first_run", "steps", "episodes", "group_size", "threads")


def is_per_run(key: str) -> bool:
    """Whether runs that differ in this setting can train side by side."""
    return key in PER_RUN or key.startswith("loss.")


def checked(key: str, value: Any) -> Any:
    kind = KINDS.get(key)
    if kind is None:
        return value
    if not kind.accepts(value):
        found = "is missing" if value is None else f"cannot be {value!r}"
        raise UsageError(f"{key} {found}; set it to {kind.description}.")
    return kind.convert(value)


def check_config(config: Config, grid: bool = True) -> None:
    """Refuse values out of range, and turn the likes of steps=1e6 into whole numbers."""
    for key, value in flatten(config).items():
        group = key.partition(".")[0]
        users_own = group in ("model", "features", "policy", "behaviour") and not str(
            (config[group] or {}).get("_target_", "torchrl_lecture.")
        ).startswith("torchrl_lecture.")
        if key in KINDS and not users_own:
            put(config, key, checked(key, value))
    if config["steps"] and config["episodes"]:
        raise UsageError("Both steps and episodes are set; give only one of them.")
    if config["algo"].get("batch", 1) is None and config["algo"]["learner"] != "on_policy":
        raise UsageError("algo.batch is missing; set it to a whole number from 1 up.")
    if grid:
        _check_grid(config)


def _check_grid(config: Config) -> None:
    if not isinstance(config["grid"], dict):
        raise UsageError("grid must map keys to lists, as in 'grid={algo.lr:[0.05,0.1]}'.")
    grid = config["grid"] = flatten(config["grid"])
    for key, values in grid.items():
        if not (key.startswith("loss.") or has(config, key)) or key in NEVER_VARIED:
            hint = suggest(key, [name for name in flatten(config) if name.startswith("algo.")])
            if key in NEVER_VARIED:
                hint = "use runs= for seeds, and -m for the rest."
            raise UsageError(f"grid cannot vary {key}; {hint}")
        if not (
            isinstance(values, list) and values and all(type(v) in (int, float) for v in values)
        ):
            raise UsageError(f"grid needs a list of numbers for {key}, as in [0.05,0.1].")
        grid[key] = [checked(key, value) for value in values]
    # Settings that need groups of their own come first, so that each group's runs are adjacent.
    config["grid"] = dict(sorted(grid.items(), key=lambda item: is_per_run(item[0])))
    total = config["runs"] * math.prod(len(values) for values in grid.values())
    if total > MOST_RUNS:
        raise UsageError(f"This would be {total:,} runs; the limit for one job is {MOST_RUNS:,}.")
