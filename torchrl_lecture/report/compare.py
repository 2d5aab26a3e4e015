"""The report on any run folders."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..config.scores import score_among
from ..config.study import label_of
from .page import Page
from .plots import draw_curves, draw_map, draw_sensitivity, draw_values, figure
from .series import Folder, Series, find_folders

MOST_CURVES = 8
MOST_LANDSCAPES = 12
NOT_DRAWN = ("error/value_se", "estimate/")


def write_report(paths: Sequence[Path], out: Path) -> Path:
    folders, failures = find_folders(paths)
    series = [one for folder in folders for one in folder.series]
    for one in series if len(folders) == 1 < len(series) else ():
        one.label = one.label.removeprefix(f"{folders[0].name} ")
    out.mkdir(parents=True, exist_ok=True)
    report = Report(
        out, f"Report on {folders[0].name if len(folders) == 1 else f'{len(folders)} run folders'}"
    )

    report.page.text(f"From {', '.join(map(str, paths))}")

    # Returns and errors cannot be ranked against each other.
    by_score: dict[str, list[Series]] = {}
    for one in series:
        by_score.setdefault(
            score_among([n for run in one.runs for n in run["metrics"]]), []
        ).append(one)
    for score, alike in by_score.items():
        alike.sort(key=lambda one: one.rank_by(score))
        report.results(alike, score)
    for folder in folders:
        report.remarks(folder)
    if failures:
        report.page.text("Jobs that failed", "h2")
        report.page.table(["Job", "Cause"], failures.items())
    report.curves([one for alike in by_score.values() for one in alike])
    for score, alike in by_score.items():
        report.sensitivity(alike, score)
    report.landscapes([folder for folder in folders if folder.landscape])
    report.page.write(out / "report.html")
    return out / "report.html"


class Report:
    def __init__(self, out: Path, title: str) -> None:
        self.out, self.page = out, Page(title)

    @contextmanager
    def figure(self, name: str, title: str, panels: int = 1) -> Iterator[list[Any]]:
        path = self.out / (re.sub(r"[^\w.-]+", "_", name)[:100] + ".png")
        with figure(path, title, panels) as axes:
            yield axes
        self.page.picture(path, title)

    def results(self, series: list[Series], score: str) -> None:
        names = (name for one in series for run in one.runs for name in run["metrics"])
        metrics = [n for n in dict.fromkeys([score, *names]) if not n.startswith("estimate/")]
        self.page.text(f"Final results, by {score}", "h2")
        self.page.text("Means over the runs that did not diverge, with 95% bootstrap intervals.")
        rows = (
            [
                one.label,
                str(len(one.runs)),
                str(len(one.diverged)),
                *(_cell(*one.final(m)) for m in metrics),
            ]
            for one in series
        )
        self.page.table(["Setting", "Runs", "Diverged", *metrics], rows)

    def remarks(self, folder: Folder) -> None:
        status = folder.summary["status"]
        if status != "finished":
            self.page.text(f"{folder.name} is {status}, at step {folder.summary['steps']:,}.")
        if folder.summary.get("notes"):
            self.page.text(f"Estimates of {folder.name}", "h2")
            for note in folder.summary["notes"]:
                self.page.text(note)

    def curves(self, series: list[Series]) -> None:
        self.page.text("Learning curves", "h2")
        self.page.text(
            "Bands are 95% bootstrap intervals over runs. A cross marks a run that diverged; from "
            "there on the line is dashed, as it is the mean of the survivors."
        )
        for metric in dict.fromkeys(name for one in series for name in one.rows if "/" in name):
            having = [
                one for one in series if metric in one.rows and np.isfinite(one.rows[metric]).any()
            ]
            if having and (not metric.startswith(NOT_DRAWN) or metric == "estimate/fitted"):
                title = metric + f", the best {MOST_CURVES} of {len(having)} settings" * (
                    len(having) > MOST_CURVES
                )
                with self.figure(f"curves_{metric}", title) as (axes,):
                    draw_curves(axes, having[:MOST_CURVES], metric)

    def sensitivity(self, series: list[Series], score: str) -> None:
        keys = dict.fromkeys(key for one in series for key in one.settings)
        varied = [key for key in keys if len({one.settings.get(key) for one in series}) > 1]
        for key in varied:
            values = {one.settings[key] for one in series if key in one.settings}
            if len(values) > 1 and all(type(value) in (int, float) for value in values):
                self.page.text(f"Sensitivity to {key}", "h2")
                with self.figure(f"sensitivity_{key}_{score}", f"{score} against {key}") as (axes,):
                    ordered = sorted(
                        series, key=lambda one: [_order(one.settings.get(k)) for k in varied]
                    )
                    draw_sensitivity(axes, ordered, key, score, [k for k in varied if k != key])

    def landscapes(self, folders: list[Folder]) -> None:
        if folders:
            limit = f" of the first {MOST_LANDSCAPES} folders" * (len(folders) > MOST_LANDSCAPES)
            self.page.text(f"Values and policies{limit}", "h2")
        for number, folder in enumerate(folders[:MOST_LANDSCAPES]):
            landscape = folder.landscape
            assert landscape
            names = [name for name in ("value", "true value", "action") if name in landscape.tables]
            on_a_line = len(landscape.axes) == 1
            names = [name for name in names if not (on_a_line and name == "true value")]
            setting = next(r["params"] for r in folder.summary["runs"] if r["run"] == landscape.run)
            title = f"{folder.name}, run {landscape.run} {label_of(setting)}"
            with self.figure(f"values_{number}_{folder.name}", title, len(names)) as panels:
                for axes, name in zip(panels, names, strict=True):
                    if on_a_line and name == "value":
                        draw_values(axes, {"learned": landscape})
                    else:
                        draw_map(axes, landscape, name)


def _order(value: Any) -> tuple[float, str]:
    return (value, "") if type(value) in (int, float) else (0.0, str(value))


def _cell(mean: float, low: float, high: float) -> str:
    return (
        "–" if np.isnan(mean) else f"{mean:.4g}" + f" ({low:.4g} to {high:.4g})" * bool(low <= high)
    )
