"""Tuned settings, kept as data in conf/presets/<env>.yaml.

A file lists entries. Those whose `when` fits the job are merged in order, and what the user typed
comes last. _all.yaml comes first of all, and `like` names another file whose entries come first.
"""

from collections.abc import Callable
from typing import Any

import yaml

from .defaults import in_rounds, typed_or_varied
from .files import CONF, options
from .targets import PACKAGE
from .tree import Config

SAME_METHOD = {"sarsa": "td", "lspi": "lstd"}
STEP_SIZES = ("algo.lr", "algo.lr_decay", "algo.lr_power", "algo.lr_delay")
TUNED_TO_SAMPLING = (*STEP_SIZES, "algo.batch", "algo.lam", "steps", "episodes")
TUNED_TO_FEATURES = (*STEP_SIZES, "features", "model.init", "algo.ridge")
TUNED_TO_MODEL = (*TUNED_TO_FEATURES, "model", "optimizer", "algo.normalise")
# Typing the key drops these from the preset too.
REPLACES = {
    "steps": ("episodes",),
    "episodes": ("steps",),
    "algo.lr": STEP_SIZES,
    "algo.epsilon": ("algo.epsilon_decay", "algo.epsilon_span"),
    "algo.n": ("algo.lam",),
}


def preset_for(
    config: Config,
    algo: str,
    job: str,
    image: bool,
    typed: dict[str, Any],
    usual_features: Callable[[str], str],
) -> dict[str, Any]:
    facts = {"algo": SAME_METHOD.get(algo, algo), "learner": config["algo"]["learner"], "job": job}
    facts |= {"expected": config["algo"].get("expected", False), "image": image}
    preset: dict[str, Any] = {}
    for entry in [*_read("_all")["presets"], *_entries(config["env"])]:
        if facts["expected"] and "expected" not in entry.get("when", {}):
            _drop(entry["set"], TUNED_TO_SAMPLING)
        facts["model"] = typed.get("model", preset.get("model", "linear"))
        features = (
            preset.get("features") if facts["model"] == preset.get("model", "linear") else None
        )
        facts["features"] = typed.get("features", features or usual_features(facts["model"]))
        when = entry.get("when", {})
        if all(facts[key] in _listed(wanted) for key, wanted in when.items()):
            tuned_to = {group: facts[group] for group in ("model", "features") if group in when}
            _drop_what_differs(preset, tuned_to | entry["set"], usual_features)
            preset.update(tuned_to | entry["set"])

    _drop_what_differs(preset, typed, usual_features)
    for key in typed_or_varied(typed):
        _drop(preset, REPLACES.get(key, ()))
        if key in ("algo.n", "algo.lam") and not in_rounds(config["algo"]):
            _drop(preset, ("algo.batch",))
    return preset


def describe_presets(name: str) -> str:
    """The methods that an environment has tuned settings for."""
    conditions = [entry.get("when", {}) for entry in _entries({"name": name})]
    kinds = {"online": "step-by-step value methods", "least_squares": "lstd"}
    named = [n for when in conditions for n in _listed(when.get("algo") or when.get("learner", []))]
    return ", ".join(dict.fromkeys(kinds.get(n, n) for n in named)) or "the problem's own settings"


def gymnasium_twin(name: str) -> str | None:
    """The id of the Gymnasium environment that a built-in one matches."""
    return _read(name).get("id") if name in options("presets") else None


def _entries(env: Config) -> list[dict[str, Any]]:
    name = env["name"]
    if env.get("wrappers"):  # they may change the spaces that the settings were tuned to
        return []
    pattern = "*.yaml" if name == "gym" else f"{name}.yaml"
    for path in sorted((CONF / "presets").glob(pattern)):
        file = _read(path.stem)
        if path.stem == name or env.get("id") in (
            file.get("id", path),
            f"{PACKAGE}/{path.stem}-v0",
        ):
            return [*(_read(file["like"])["presets"] if "like" in file else ()), *file["presets"]]
    return []


def _read(name: str) -> dict[str, Any]:
    return {"presets": []} | yaml.safe_load((CONF / "presets" / f"{name}.yaml").read_text("utf-8"))


def _drop_what_differs(
    preset: dict[str, Any], choices: dict[str, Any], usual_features: Callable[[str], str]
) -> None:
    model = preset.get("model", "linear")
    if choices.get("model", model) != model:
        _drop(preset, TUNED_TO_MODEL)
        # What suits one network suits another, but a linear model is a thousand times as fast.
        if "linear" in (model, choices["model"]):
            _drop(preset, ("algo.batch", "steps", "episodes"))
    if "features" in choices and choices["features"] != preset.get(
        "features", usual_features(model)
    ):
        _drop(preset, TUNED_TO_FEATURES)
    if choices.get("optimizer", preset.get("optimizer")) != preset.get("optimizer"):
        _drop(preset, ("optimizer", *STEP_SIZES))


def _drop(preset: dict[str, Any], keys: tuple[str, ...]) -> None:
    for key in list(preset):
        if key in keys or key.partition(".")[0] in keys:
            del preset[key]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
