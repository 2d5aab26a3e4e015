"""Training from Python."""

from pathlib import Path
from typing import Any

from .config.request import Request
from .training.session import Result, run_job


def train(*overrides: str, config_dir: str | Path | None = None, **settings: Any) -> Result:
    """Run one job, with the same keys as on the command line.

    These three are the same:

        train("algo=td", "algo.lam=0.9", env="mountain_car")
        train(algo={"name": "td", "lam": 0.9}, env="mountain_car")
        train(algo="td", env="mountain_car", **{"algo.lam": 0.9})

    `env`, `model`, `loss`, `features`, `optimizer`, `policy` and `behaviour` also take objects.
    Those are copied and left as they are; `load(result.path)` gives the trained model.
    """
    request = Request.parse(
        overrides, config_dirs=[Path(config_dir).resolve()] if config_dir else []
    )
    for key, value in settings.items():
        request.set(key.lstrip("+"), value, added=True)
    return run_job(request)
