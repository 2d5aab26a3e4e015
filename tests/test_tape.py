"""A tape must compute what autograd and vmap compute, and leave users' code alone."""

import numpy as np
import pytest
import torch
from helpers import weights
from torch import nn

import torchrl_lecture as rl
from torchrl_lecture.learners import learner, optimiser
from torchrl_lecture.learners.tape import Tape, Taped, can_tape
from torchrl_lecture.models import MLP

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SMALL = "model=mlp model.hidden=[8]"
ROUNDS = "algo.copies=2 algo.round=8 algo.batch=6"  # the last minibatch is smaller
REPLAY = "algo.warmup=8 algo.round=8 algo.updates=2 algo.batch=4 algo.target_every=2"
JOBS = [
    f"algo=ppo env=cartpole {SMALL} {ROUNDS} algo.epochs=2",
    f"algo=ppo env=pendulum {SMALL} {ROUNDS} algo.epochs=2 model.activation=silu",
    f"algo=ppo env=pacman_image {ROUNDS} algo.epochs=1",
    f"algo=dqn env=cartpole {SMALL} {REPLAY}",
    f"algo=dqn env=mountain_car model=linear features=tiles {REPLAY}",
    f"algo=sac env=pendulum {SMALL} {REPLAY} model.activation=elu",
    f"algo=tdrc env=boyan {SMALL}",
    f"algo=etd env=boyan {SMALL} algo.lam=0.5",
    f"algo=a2c env=cartpole {SMALL} algo.copies=2 algo.round=8 algo.normalise=true",
    f"algo=double_q env=taxi {SMALL}",
]


@pytest.mark.parametrize("runs", [1, 2])
@pytest.mark.parametrize("job", JOBS)
def test_tapes_learn_what_autograd_learns(train, monkeypatch, job, runs):
    words, plays, play = f"{job} runs={runs} steps=48 eval.episodes=0 algo.lr=0.001", [], Tape.play
    monkeypatch.setattr(Tape, "play", lambda *args: plays.append(args[0]) or play(*args))
    taped = weights(train(words), runs - 1)
    assert len(set(plays)) >= 2  # the gradient's and the optimiser's

    plays.clear()
    for module in (learner, optimiser):
        monkeypatch.setattr(module, "Taped", lambda function: function)
    np.testing.assert_allclose(taped, weights(train(words), runs - 1), atol=2e-5)
    assert not plays


def test_whole_episodes_are_taped_at_the_time_limit(train, monkeypatch):
    words = f"algo=reinforce env=cartpole env.time_limit=15 {SMALL} steps=150 eval.episodes=0"
    taped = weights(train(words))
    monkeypatch.setattr(learner, "Taped", lambda function: function)
    np.testing.assert_allclose(taped, weights(train(words)), atol=2e-5)


def test_a_tape_follows_inputs_outside_tensors_and_its_own_scratch():
    scale, count = torch.tensor(2.0), torch.zeros(())

    def function(inputs):
        count.add_(1)
        return torch.ones(len(inputs["x"])).add_(inputs["x"] * scale)

    taped = Taped(function)
    for x, factor, expected in [([1, 2], 2, [3, 5]), ([0, 1], 5, [1, 6]), ([3], 1, [4])]:
        scale.fill_(factor)
        assert taped({"x": torch.tensor(x)}).tolist() == expected
    assert count == 3


def test_a_users_loss_is_called_for_every_update(train):
    calls = []

    class Counting(rl.losses.PPO):
        def gain(self, log_prob, batch):
            calls.append(len(log_prob))
            return super().gain(log_prob, batch)

    train(f"algo=ppo env=cartpole {ROUNDS} algo.epochs=1 steps=48 eval.episodes=0", loss=Counting())
    assert calls[-9:] == [6, 6, 4] * 3


def test_hooks_and_random_layers_are_never_taped():
    hooked = MLP(2, 2)
    assert can_tape(hooked)
    hooked[0].register_forward_hook(lambda *args: None)
    assert not can_tape(hooked)
    assert not can_tape(nn.Sequential(MLP(2, 2), nn.Dropout()))
