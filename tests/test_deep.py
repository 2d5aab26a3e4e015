"""Replay, policy gradients, vector actions and images."""

import math
import os

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import spaces
from helpers import (
    BOX,
    CHOICES,
    REPLAY,
    ROUNDS,
    SMALL,
    TARGET,
    Scripted,
    assert_same_state,
    last_checkpoint,
    wants,
    weights,
)
from torch.utils._python_dispatch import TorchDispatchMode

import torchrl_lecture as rl
from torchrl_lecture import envs
from torchrl_lecture.acting.networks import MLPPredictor
from torchrl_lecture.data.replay import Replay
from torchrl_lecture.data.transitions import transition_type
from torchrl_lecture.learners.minibatch import MinibatchLearner
from torchrl_lecture.losses import PPO
from torchrl_lecture.models import GaussianPolicy
from torchrl_lecture.models.distributions import Normal


def test_squashed_log_probability_far_in_the_tail():
    normal = Normal(torch.zeros(1), torch.zeros(1), squashed=True)
    assert normal.log_prob(torch.tensor([10.0])).item() == pytest.approx(-32.305, abs=1e-3)


def test_the_squashed_density_integrates_to_one_in_the_environments_units():
    box = envs.Spaces.of(spaces.Discrete(1), spaces.Box(35, 45, (1,)))
    policy = GaussianPolicy(torch.nn.Identity(), box, squashed=True)
    actions = torch.linspace(35, 45, 20001, dtype=torch.float64)[1:-1]
    logs = policy.distribution(torch.tensor([0.3, -0.5])).log_prob(
        ((actions - 40) / 5).atanh()[:, None]
    )
    assert torch.trapezoid(logs.exp(), actions).item() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("job", ["env=cartpole", "env=pendulum", "env=pendulum algo.squash=true"])
def test_ppos_first_ratio_is_one_and_a_last_minibatch_of_one_stays_finite(train, job):
    ratios = []

    class Watched(PPO):
        def gain(self, log_prob, batch):
            ratios.append((log_prob - batch.old_log_prob).exp().detach())
            return super().gain(log_prob, batch)

    sizes = "algo.copies=1 algo.round=65 algo.batch=64 algo.epochs=1 steps=130"
    result = train(f"algo=ppo {job} {sizes} {SMALL}", loss=Watched())
    assert [len(r) for r in ratios] == [64, 1, 64, 1]
    np.testing.assert_allclose(torch.cat(ratios[::2]), 1, atol=1e-5)
    assert np.isfinite(weights(result)).all()


def test_advantages_follow_gae_and_stop_at_a_time_limit(train):
    seen = []

    class Watched(rl.losses.Loss):
        def __init__(self):
            super().__init__()
            self.critic = torch.nn.Linear(4, 1, bias=False)
            self.critic.weight.data[:] = torch.tensor([1.0, 2.0, 3.0, 4.0])

        def forward(self, model, batch):
            seen.append(batch.advantage)
            return model(batch.obs).sum()

    env = Scripted(
        lambda env, _: {"obs": env.age, "truncated": env.age == 3},
        spaces.Discrete(4),
        spaces.Discrete(2),
    )
    plain = "algo.normalise=false algo.normalise_reward=false algo.normalise_advantage=false"
    train(
        f"algo=a2c gamma=0.9 algo.lam=0.5 algo.copies=1 algo.round=5 steps=5 {plain} {SMALL}",
        env=env,
        loss=Watched(),
    )
    d0, d1, d2 = (1 + 0.9 * (s + 2) - (s + 1) for s in range(3))
    expected = [d0 + 0.45 * (d1 + 0.45 * d2), d1 + 0.45 * d2, d2, d0 + 0.45 * d1, d1]
    np.testing.assert_allclose(seen[0], expected, rtol=1e-6)


@pytest.mark.parametrize(
    "algo",
    [
        f"dqn {REPLAY} algo.target_every=1 steps=1200",
        f"dqn {REPLAY} algo.target_every=2 algo.n=3 algo.target=double algo.dueling=true "
        "steps=1000",
        "a2c algo.copies=1 algo.round=4 steps=1600",
        "ppo algo.copies=1 algo.round=10 algo.epochs=5 steps=600",
    ],
)
def test_a_time_limit_is_not_terminal_and_actions_keep_their_start(train, algo):
    env = Scripted(None, spaces.Discrete(4, start=10), spaces.Discrete(3, start=-1), obs=12)
    job = f"algo={algo} gamma=0.9 algo.lr=0.05 algo.lr_decay=1 {SMALL}"
    agent = rl.load(train(job, env=gym.wrappers.TimeLimit(env, 5)).path)
    assert agent.value(12) == pytest.approx(10, abs=0.3)
    assert agent.act(12) in (-1, 0, 1)


def test_n_step_replay_stops_at_episode_ends_and_at_the_newest_step():
    store = np.zeros((1, 7), transition_type(envs.Spaces.finite(9, 1)))
    store["reward"], store["age"] = 10.0 ** np.arange(7), [0, 1, 2, 0, 1, 0, 1]
    store["next_obs"][0, :, 0], store["terminated"][0, 4] = np.arange(1, 8), True
    replay = Replay(store[:, :1], copies=1, size=6, second_sample=False)
    for t in range(7):
        replay.add(store[:, t : t + 1], t + 1)
    steps, spans = replay.sample((np.arange(6)[None, ::-1] + 0.5) / 6, n=3, gamma=0.5)
    assert steps["reward"][0].tolist() == [60, 100, 6000, 10_000, 600_000, 1_000_000]
    assert spans[0].tolist() == [2, 1, 2, 1, 2, 1]
    assert steps["next_obs"][0, :, 0].tolist() == [3, 3, 5, 5, 7, 7]
    assert steps["terminated"][0].tolist() == [False, False, True, True, False, False]


def test_the_target_network_gives_masked_values(train):
    env = Scripted(
        lambda *_: {"obs": 1, "reward": 0.0, "truncated": True},
        spaces.Discrete(2),
        spaces.Discrete(2),
        info={"action_mask": [1, 0]},
    )
    job = f"algo=dqn model=linear model.init=[[0,1],[0,100]] gamma=0.9 algo.lr=1 steps=8 {REPLAY}"
    assert rl.load(train(job, env=env).path).q(0)[0] == pytest.approx(0.9)


@pytest.mark.parametrize("algo", [f"ppo {ROUNDS}", f"npg {ROUNDS}", f"dqn {REPLAY}"])
def test_masks_are_obeyed(train, algo):
    def never_the_last(env, action):
        assert action < 2
        return {"truncated": True}

    env = Scripted(never_the_last, actions=spaces.Discrete(3), info={"action_mask": [1, 1, 0]})
    assert np.isfinite(weights(train(f"algo={algo} steps=64 eval.episodes=2", env=env))).all()


@pytest.mark.compiled
def test_reinforces_mean_gradient_is_the_exact_one(train):
    exact = np.array([0.714328, 0.473067, -0.336933, -0.275672])
    job = "algo=reinforce env=chain_walk optimizer=sgd eval.episodes=0 log.every=1e6 eval.every=1e6"
    swept = weights(train(f"{job} algo.expected=true algo.lr=1 steps=1"))
    np.testing.assert_allclose(swept, [*-exact, *exact], atol=1e-6)
    sampled = weights(train(f"{job} algo.lr=1e-9 episodes=6000")) / (1e-9 * 6000)
    np.testing.assert_allclose(sampled, [*-exact, *exact], atol=0.15)  # three standard errors


@pytest.mark.parametrize(("steps", "gap"), [(1, 2.35723), (5, 0.191498), (10, 0.005371)])
def test_the_natural_gradient_closes_the_known_gaps(train, steps, gap):
    result = train(
        f"algo=npg env=chain_walk algo.expected=true steps={steps} eval.sample=true eval.episodes=0"
    )
    assert result.metrics["eval/gap"] == pytest.approx(gap, abs=1e-5)


def test_the_short_corridor_wants_a_random_policy(train):
    job = "algo=reinforce env=short_corridor algo.expected=true optimizer=sgd algo.lr=0.05 steps=60"
    agent = rl.load(train(f"{job} eval.episodes=0").path)
    assert agent.probabilities(0)[1] == pytest.approx(2 - math.sqrt(2), abs=1e-5)


@pytest.mark.parametrize("job", [f"ppo {ROUNDS}", f"dqn {REPLAY}"])
def test_users_own_parts_work_together_for_several_runs(train, job):
    parts = {
        "env": lambda: gym.make("CartPole-v1"),
        "features": torch.nn.Sequential(torch.nn.Linear(4, 6), torch.nn.GELU()),
        "model": torch.nn.Linear,
        "optimizer": torch.optim.Adagrad,
    }
    study, alone = (
        train(f"algo={job} steps=32 eval.episodes=1 {which}", **parts)
        for which in ("runs=2", "first_run=1")
    )
    np.testing.assert_allclose(weights(study, 1), weights(alone), atol=1e-4)
    assert not np.allclose(weights(study, 0), weights(alone))


def test_the_built_in_adam_is_torchs(train):
    job = f"algo=td env=boyan model=mlp steps=40 algo.lr=0.01 algo.lr_decay=0.5 runs=2 {SMALL}"
    ours, theirs = train(job), train(job, optimizer=torch.optim.Adam)
    np.testing.assert_allclose(weights(ours, 1), weights(theirs, 1), atol=1e-5)


@pytest.mark.parametrize(
    "job",
    [
        *(f"algo=ppo env=pendulum {ROUNDS} model.activation={a}" for a in ("tanh", "elu", "silu")),
        f"algo=sac env=pendulum {REPLAY} algo.normalise=true",
        f"algo=dqn env=taxi {REPLAY} algo.dueling=true",
        f"algo=dqn env=pacman {REPLAY} features=action_rows",
    ],
)
def test_compiled_acting_gives_the_networks_own_outputs(train, job):
    agent = rl.load(train(f"{job} steps=32 {SMALL} model.hidden=[8,5]").path)
    space, predictor = agent.spaces.in_gymnasium()[0], agent.predictor()
    assert isinstance(predictor, MLPPredictor)
    obs, outputs = space.sample(), np.zeros(agent.spaces.policy_outputs)
    predictor.freeze().methods["evaluate"](
        predictor.freeze(), 0, 0, agent.spaces.flatten(obs), outputs
    )
    np.testing.assert_allclose(outputs, agent.model(agent.encode(obs)).detach(), atol=1e-5)


@pytest.mark.parametrize(
    ("algo", "actions"),
    [
        ("ppo algo.copies=1 algo.round=64 algo.epochs=4 algo.lr=0.03 steps=1500", BOX),
        ("ppo algo.copies=1 algo.round=32 algo.epochs=4 algo.lr=0.03 steps=400", CHOICES),
        ("npg algo.copies=1 algo.round=64 algo.lr=1 algo.kl=0.1 steps=1000", BOX),
        (
            "sac algo.warmup=64 algo.batch=64 algo.round=4 algo.updates=4 algo.lr=0.02 steps=500",
            BOX,
        ),
    ],
)
def test_vector_actions_are_learned_in_the_environments_units(train, algo, actions):
    agent = rl.load(
        train(f"algo={algo} {SMALL} model.hidden=[32]", env=wants(TARGET, actions)).path
    )
    assert agent.act([0, 0]) == pytest.approx(TARGET, abs=0.7)
    assert actions.contains(agent.act([0, 0], rng=np.random.default_rng(0)))


def test_the_normaliser_has_the_statistics_of_what_was_seen(train):
    def far_away(env, action):
        return {"obs": np.array([1000.0 + 10 * (env.age % 2), 5.0])}

    env = Scripted(
        far_away,
        spaces.Box(-np.inf, np.inf, (2,), float),
        spaces.Discrete(2),
        np.array([1000.0, 5]),
    )
    layer = rl.load(train(f"algo=a2c {ROUNDS} steps=48 {SMALL}", env=env).path).model.logits[0]
    assert layer(torch.tensor([1010.0, 5.0])).tolist() == pytest.approx([1, 1])


@pytest.mark.compiled
def test_large_images_are_replayed_as_bytes(train):
    image = spaces.Box(0, 255, (84, 84, 4), np.uint8, seed=0)
    env = Scripted(lambda *_: {"terminated": True}, image, spaces.Discrete(2), image.sample())
    result = train(
        f"algo=dqn {REPLAY} algo.replay=50 steps=60 algo.lr=1e-4 eval.episodes=0", env=env
    )
    assert last_checkpoint(result)["learner"]["replay"]["steps"]["obs"].dtype == torch.uint8
    assert rl.load(result.path).value(env.obs) == pytest.approx(1, abs=0.3)


def test_wrappers_and_keyword_arguments_come_from_the_config(train):
    wrappers = "'env.wrappers=[{_target_:gymnasium.wrappers.FrameStackObservation,stack_size:3}]'"
    job = f"algo=a2c env=gym env.id=CartPole-v1 env.kwargs.sutton_barto_reward=true {wrappers}"
    result = train(f"{job} {ROUNDS} steps=160 {SMALL}")
    assert rl.load(result.path).spaces.dimensions == 12
    assert result.metrics["train/return"] == -1
    with pytest.raises(rl.UsageError, match=r"FrameStackObservation.*trust"):
        rl.evaluate(result.path)


def test_subprocesses_change_nothing_and_a_dead_one_is_named(train):
    job = f"algo=a2c {ROUNDS} steps=64 {SMALL}"
    here, there = (
        train(f"{job} env=gym env.id=CartPole-v1 subprocesses={s}") for s in ("false", "true")
    )
    np.testing.assert_array_equal(weights(here), weights(there))
    dying = Scripted(
        lambda env, _: os._exit(1) if env.total == 20 else {}, actions=spaces.Discrete(2)
    )
    with pytest.raises(rl.TrainingError, match="process died"):
        train(f"{job} subprocesses=true", env=dying)


def test_an_interrupted_round_is_done_again(train, monkeypatch):
    job = f"algo=ppo env=cartpole {ROUNDS} algo.batch=4 algo.epochs=3 steps=48 {SMALL}"
    whole, usual, calls = train(job), MinibatchLearner.update, iter(range(99))

    def update(*args):
        if next(calls) == 17:
            os.kill(os.getpid(), 2)
        usual(*args)

    monkeypatch.setattr(MinibatchLearner, "update", update)
    with pytest.raises(KeyboardInterrupt, match="saved at step 32"):
        train(f"{job} out=run")
    assert_same_state(last_checkpoint(train("resume=run")), last_checkpoint(whole))


class NoWaiting(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        assert not any(name in str(function) for name in ("_local_scalar", "nonzero", "equal"))
        return function(*args, **(kwargs or {}))


@pytest.mark.parametrize("runs", [1, 2])
@pytest.mark.parametrize("job", [f"ppo {ROUNDS}", f"dqn {REPLAY}", f"sac env=pendulum {REPLAY}"])
def test_an_update_stays_on_the_device_and_never_waits_for_it(train, job, runs, monkeypatch):
    usual, calls = MinibatchLearner.update, []

    def update(learner, *args):
        learner.runs.module(0), calls.append(1)
        with torch.device("meta"), NoWaiting():  # a tensor made without a device would not mix
            usual(learner, *args)

    monkeypatch.setattr(MinibatchLearner, "update", update)
    assert np.isfinite(weights(train(f"algo={job} runs={runs} steps=16 {SMALL}"))).all()
    assert calls


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("job", [f"ppo {ROUNDS}", f"dqn {REPLAY}", f"sac env=pendulum {REPLAY}"])
def test_a_checkpoint_moves_between_devices(train, job):
    whole = train(f"algo={job} steps=48 device=cpu {SMALL}")
    train(f"algo={job} steps=16 horizon=48 device=cuda out=run {SMALL}")
    train("resume=run steps=32 device=cpu")
    np.testing.assert_allclose(
        weights(train("resume=run steps=48 device=cuda")), weights(whole), atol=1e-3
    )
