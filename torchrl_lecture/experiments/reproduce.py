"""Training an experiment's jobs, and drawing its panels."""

import contextlib
import io
import shlex
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ..config.files import CONF
from ..config.request import Request
from ..errors import UsageError
from ..report.plots import draw_curves, draw_map, draw_sensitivity, draw_values, figure
from ..report.series import Folder
from ..training.session import run_job
from .convergence import draw_table


def reproduce(name: str, out: Path) -> Path:
    """The run folders go in out/NAME, and the figure in out/NAME.png."""
    experiment = yaml.safe_load((CONF / "experiments" / f"{name}.yaml").read_text("utf-8"))
    if (out / name).exists():
        raise UsageError(f"{out / name} exists already; choose another --out.")
    folders = {}
    for number, (label, words) in enumerate(experiment["jobs"].items()):
        typed = shlex.split(f"{experiment.get('shared', '')} {words}")
        request = Request.parse(
            [*typed, "progress=false", f"out={out / name / str(number)}"], lenient=True
        )
        with contextlib.redirect_stdout(io.StringIO()):
            folders[label] = Folder.read(run_job(request).path, label)

    path = out / f"{name}.png"
    if "cells" in experiment:
        draw_table(path, experiment, folders)
        return path
    with figure(path, experiment["title"], len(experiment["panels"])) as panels:
        for axes, panel in zip(panels, experiment["panels"], strict=True):
            _draw(axes, panel, [folders[label] for label in panel.get("jobs", folders)])
            axes.set(**panel.get("axes", {}))
    return path


def _draw(axes: Any, panel: dict[str, Any], folders: list[Folder]) -> None:
    series = [one for folder in folders for one in folder.series]
    landscapes = {folder.name: folder.landscape for folder in folders if folder.landscape}
    match panel["kind"]:
        case "curves":
            draw_curves(axes, series, panel["metric"], panel.get("log", False))
        case "extra_steps":  # how many steps each episode took beyond its first
            for one in series:
                starts = one.rows["episode"] == 0
                one.rows["extra"] = np.where(
                    starts, np.nan, np.diff(one.rows["step"], prepend=0) - 1
                )
            draw_curves(axes, series, "extra", log=False)
        case "sensitivity":
            for one in series:  # the score is the mean over the run, not its last value
                curves = one.curve(panel["metric"])[1][:, 1:]
                for run, curve in zip(one.runs, curves, strict=True):
                    run["metrics"][panel["metric"]] = curve.mean() if len(curve) else np.nan
            draw_sensitivity(axes, series, panel["x"], panel["metric"], [panel["lines"]])
        case "values":
            draw_values(axes, landscapes)
        case "cost":
            draw_map(axes, next(iter(landscapes.values())), "value", sign=-1)
        case "policy":
            draw_map(axes, next(iter(landscapes.values())), "action")
    if "line" in panel:
        axes.axhline(panel["line"], color="0.4", linestyle=":", linewidth=1)
