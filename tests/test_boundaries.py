"""Episode ends, spaces, masks and numerics: the small cases that are easy to get wrong."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import spaces
from helpers import Scripted, last_checkpoint, weights

import torchrl_lecture as rl
from torchrl_lecture import envs, features
from torchrl_lecture.losses import Loss
from torchrl_lecture.models import SoftmaxPolicy

QUIET = "gamma=0.9 eval.episodes=0 log.every=1e6 eval.every=1e6"
ONLINE = [
    "td",
    "td algo.lam=0.5",
    "td algo.n=3",
    "td algo.view=forward algo.lam=0.5",
    "mc",
    "true_online_td",
    "q_learning",
    "expected_sarsa",
    "double_q",
    "etd algo.lr=0.2",
    "tdc algo.lr=5 algo.dual_lr_ratio=0.2",
    "tdrc",
    "msbe algo.lr=30",
    "residual algo.lr=30",
    "gtd2 algo.lr=5 algo.dual_lr_ratio=0.2",
    "td engine=torch",
    "td algo.n=3 engine=torch",
]


def solve(train, algo, env, steps=500):
    lr = "" if "ls" in algo or "algo.lr" in algo else "algo.lr=0.5"
    return rl.load(train(f"algo={algo} {lr} steps={steps} {QUIET}", env=env).path)


@pytest.mark.parametrize("algo", [*ONLINE, "lstd algo.round=1 algo.solves=1", "rlstd algo.lam=0.5"])
def test_a_time_limit_is_not_terminal(train, algo):
    steps = 10 if "lstd" in algo else 600
    agent = solve(train, algo, gym.wrappers.TimeLimit(Scripted(), 5), steps)
    assert agent.q(0)[0] == pytest.approx(10, abs=0.01)


@pytest.mark.parametrize("algo", ["td", "td engine=torch", "td algo.n=3", "q_learning", "lspi"])
def test_terminated_and_truncated_together_is_terminal(train, algo):
    env = Scripted(lambda *_: {"terminated": True, "truncated": True})
    assert solve(train, algo, env, steps=30).q(0)[0] == pytest.approx(1)


@pytest.mark.parametrize("engine", ["compiled", "torch"])
def test_traces_stop_at_a_time_limit(train, engine):
    two_starts = envs.FiniteMDP(
        [
            envs.Outcome(0, 0, 1, 2, 0.0),
            envs.Outcome(1, 0, 1, 2, 1.0),
            envs.Outcome(2, 0, 1, 2, 0.0),
        ],
        start=[0.5, 0.5, 0],
        policy=[1.0],
    )
    job = f"algo=td algo.lam=1 algo.lr=0.5 env.time_limit=1 steps=60 engine={engine}"
    assert weights(train(job, env=two_starts)) == pytest.approx([0, 1, 0], abs=1e-4)


@pytest.mark.parametrize("algo", ["td", "q_learning algo.replay=1"])
def test_pairs_never_cross_a_reset_even_if_the_array_is_reused(train, algo):
    class Counter(gym.Env):
        observation_space, action_space = spaces.Box(0, 3, (1,)), spaces.Discrete(1)
        count = np.zeros(1, np.float32)

        def reset(self, *, seed=None, options=None):
            self.count[0] = 0
            return self.count, {}

        def step(self, action):
            self.count += 1
            return self.count, 0.0, False, False, {}

    pairs = []

    class Watch(Loss):
        def forward(self, model, batch):
            pairs.append((batch.obs[0, 0].item(), batch.next_obs[0, 0].item()))
            return model(batch.obs).sum()

    env = gym.wrappers.TimeLimit(Counter(), 3)
    train(f"algo={algo} features=identity steps=9 {QUIET}", env=env, loss=Watch())
    assert pairs == [(0, 1), (1, 2), (2, 3)] * 3


def test_evaluating_a_looping_policy_stops_at_the_cap(train):
    result = train("algo=q_learning env=cliff steps=1 eval.episodes=1 eval.max_steps=50")
    assert result.metrics["eval/return"] == -50


@pytest.mark.parametrize("algo", ["q_learning", "lspi", "reinforce algo.lr=0.3"])
def test_spaces_that_do_not_start_at_zero(train, algo):
    env = Scripted(
        lambda env, action: {"reward": -float(action), "terminated": True},
        observations=spaces.Discrete(4, start=10),
        actions=spaces.Discrete(3, start=-1),
        obs=13,
    )
    assert rl.load(train(f"algo={algo} steps=60", env=env).path).act(13) == -1


def test_blackjack_is_a_table_of_704_states(train):
    agent = rl.load(train(f"algo=q_learning env=blackjack steps=200 {QUIET}").path)
    assert agent.model.weight.shape == (2, 704)
    assert agent.act((20, 5, 0)) in (0, 1)


@pytest.mark.parametrize("model", ["linear", "mlp"])
@pytest.mark.parametrize(
    "space",
    [
        spaces.Dict(a=spaces.Discrete(3), b=spaces.Box(-1, 1, (2,)), c=spaces.MultiBinary(1)),
        spaces.MultiDiscrete([[2, 3], [4, 2]]),
    ],
)
def test_structured_observations_train(train, space, model):
    space.seed(0)
    env = Scripted(lambda *_: {"terminated": True}, observations=space, obs=space.sample())
    agent = rl.load(train(f"algo=td model={model} steps=100 {QUIET}", env=env).path)
    assert agent.value(env.obs) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("bound", [np.inf, 3.4e38])
@pytest.mark.parametrize("basis", ["tiles", "fourier"])
def test_missing_bounds_are_estimated_once_and_saved(train, bound, basis):
    env = Scripted(
        lambda env, _: {"obs": env.np_random.uniform(-1, 1, 1).astype(np.float32)},
        observations=spaces.Box(-bound, bound, (1,)),
        obs=np.zeros(1, np.float32),
    )
    agent = rl.load(train(f"algo=td features={basis} steps=10 {QUIET}", env=env).path)
    assert agent.config["features"]["high"] == pytest.approx([1.2], abs=0.02)
    assert not torch.equal(agent.encode([-1.0]), agent.encode([1.0]))
    assert torch.equal(agent.encode([1e6]), agent.encode([2.0]))


@pytest.mark.parametrize("engine", ["compiled", "torch"])
@pytest.mark.parametrize("algo", ["q_learning", "expected_sarsa", "sarsa", "double_q"])
def test_masks_bind_targets_exploration_and_evaluation(train, algo, engine):
    def only_the_first(env, action):
        assert action == 0
        return {"obs": 1, "reward": 0.0, "truncated": True}

    env = Scripted(
        only_the_first, spaces.Discrete(2), spaces.Discrete(2), info={"action_mask": [1, 0]}
    )
    job = (
        f"algo={algo} engine={engine} algo.lr=1 algo.epsilon=1 model.init=[[0,1],[0,100]] gamma=0.9"
    )
    agent = rl.load(train(f"{job} steps=20", env=env).path)
    assert agent.q(0)[0] == pytest.approx(0.9)
    assert agent.act(1, mask=[1, 0]) == 0


def test_one_legal_action_in_1400_has_no_entropy_and_finite_gradients():
    policy = SoftmaxPolicy(torch.nn.Linear(2, 1400))
    logs = policy(torch.ones(1, 2), torch.arange(1400)[None] == 7)
    entropy = -(logs.exp() * logs).sum()
    (entropy + logs[0, 7]).backward()
    assert entropy == 0
    assert all(p.grad.isfinite().all() for p in policy.parameters())


def test_an_empty_mask_is_an_error_unless_the_state_is_terminal(train):
    def stuck(terminated):
        return Scripted(lambda *_: {"terminated": terminated, "info": {"action_mask": [0]}})

    assert solve(train, "q_learning", stuck(True), steps=30).q(0)[0] == pytest.approx(1)
    with pytest.raises(rl.TrainingError, match=r"step 1 .* allows no action"):
        solve(train, "q_learning", stuck(False))


@pytest.mark.parametrize("ridge", [0, 1e-6])
def test_singular_equations_still_predict_rightly(train, ridge):
    env = Scripted(
        lambda env, _: {"obs": env.np_random.uniform(0, 0.7, 1)},  # some tiles are never visited
        observations=spaces.Box(0, 1, (1,), float),
        obs=np.zeros(1),
    )
    tiles = features.Tiles([0], [1], tilings=2, tiles=4)
    result = train(f"algo=lspi algo.ridge={ridge} steps=300 {QUIET}", env=env, features=tiles)
    agent = rl.load(result.path)
    assert [agent.value([s]) for s in (0.1, 0.4, 0.6)] == pytest.approx([10] * 3, abs=1e-3)


def test_a_cycling_lspi_stops(train):
    job = "algo=lspi env=short_corridor algo.solves=25 algo.round=100 steps=200 eval.episodes=0"
    assert train(job).summary["status"] == "finished"


@pytest.mark.parametrize("algo", ["td", "td engine=torch", "lspi", "reinforce"])
@pytest.mark.parametrize("bad", [{"reward": np.nan}, {"obs": np.array([np.inf])}])
def test_a_nan_stops_the_job_and_keeps_the_last_good_checkpoint(train, algo, bad):
    env = Scripted(
        lambda env, _: bad if env.total == 27 else {"truncated": env.age == 4},
        observations=spaces.Box(-1, 1, (1,), float),
        actions=spaces.Discrete(2),
        obs=np.zeros(1),
    )
    with pytest.raises(rl.TrainingError, match=r"At step 27 .* NaN or infinite"):
        train(f"algo={algo} steps=50 checkpoint.every=10 out=run {QUIET}", env=env)
    assert last_checkpoint("run")["final"]["steps"].tolist() == [20]
    assert np.isfinite(weights("run")).all()
