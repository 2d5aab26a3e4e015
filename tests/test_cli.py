import json
import shlex
from pathlib import Path

import pytest
import torch
import yaml
from helpers import rows

import torchrl_lecture as rl
from torchrl_lecture.cli.main import main


def settings(capsys, words):
    assert main(["train", "--cfg", "job", *shlex.split(words)]) == 0
    return yaml.safe_load(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("words", "cause", "fix"),
    [
        ("algo=lsdt", "algo=lsdt", "did you mean lstd"),
        ("env=nowhere", "env=nowhere", "choose from"),
        ("algo=td algo.lamm=0.5", "algo.lamm", "did you mean algo.lam"),
        ("sead=1", "sead", "did you mean seed"),
        ("gamma=1.5", "gamma cannot be 1.5", "from 0 to 1"),
        ("steps=-3", "steps cannot be -3", "whole number"),
        ("algo=td,lstd", "several values", "-m"),
        ("env=gym env.id=Nothing-v0", "Nothing-v0", "check the id"),
        ("algo=td features=tabular", "needs discrete observations", "features=tiles"),
        ("algo=lstd model=mlp", "needs model=linear", "algo=td"),
        ("algo=td model=mlp engine=compiled", "engine=compiled needs", "engine=torch"),
        ("algo=msbe env=blackjack", "cannot branch", "algo=primal_dual or algo=bff"),
        ("algo=bff env=baird", "no meaning", "algo=primal_dual"),
        ("algo=regression", "true values", "algo=mc"),
        ("algo=td algo.expected=true", "table", "env=baird"),
        ("algo=lstd features=tiles features.tiles=20", "GiB", "fewer features"),
        ("resume=nothing", "not a run folder", "config.yaml"),
        pytest.param(
            "device=cuda",
            "no GPU",
            "device=cpu",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU"),
        ),
    ],
)
def test_a_mistake_gets_one_sentence_and_writes_nothing(words, cause, fix, capsys):
    assert main(["train", *shlex.split(words)]) == 2
    said = capsys.readouterr()
    assert (said.out, said.err.count("\n")) == ("", 1)
    assert cause in said.err
    assert fix in said.err
    assert list(Path().iterdir()) == []


def test_a_run_folder_and_its_refusal_to_be_overwritten(capsys):
    words = [
        "train",
        "algo=td",
        "env=boyan",
        "steps=1e2",
        "runs=2",
        "grid={algo.lr:[0.1]}",
        "out=run",
    ]
    assert main(words) == 0
    lines = capsys.readouterr().out.splitlines()
    assert all(word in lines[0] for word in ("Evaluating", "linear", "compiled engine", "cpu"))
    assert lines[-1] == "Run folder: run"
    summary = json.loads(Path("run/summary.json").read_text())
    assert (summary["status"], summary["steps"]) == ("finished", 100)
    assert summary["runs"][1]["params"] == {"algo.lr": 0.1}
    assert list(rows("run")[0])[:5] == ["run", "repeat", "algo.lr", "step", "episode"]

    before = Path("run/metrics.csv").read_bytes()
    assert main(words) == 2
    assert "already holds a run; continue it with resume=" in capsys.readouterr().err
    assert Path("run/metrics.csv").read_bytes() == before


def test_the_command_line_beats_presets_and_other_features_drop_them(capsys):
    assert settings(capsys, "algo=lstd env=cartpole")["gamma"] == 0.95
    assert settings(capsys, "algo=lstd env=cartpole gamma=0.5")["gamma"] == 0.5
    assert settings(capsys, "algo=lstd env=gym env.id=CartPole-v1")["gamma"] == 0.95
    other = settings(capsys, "algo=lstd env=cartpole features=fourier")
    assert (other["features"]["low"], other["algo"]["ridge"]) == (None, 1e-6)


def test_users_own_configs(capsys):
    Path("mine/algo").mkdir(parents=True)
    Path("mine/algo/my_td.yaml").write_text("defaults: [td, _self_]\nlam: 0.25\n")
    assert settings(capsys, "-cd mine algo=my_td env=boyan")["algo"]["lam"] == 0.25


def test_multirun_skips_missing_keys_and_survives_a_refusal(capsys):
    assert (
        main(shlex.split("train -m algo=td,bff,lstd env=baird algo.lr=0.01 steps=20 out=all")) == 1
    )
    assert "Skipping algo.lr" in capsys.readouterr().out
    assert "no meaning" in Path("all/1_bff/error.txt").read_text()
    assert sorted(path.parent.name for path in Path("all").glob("*/summary.json")) == [
        "0_td",
        "2_lstd",
    ]


def test_list_has_a_line_for_each_name(capsys):
    assert main(["list"]) == 0
    assert "Baird's star" in capsys.readouterr().out


def test_a_saved_agent_can_be_evaluated_as_a_policy(train):
    agent = train("algo=lspi env=chain_walk algo.expected=true steps=3")
    job = f"algo=lstd env=chain_walk features=tabular policy=checkpoint policy.path={agent.path}"
    values = rl.load(train(f"{job} algo.expected=true steps=1").path)
    assert [values.value(s) for s in range(4)] == pytest.approx([8.1, 9.1, 9.1, 8.1])


def test_best_weights_are_kept_beside_the_final_ones(train):
    result = train("algo=td env=w_to_2w steps=50 checkpoint.every=30")
    assert rl.load(result.path, checkpoint=30).value(0) == pytest.approx(1.08**30)
    assert rl.load(result.path, checkpoint="best").value(0) == 1
    assert rl.load(result.path).value(0) == pytest.approx(1.08**50)
