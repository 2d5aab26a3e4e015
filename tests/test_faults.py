import errno
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from helpers import ROOT, Scripted, last_checkpoint, rows, start, weights

import torchrl_lecture as rl
from torchrl_lecture.storage.folder import RunFolder

JOB = "algo=td env=boyan steps=100 checkpoint.every=20"
FIXTURES = sorted((ROOT / "tests" / "fixtures").glob("format_*/*"))


def test_a_full_disk_keeps_the_last_checkpoint(train, monkeypatch):
    usual = torch.save

    def save(state, file):
        if state["final"]["steps"][0] == 60:
            file.write(b"half")
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        usual(state, file)

    with monkeypatch.context() as patch:
        patch.setattr(torch, "save", save)
        with pytest.raises(rl.TrainingError, match=r"No space left.*resume=run"):
            train(f"{JOB} out=run")
    assert last_checkpoint("run")["final"]["steps"] == 40
    np.testing.assert_array_equal(weights(train("resume=run")), weights(train(JOB)))


def test_a_moved_folder_resumes(train):
    train(f"{JOB} out=run")
    Path("run").rename("größer (2), x=1")
    assert train("'resume=größer (2), x=1' steps=120").summary["steps"] == 120
    assert not Path("run").exists()


def test_an_environment_that_raises_is_named_and_the_run_resumes(train):
    broken = [True]
    env = Scripted(lambda env, _: 1 / 0 if broken and env.age == 50 else {})
    with pytest.raises(rl.TrainingError, match=r"step 50 .* ZeroDivisionError"):
        train("algo=td steps=80 checkpoint.every=20 eval.episodes=0 out=run", env=env)
    broken.clear()
    assert train("resume=run").summary["steps"] == 80


def test_two_processes_cannot_share_a_folder(train):
    train(f"{JOB} out=run")
    with RunFolder(Path("run")).locked():
        process = start("resume=run", "steps=200")
        assert "Another process is training" in process.communicate(timeout=60)[1]
    assert rows("run")[-1]["step"] == "100"


@pytest.mark.parametrize(
    "setting", ["gamma=0.5", "seed=3", "features=tabular", "algo.lam=0.5", "runs=2"]
)
def test_resuming_with_another_model_or_other_data_is_refused_by_name(train, setting):
    train(f"{JOB} out=run")
    with pytest.raises(rl.UsageError, match=f"^{setting.partition('=')[0]} cannot change"):
        train(f"resume=run steps=200 {setting}")


@pytest.mark.parametrize(
    ("group", "section"),
    [
        ("model", {"_target_": "planted.Net"}),
        ("model", {"_target_": "torchrl_lecture.models.Linear", "init": {"_target_": "planted.f"}}),
        ("model", {"_target_": "torchrl_lecture.models.Linear", "grid": {"_target_": "planted.f"}}),
        ("env", {"_object_": "0", "size": {"_target_": "planted.f"}}),
        ("features", {"_target_": "torchrl_lecture.config.targets.os.getcwd"}),
        ("env", {"_target_": "torchrl_lecture.envs.from_id", "id": "planted:Env-v0"}),
        (
            "env",
            {
                "_target_": "torchrl_lecture.envs.from_id",
                "id": "Taxi-v4",
                "wrappers": ["planted.W"],
            },
        ),
    ],
)
def test_someone_elses_folder_runs_no_code_without_trust(train, group, section):
    Path("planted.py").write_text("")
    train(f"{JOB} out=run")
    config = yaml.safe_load(Path("run/config.yaml").read_text("utf-8"))
    Path("run/config.yaml").write_text(
        yaml.safe_dump(config | {group: section | {"name": "x"}, "trust": True})
    )
    commands = [lambda: train("resume=run steps=200"), lambda: rl.evaluate("run")]
    for command in commands + [lambda: rl.load("run"), lambda: rl.export("run")] * (group != "env"):
        with pytest.raises(rl.UsageError, match="trust"):
            command()
    assert "planted" not in sys.modules


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("algo=td features=fourier features.order=9 env=pacman", r"about 10\^20"),
        ("algo=lstd env=mountain_car features=tiles features.tiles=204", "GiB"),
        ("algo=dqn env=pacman_image algo.replay=1e9", "replay buffer of 1,000,000,000 steps"),
        ("algo=td env=cartpole algo.tau=0.5", "no effect"),
        ("algo=lstd env=boyan algo.solves=5", "no effect"),
        ("algo=td env=boyan algo.n=4 algo.view=forward", "algo.n has no effect"),
        ("algo=td env=boyan algo.n=4 grid={algo.lam:[0,0.5]}", "add algo.view=forward"),
        ("algo=td env=boyan algo.target=max", "algo.target has no effect"),
        ("algo=q_learning env=cliff behaviour=random algo.epsilon=0.3", "epsilon has no effect"),
        ("algo=q_learning env=cliff algo.replay=99 grid={algo.lam:[0.9]}", "lam has no effect"),
        ("algo=rlstd env=boyan grid={algo.ridge:[1,0]}", "algo.ridge above 0"),
    ],
)
def test_a_job_that_cannot_fit_or_a_setting_with_no_effect_is_refused(train, job, message):
    with pytest.raises(rl.UsageError, match=message):
        train(job)


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_released_run_folders_open_and_resume(train, fixture):
    """Each was stopped at step 30. `expected.npy` has the weights that it had at step 60."""
    shutil.copytree(fixture, "run")
    assert rl.load("run").steps == 30
    resumed = train("resume=run steps=60")
    np.testing.assert_allclose(weights(resumed), np.load("run/expected.npy"), atol=1e-4)
    assert rows(resumed)[: len(rows(fixture))] == rows(fixture)
