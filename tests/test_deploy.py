"""Evaluating and exporting a trained agent."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import CHOICES, REPLAY, ROUNDS, SMALL, TARGET, wants

import torchrl_lecture as rl
from torchrl_lecture.cli.main import main


def test_exported_policies_act_alike_without_the_package(train):
    jobs = [
        (f"algo=ppo env=pendulum {ROUNDS}", {}),
        (f"algo=sac env=pendulum {REPLAY}", {}),
        (f"algo=dqn env=blackjack {REPLAY} algo.dueling=true", {}),
        (f"algo=a2c env=pacman_image {ROUNDS}", {}),
        (f"algo=a2c {ROUNDS}", {"env": wants(TARGET, CHOICES)}),
    ]
    for i, (job, objects) in enumerate(jobs):
        folder = train(f"{job} steps=32 algo.lr=0.05 {SMALL}", **objects).path
        assert main(["export", str(folder), "--to", f"{i}.pt2"]) == 0
        agent = rl.load(folder)
        seen = [agent.spaces.in_gymnasium()[0].sample() for _ in range(9)]
        flat, actions = map(agent.spaces.flatten, seen), map(agent.act, seen)
        torch.save([torch.tensor(np.array(list(part))) for part in (flat, actions)], f"{i}.pt")
    script = f"""
import sys, torch
sys.modules["torchrl_lecture"] = None
for i in range({len(jobs)}):
    policy, (obs, actions) = torch.export.load(f"{{i}}.pt2").module(), torch.load(f"{{i}}.pt")
    torch.testing.assert_close(policy(obs), actions, atol=1e-4, rtol=0)
    torch.testing.assert_close(policy(obs[:1]), actions[:1], atol=1e-4, rtol=0)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_evaluate_gives_a_mean_an_interval_and_a_video(train, capsys):
    folder = train("algo=lspi env=frozen_lake algo.expected=true gamma=0.99 eval.episodes=0").path
    result = rl.evaluate(folder, 150, seed=1)
    assert result.low < 0.74 < result.high  # the optimal policy's chance within 100 steps
    assert result.high - result.low == pytest.approx(
        2 * 1.96 * math.sqrt(0.74 * 0.26 / 150), rel=0.2
    )
    folder = train("algo=td env=cartpole steps=1 eval.episodes=0").path
    assert main(["evaluate", str(folder), "--episodes", "3", "--video", "pole.mp4"]) == 0
    assert "over 3 episodes (95% interval" in capsys.readouterr().out
    assert Path("pole.mp4").stat().st_size > 1000


def test_episodes_played_side_by_side_are_distinct_whole_and_in_order(train):
    folder = train("algo=td env=cartpole steps=1 eval.episodes=0").path
    returns = rl.evaluate(folder, 107, epsilon=1.0, record="log.csv").returns
    log = np.genfromtxt("log.csv", delimiter=",", names=True)
    assert np.bincount(log["episode"].astype(int)).tolist() == returns.tolist()
    assert len(set(log["obs_0"][log["step"] == 0])) == 107
    for fewer in (3, 60):
        assert rl.evaluate(folder, fewer, epsilon=1.0).returns.tolist() == returns[:fewer].tolist()


def test_a_users_model_plays_as_it_acts(train):
    def own(inputs, outputs):
        return torch.nn.Sequential(rl.models.MLP(inputs, outputs, [8]), torch.nn.Identity())

    job = f"algo=dqn env=cartpole {REPLAY} features=identity algo.lr=0.01 steps=40 eval.episodes=0"
    result = train(job, model=own)
    agent, played = rl.load(result.path), rl.evaluate(result.path, 53, record="log.csv")
    log = np.genfromtxt("log.csv", delimiter=",", names=True)
    seen = np.column_stack([log[f"obs_{i}"] for i in range(4)])
    assert [agent.act(obs) for obs in seen] == log["action"].tolist()
    assert len(seen) == played.returns.sum()
