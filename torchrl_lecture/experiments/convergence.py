"""The convergence table: what theory promises for each kind of method, beside what a run did."""

import textwrap
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ..agent import load
from ..report.plots import STYLE
from ..report.series import Folder
from ..storage.checkpoints import saved_steps
from ..storage.folder import RunFolder

MODELS = ("Table", "Linear", "Nonlinear")
COLOURS = {
    "converges": "#dff0d8",
    "bounded": "#fcf3cf",
    "local": "#fcf3cf",
    "no guarantee": "#f8dcdc",
}


def observed(folder: Folder, show: str) -> str:
    """What the job's first run did, in words."""
    series = folder.series[0]
    run = series.runs[0]
    if run["status"] == "diverged":
        return f"diverged at step {run['steps']:,}"
    if show == "flips":
        steps = list(saved_steps(RunFolder(folder.path).checkpoints))
        later = steps[len(steps) // 2 :]
        actions = [load(folder.path, checkpoint=step).act(0) for step in later]
        flips = np.count_nonzero(np.diff(actions))
        return f"the greedy action flipped at {flips} of the last {len(actions) - 1} checkpoints"
    if show == "value":
        assert folder.landscape
        return f"largest |value| {np.nanmax(abs(folder.landscape.tables['value'])):.3g}"
    values = series.curve(show)[1][0]
    return (
        f"{show} {values[0]:.3g} → {values[-1]:.3g}"
        if show.startswith("error/")
        else f"{show} {values[-1]:.4g}"
    )


def draw_table(path: Path, experiment: dict[str, Any], folders: dict[str, Folder]) -> None:
    """Also writes the same words as Markdown, beside the picture."""
    lines = [f"| Method | {' | '.join(MODELS)} |", "|---|---|---|---|"]
    with matplotlib.rc_context(STYLE):
        page = Figure((13, 11), layout="constrained")
        page.suptitle(experiment["title"], fontsize=12)
        grid = page.subplots(len(experiment["cells"]), len(MODELS))
        for row, (method, cells) in zip(grid, experiment["cells"].items(), strict=True):
            row[0].set_ylabel(method.replace(", ", "\n"), rotation=0, ha="right", va="center")
            words = []
            for axes, (verdict, detail, *shown) in zip(row, cells, strict=True):
                theory = f"{verdict.capitalize()}: {detail}"
                ran = [f"{job}: {observed(folders[job], show)}" for job, show in shown]
                axes.set(xticks=[], yticks=[], facecolor=COLOURS[verdict])
                axes.spines[:].set_visible(False)
                axes.text(0.02, 0.92, textwrap.fill(theory, 46), va="top", weight="bold", size=8.5)
                axes.text(0.02, 0.06, "\n".join(textwrap.fill(r, 56) for r in ran), size=8.5)
                words.append(f"**{theory}.** {'; '.join(ran)}".replace("|", "\\|"))
            lines.append(f"| {method} | {' | '.join(words)} |")
        for axes, model in zip(grid[0], MODELS, strict=True):
            axes.set_title(model)
        page.savefig(path, dpi=100)
    path.with_suffix(".md").write_text("\n".join(lines) + "\n", "utf-8")
