import os
import signal
import time
from collections import deque
from pathlib import Path

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box
from helpers import Scripted, assert_same_state, last_checkpoint, rows, start, weights
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import torchrl_lecture as rl
from torchrl_lecture.acting.lanes import STREAMS, Lanes
from torchrl_lecture.envs import ASplit
from torchrl_lecture.kernels.random import Purpose
from torchrl_lecture.training.trainer import Trainer

LEARNERS = [
    "algo=sarsa env=mountain_car algo.epsilon=0.3 algo.epsilon_decay=0.9 runs=2",
    "algo=td env=random_walk_19 algo.n=4",
    "algo=mc env=random_walk_5",
    "algo=bff env=boyan",
    "algo=tdrc env=baird",
    "algo=td env=cartpole model=mlp algo.lam=0.5",
    "algo=msbe env=a_split model=mlp algo.batch=7 runs=2",
    "algo=td env=random_walk_5 model=mlp algo.n=3",
    "algo=reinforce env=cartpole model=mlp",
    "algo=lstd env=boyan algo.lam=0.5",
    "algo=rlstd env=boyan",
    "algo=lspi env=cartpole algo.round=35",
    "algo=etd env=baird algo.expected=true optimizer=adam",
    "algo=lspi env=chain_walk algo.expected=true",
    "algo=q_learning env=gym env.id=CartPole-v1",
    "algo=dqn env=cartpole model.hidden=[8] algo.warmup=9 algo.replay=40 algo.round=6 "
    "algo.target_every=5 runs=2",
    "algo=ppo env=lunar_lander model.hidden=[8] algo.copies=2 algo.round=12 algo.batch=8 "
    "algo.epochs=2",
    "algo=ppo env=gym env.id=Pendulum-v1 model.hidden=[8] algo.copies=3 algo.round=7 algo.epochs=2",
    "algo=npg env=cartpole model.hidden=[8] algo.copies=2 algo.round=12",
    "algo=sac env=pendulum model.hidden=[8] algo.warmup=9 algo.batch=8 algo.updates=2",
    "algo=reinforce env=cartpole algo.baseline=true optimizer=rmsprop",
]
SHORT = "steps=90 log.every=20 eval.every=45 eval.episodes=1 eval.max_steps=20"


class Killed(BaseException):
    pass


def killed_after(step, monkeypatch, job):
    """Lose everything since the last checkpoint, as a SIGKILL would."""
    usual = Trainer._advance_a_little

    def advance(trainer):
        if trainer.lanes.total("steps").max() >= step:
            raise Killed
        usual(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_advance_a_little", advance)
        with pytest.raises(Killed):
            job()


@pytest.mark.parametrize("job", LEARNERS)
def test_stopping_twice_changes_nothing(train, job, monkeypatch):
    whole = train(f"{job} {SHORT}")
    killed_after(40, monkeypatch, lambda: train(f"{job} {SHORT} checkpoint.every=31 out=run"))
    killed_after(80, monkeypatch, lambda: train("resume=run"))
    assert last_checkpoint("run")["final"]["steps"].max() == 62
    resumed = train("resume=run")
    assert_same_state(last_checkpoint(whole), last_checkpoint(resumed))
    assert rows(whole) == rows(resumed)
    assert whole.summary["runs"] == resumed.summary["runs"]


@pytest.mark.parametrize("job", [LEARNERS[i] for i in (0, 5, 8, 9, 11, 15, 17)])
def test_intervals_do_not_change_the_weights(train, job):
    often = train(f"{job} {SHORT} log.every=7 eval.every=30 checkpoint.every=13")
    np.testing.assert_array_equal(weights(often), weights(train(f"{job} {SHORT}")))


def test_seeds_and_repeats_share_no_stream():
    lanes = [Lanes(ASplit(), seed, p, np.arange(3)) for seed in (0, 1) for p in Purpose]
    words = np.concatenate([one[stream][:, :3].ravel() for one in lanes for stream in STREAMS])
    assert len(set(words.tolist())) == len(words)


def wait_for(path, process):
    deadline = time.monotonic() + 120
    while not path.exists() and process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.01)
    assert path.exists(), process.communicate()


@pytest.mark.compiled
def test_signals_and_sigkill_in_a_compiled_loop(train, tmp_path):
    job = "algo=sarsa env=mountain_car steps=2e7 log.every=1e7 eval.every=2e7 checkpoint.every=1e6"
    whole = train(job)
    words = [*job.split(), "threads=1", "out=run"]
    for number in (signal.SIGINT, signal.SIGKILL, signal.SIGTERM):
        before = set(Path("run").glob("checkpoints/step-*.pt"))
        process = start(*words)
        wait_for(tmp_path / "run" / "summary.json", process)
        while set(Path("run").glob("checkpoints/step-*.pt")) <= before and process.poll() is None:
            time.sleep(0.01)
        sent = time.time()
        process.send_signal(number)
        said = process.communicate(timeout=60)[1]
        if number != signal.SIGKILL:
            assert (process.returncode, "Continue with: resume=run" in said) == (128 + number, True)
            assert (
                0 < max(map(os.path.getmtime, Path("run").glob("checkpoints/*"))) - sent + 0.02 < 2
            )
        words = ["resume=run"]
    resumed = train("resume=run")
    np.testing.assert_array_equal(weights(resumed), weights(whole))
    assert rows(resumed) == rows(whole)
    assert len(list(Path("run/checkpoints").iterdir())) == 2


def test_each_step_is_logged_once(train, monkeypatch):
    job = "algo=td env=boyan steps=200 log.every=10 checkpoint.every=100 out=run"
    killed_after(150, monkeypatch, lambda: train(job))
    assert rows("run")[-1]["step"] == "150"
    train("resume=run")
    assert [int(row["step"]) for row in rows("run")] == [*range(0, 201, 10)]
    # Unlike the older class of the same name, this one purges as the server does.
    events = EventAccumulator("run", size_guidance={"tensors": 0}).Reload()
    assert [event.step for event in events.Tensors("error/value")] == [*range(0, 201, 10)]
    assert "_hparams_/session_start_info" in events.PluginTagToContent("hparams")


def test_steps_extends_a_run_and_schedules_keep_their_horizon(train):
    job = "algo=td env=boyan algo.lr=0.1 algo.lr_decay=0.5"
    train(f"{job} steps=50 out='a run, é [1]'")
    extended = train("'resume=a run, é [1]' steps=100")
    np.testing.assert_array_equal(weights(extended), weights(train(f"{job} steps=100 horizon=50")))


@pytest.mark.parametrize("job", ["algo=td env=boyan steps=20", "algo=td env=w_to_2w"])
def test_resuming_a_finished_run_changes_nothing(train, job):
    def files():
        return {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}

    first, before = train(f"{job} out=run"), files()
    assert train("resume=run").summary == first.summary
    assert files() == before


def test_an_environment_that_does_not_repeat_starts_a_new_episode(train, capsys):
    env = Scripted(lambda *_: {"obs": np.random.rand(1)}, Box(0, 1, (1,), float), obs=np.zeros(1))
    train("algo=td steps=10 eval.episodes=0 out=run", env=env)
    assert train("resume=run steps=20").summary["steps"] == 20
    assert "did not repeat its episode" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:2000]), "damaged or half-written"),
        (lambda path: torch.save({"format": 1, "x": deque()}, path), "not plain data"),
    ],
)
def test_a_bad_checkpoint_is_refused_and_an_earlier_one_resumes(train, damage, cause, capsys):
    job = "algo=td env=boyan steps=100 checkpoint.every=50"
    expected = weights(train(f"{job} horizon=100 steps=120"))
    train(f"{job} out=run")
    damage(max(Path("run/checkpoints").iterdir()))
    with pytest.raises(rl.UsageError, match=cause):
        rl.load("run")
    np.testing.assert_array_equal(weights(train("resume=run steps=120")), expected)
    assert "resuming from step-000000000050.pt" in capsys.readouterr().out


def test_foreign_code_needs_trust(train, tmp_path):
    (tmp_path / "my_nets.py").write_text("import torch\nclass Net(torch.nn.Linear): pass\n")
    train("algo=td env=boyan steps=5 model=custom model._target_=my_nets.Net out=run")
    for opening in (lambda: rl.load("run"), lambda: train("resume=run steps=9")):
        with pytest.raises(rl.UsageError, match=r"my_nets\.Net.*trust"):
            opening()
    assert train("resume=run steps=9 trust=true").summary["steps"] == 9
