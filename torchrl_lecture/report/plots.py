"""Drawing series and landscapes on Matplotlib axes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ..config.study import label_of
from ..intervals import bootstrap_interval
from ..storage.landscape import Landscape
from .series import Series

STYLE: Any = {
    "text.parse_math": False,  # names come from users
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 5),
    "legend.edgecolor": "none",
    "legend.framealpha": 0.85,
    "legend.fontsize": 8,
    "axes.titlesize": 10,
    "font.size": 9,
}
BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
LOG_FROM = 200  # a range of this ratio or more gets a logarithmic axis


@contextmanager
def figure(path: Path, title: str, panels: int = 1) -> Iterator[list[Any]]:
    with matplotlib.rc_context(STYLE):
        page = Figure((6.4 if panels == 1 else 4.6 * panels, 3.9), layout="constrained")
        page.suptitle(title, fontsize=11)
        yield list(page.subplots(1, panels, squeeze=False)[0])
        page.savefig(path, dpi=110)


def draw_curves(axes: Any, series: Sequence[Series], metric: str, log: bool | None = None) -> None:
    """Means with bootstrap bands. A cross marks each divergence, and the rest is dashed."""
    lines, drawn = [], []
    for one in series:
        points, table = one.curve(metric)
        mean, lost_at = np.nanmean(table, axis=0), one.lost_at()
        whole = points <= lost_at.min(initial=np.inf)
        (line,) = axes.plot(
            points[whole], mean[whole], marker="o" if len(points) < 3 else "", linewidth=1.4
        )
        rest = slice(max(whole.sum() - 1, 0), None)
        axes.plot(points[rest], mean[rest], "--", color=line.get_color(), linewidth=1)
        if len(table) > 1:
            axes.fill_between(
                points, *bootstrap_interval(table), color=line.get_color(), alpha=0.2, linewidth=0
            )
        if len(points):
            axes.plot(lost_at, np.interp(lost_at, points, mean), "x", color=line.get_color())
        lines.append(line)
        drawn.extend(mean)
    if _spans_decades(drawn) and metric.startswith("error/") if log is None else log:
        _log_scale(axes, "y")
    axes.set(xlabel=" or ".join(sorted({one.clock for one in series})), ylabel=metric)
    axes.legend(lines, [one.legend for one in series], **(BESIDE if len(series) > 6 else {}))


def draw_sensitivity(
    axes: Any,
    series: Sequence[Series],
    key: str,
    score: str,
    others: Sequence[str],
    most_lines: int = 10,
) -> None:
    """The final score against one setting, with a line for each value of the `others`."""
    lines: dict[str, list[Series]] = {}
    for one in sorted(
        (one for one in series if key in one.settings), key=lambda s: s.settings[key]
    ):
        lines.setdefault(
            label_of({k: one.settings[k] for k in others if k in one.settings}), []
        ).append(one)
    best = sorted(lines, key=lambda label: min(one.rank_by(score) for one in lines[label]))[
        :most_lines
    ]
    handles, names, means = list[Any](), [], []
    for label in (label for label in lines if label in best):
        x = np.array([one.settings[key] for one in lines[label]])
        mean, low, high = np.array([one.final(score) for one in lines[label]]).T
        (line,) = axes.plot(x, mean, "o-", markersize=3, linewidth=1.2)
        axes.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
        lost = x[[bool(one.diverged) for one in lines[label]]]
        height = np.full(len(lost), 0.98 - 0.025 * len(handles))
        axes.plot(lost, height, "x", color=line.get_color(), transform=axes.get_xaxis_transform())
        handles.append(line)
        names.append(label)
        means.extend(mean)
    values = sorted({one.settings[key] for one in series if key in one.settings})
    if values[0] > 0 and values[-1] / values[0] >= 20:
        _log_scale(axes, "x")
    if score.startswith("error/") and _spans_decades(means):
        _log_scale(axes, "y")
    notes = [f"the best {most_lines} of {len(lines)} lines"] * (len(lines) > most_lines)
    notes += ["× some runs diverged, and are not in the mean"] * any(one.diverged for one in series)
    axes.set(xlabel=key, ylabel=f"final {score}", title="; ".join(notes))
    if any(names):
        axes.legend(handles, names, **BESIDE)


def draw_values(axes: Any, landscapes: dict[str, Landscape]) -> None:
    """Learned values along one dimension, over the first landscape's true ones."""
    first, lines = next(iter(landscapes.values())), {}
    marker = "o" if len(first.axes[0]) <= 20 else ""
    if "true value" in first.tables:
        (lines["true"],) = axes.plot(
            first.axes[0], first.tables["true value"], color="0.75", linewidth=4
        )
    for name, landscape in landscapes.items():
        (lines[name],) = axes.plot(
            landscape.axes[0], landscape.tables["value"], marker=marker, markersize=3, linewidth=1.2
        )
    axes.set(xlabel="state", ylabel="value")
    axes.legend(list(lines.values()), list(lines))


def draw_map(axes: Any, landscape: Landscape, name: str, sign: int = 1) -> None:
    """One table of a landscape in colour; actions along one dimension, as dots."""
    table = sign * landscape.tables[name]
    actions = np.unique(table[np.isfinite(table)]) if name == "action" else None
    if len(landscape.axes) == 1:
        axes.plot(landscape.axes[0], table, "o", markersize=3)
        axes.set(xlabel="state", ylabel=name, yticks=actions)
        return
    colours: dict[str, Any] = {}
    if actions is not None and len(actions):
        count = int(np.ptp(actions)) + 1
        shades = matplotlib.colors.ListedColormap([f"C{i}" for i in range(count)])
        colours = {"cmap": shades, "vmin": actions[0] - 0.5, "vmax": actions[-1] + 0.5}
    if landscape.is_map:
        image = axes.imshow(table, **colours)
        axes.set(xlabel="column", ylabel="row", yticks=landscape.axes[0][:: 1 + len(table) // 12])
    else:
        image = axes.pcolormesh(*landscape.axes, table.T, **colours)
        axes.set(xlabel="observation 0", ylabel="observation 1")
    axes.figure.colorbar(image, ticks=actions, shrink=0.8)
    axes.set_title("best action" if name == "action" else name)


def _spans_decades(values: Sequence[float]) -> bool:
    known = [value for value in values if value > 1e-12]
    return bool(known) and max(known) >= LOG_FROM * min(known)


def _log_scale(axes: Any, name: str) -> None:
    axes.set(**{f"{name}scale": "log"})
    axis = getattr(axes, f"{name}axis")
    low, high = axis.get_view_interval()
    if high < 100 * low:
        axis.set_major_locator(matplotlib.ticker.LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(lambda value, _: f"{value:g}")  # the usual labels are formulas
    axis.set_minor_formatter(matplotlib.ticker.NullFormatter())
