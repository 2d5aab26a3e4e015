"""A resumed job's configuration: the saved one, then only the keys that were typed."""

import shlex
from pathlib import Path

from ..errors import UsageError
from .check import SCHEDULE, check_config, checked
from .request import Request
from .targets import foreign_code
from .tree import GROUPS, Config, get, has, put

# Anything else would change the model or the data under the saved state.
CHANGEABLE = (
    *(
        "steps",
        "episodes",
        "horizon",
        "device",
        "threads",
        "subprocesses",
        "diverge_at",
        "progress",
        "trust",
    ),
    *("log", "data.path", "eval.every", "eval.max_steps", "checkpoint"),
    *SCHEDULE,
)


def is_changeable(key: str) -> bool:
    return key in CHANGEABLE or key.partition(".")[0] in CHANGEABLE


def resumed_config(saved: Config, request: Request, folder: Path) -> Config:
    typed = {key: value for key, value in request.values.items() if key != "resume"}
    saved["trust"] = checked("trust", typed.get("trust", False))  # never the folder's own word
    if (foreign := foreign_code(saved)) and not saved["trust"]:
        raise UsageError(
            f"This run imports code from outside the package ({', '.join(foreign)}); if you trust "
            f"it, run: torchrl-lecture train {shlex.quote(f'resume={folder}')} trust=true "
            "(trust=True in Python)."
        )

    for key, value in typed.items():
        if key in request.objects and "_object_" in (saved.get(key) or {}):
            continue
        if not has(saved, key):
            raise UsageError(f"This run has no setting {key}; its config.yaml lists those it has.")
        if key == "out" and Path(value).resolve() == folder.resolve():
            continue
        if get(saved, f"{key}.name" if key in GROUPS else key) == value:
            continue
        if key in ("steps", "episodes") and saved[clock := {"steps": "episodes"}.get(key, "steps")]:
            raise UsageError(f"This run is counted in {clock}; extend it with {clock}=N.")
        if not is_changeable(key) or key in saved["grid"]:
            raise UsageError(
                f"{key} cannot change when a run resumes; leave it out, or start a new run."
            )
        put(saved, key, value)
    check_config(saved)
    return saved
