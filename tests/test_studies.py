"""Grids, groups, sweeps and reports."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import rows, start, weights
from scipy import stats
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import torchrl_lecture as rl
from torchrl_lecture.assembly import sizes
from torchrl_lecture.cli.main import main
from torchrl_lecture.intervals import bootstrap_interval, student
from torchrl_lecture.report.series import Folder

STUDY = (
    "algo=td env=random_walk_5 steps=60 log.every=20 eval.every=20 runs=3 "
    "'grid={algo.lr:[0.05,0.3],algo.lam:[0,0.5]}'"
)


def by_run(result):
    return sorted([float(v or "inf") for v in row.values()] for row in rows(result))


def test_the_closing_table_ranks_settings_and_tensorboard_shows_intervals(train, capsys):
    result = train(STUDY)
    errors = np.reshape([run["metrics"]["error/value"] for run in result.summary["runs"]], (4, 3))
    best = errors[errors.mean(axis=1).argmin()]
    low, high = stats.t.interval(0.95, 2, best.mean(), stats.sem(best))
    first = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("1 "))
    assert f"{best.mean():.4g} ± {(high - low) / 2:.2g}" in first
    assert first.endswith("0 of 3")
    events = EventAccumulator(str(result.path / "settings" / "algo.lr=0.3 algo.lam=0.5")).Reload()
    shown = [events.Scalars(tag)[-1].value for tag in ("interval/error/value/low", "error/value")]
    assert shown == pytest.approx([low, best.mean()], abs=1e-4)
    assert EventAccumulator(str(result.path)).Reload().Tags()["images"] == ["pictures/value"]


def test_intervals_match_scipy():
    freedom = np.arange(1.0, 40)
    np.testing.assert_allclose(student(freedom), stats.t.ppf(0.975, freedom), rtol=2e-3)
    values = np.random.default_rng(0).exponential(size=200)
    known = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert bootstrap_interval(values) == pytest.approx(known, abs=0.015)


def test_a_study_too_large_for_memory_goes_through_in_groups(train, monkeypatch):
    whole = train(f"{STUDY} horizon=60 steps=80")
    monkeypatch.setattr(sizes, "memory_bytes", lambda: 4000)
    train(f"{STUDY} out=run")
    assert len(list(Path("run/groups").iterdir())) == 3
    shutil.rmtree(max(Path("run/groups").iterdir()))  # as if it had been killed before the last
    grouped = train("resume=run steps=80 horizon=60")
    assert grouped.summary["runs"] == whole.summary["runs"]
    assert by_run(grouped) == by_run(whole)
    np.testing.assert_array_equal(weights(grouped, run=7), weights(whole, run=7))


def test_settings_that_change_shapes_run_as_groups(train):
    job = "algo=td env=random_walk_19 features=aggregation steps=50"
    study = train(f"{job} runs=2 'grid={{algo.lr:[0.1,0.2],features.groups:[3,5]}}'")
    assert study.summary["runs"][7]["params"] == {"features.groups": 5, "algo.lr": 0.2}
    alone = train(f"{job} features.groups=5 algo.lr=0.2 first_run=1")
    np.testing.assert_array_equal(weights(study, run=7), weights(alone))


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_a_launcher_gives_the_serial_results_and_records_failures(train, launcher):
    shared = "env=baird steps=20 threads=1 progress=false"
    words = f"-m algo=td,bff {shared} hydra/launcher={launcher} out=all"
    process = start(*words.split(), env={"NUMBA_DISABLE_JIT": "1"})
    said = process.communicate(timeout=120)
    assert (process.returncode, "1 of 2 jobs finished" in said[0]) == (1, True), said
    assert "no meaning" in Path("all/1_bff/error.txt").read_text()
    np.testing.assert_allclose(weights("all/0_td"), weights(train(f"algo=td {shared}")))


def test_a_repeated_sweep_finds_its_own_checkpoints(capsys):
    words = shlex.split("train -m algo=td seed=0,1 env=boyan steps=40 checkpoint.every=20 out=all")
    assert main(words) == 0
    expected = weights("all/1_1")
    max(Path("all/1_1/checkpoints").iterdir()).unlink()
    Path("all/1_1/summary.json").unlink()
    assert main(words) == 0
    assert "resumed at step 20" in capsys.readouterr().out
    np.testing.assert_array_equal(weights("all/1_1"), expected)
    assert main([*words, "gamma=0.5"]) == 1
    assert "other settings" in capsys.readouterr().err


def test_curves_keep_diverged_runs_in_sight(train):
    result = train(
        "algo=td env=w_to_2w steps=400 log.every=100 eval.every=100 'grid={algo.lr:[0.001,0.1]}'"
    )
    steady, lost = Folder.read(result.path, "w").series
    assert (lost.legend, lost.lost_at().tolist()) == ("w algo.lr=0.1 (1 of 1 diverged)", [300])
    assert steady.curve("error/value")[1][0] == pytest.approx(1.0008 ** np.arange(0, 401, 100))


def test_the_report_in_a_browser(train):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    named = Path("<b>x<") / "b> $a_$"  # a folder's name cannot hold a slash, so this spans two
    train(f"{STUDY} 'out={named}'")
    train("algo=td env=baird steps=300 algo.lr=0.5 'out=other/b> $a_$'")
    train("algo=sarsa env=mountain_car steps=50 eval.episodes=0 out=car")
    assert main(["report", str(named), "other", "car", "--out", "report"]) == 0
    alone = shutil.copy("report/report.html", "alone.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(Path(alone).resolve().as_uri())
        widths = page.eval_on_selector_all("img", "images => images.map(i => i.naturalWidth)")
        text, bold = page.inner_text("body"), page.locator("b").count()
    assert len(widths) == len(list(Path("report").glob("*.png"))) >= 8
    assert min(widths) > 400
    assert (bold, "<b>x</b> $a_$" in text, "Sensitivity to algo.lam" in text) == (0, True, True)


@pytest.mark.compiled
def test_reproduce_computes_a_figure_afresh():
    assert main(["reproduce", "maximisation_bias", "--out", "figures"]) == 0
    assert Path("figures/maximisation_bias.png").stat().st_size > 10_000
    runs = json.loads(Path("figures/maximisation_bias/0/summary.json").read_text())["runs"]
    assert np.mean([run["steps"] / 300 - 1 for run in runs]) == pytest.approx(0.377, abs=0.02)
    assert rl.load("figures/maximisation_bias/1").act(0, mask=[1, 1] + [0] * 8) in (0, 1)
