"""Each method against its textbook form, or its known limit."""

import numpy as np
import pytest
import torch
from helpers import Scripted, rows, weights

import torchrl_lecture as rl
from torchrl_lecture import envs

X = np.random.default_rng(0).normal(size=(6, 3))
REWARDS = [1.0, -2.0, 0.5, 3.0, -1.0, 2.0]
GAMMA, LR, LAM = 0.9, 0.1, 0.6


def on_a_line(train, algo):
    """Two episodes along a line of states, with no chance in them."""
    outcomes = [envs.Outcome(s, 0, 1, (s + 1) % 6, REWARDS[s], s == 5) for s in range(6)]
    line = envs.FiniteMDP(outcomes, np.eye(6)[0], policy=[1.0], features={"own": X})
    lr = "" if "lstd" in algo else f"algo.lr={LR}"
    return weights(train(f"algo={algo} features=own steps=12 gamma={GAMMA} {lr}", env=line))


def n_step_return(t, n, values):
    end = min(t + n, 6)
    rewards = sum(GAMMA ** (k - t) * REWARDS[k] for k in range(t, end))
    return rewards + (GAMMA**n * values[end] if end < 6 else 0)


def lambda_return(t, horizon, values):
    returns = [n_step_return(t, n, values) for n in range(1, horizon - t + 1)]
    shares = LAM ** np.arange(len(returns))
    return (1 - LAM) * shares[:-1] @ returns[:-1] + shares[-1] * returns[-1]


def step_towards(w, t, target):
    return w + LR * (target - X[t] @ w) * X[t]


@pytest.mark.parametrize(("algo", "n"), [("td", 1), ("mc", 6)])
def test_one_step_and_whole_returns(train, algo, n):
    w = np.zeros(3)
    for t in [*range(6)] * 2:
        w = step_towards(w, t, n_step_return(t, n, X @ w))
    np.testing.assert_allclose(on_a_line(train, algo), w)


def test_n_step_td(train):
    w = np.zeros(3)
    for t in [*range(6)] * 2:
        w = step_towards(w, t, n_step_return(t, 3, X @ w))
    np.testing.assert_allclose(on_a_line(train, "td algo.n=3"), w)


def test_the_forward_view_is_the_offline_lambda_return(train):
    w = np.zeros(3)
    for _ in range(2):
        for t, target in enumerate([lambda_return(t, 6, X @ w) for t in range(6)]):
            w = step_towards(w, t, target)
    np.testing.assert_allclose(on_a_line(train, f"td algo.view=forward algo.lam={LAM}"), w)


def test_true_online_td_is_the_online_lambda_return(train):
    w = np.zeros(3)
    for _ in range(2):
        first, values = w, np.zeros(7)
        for horizon in range(1, 7):
            values[horizon] = X[horizon % 6] @ w
            w = first
            for t in range(horizon):
                w = step_towards(w, t, lambda_return(t, horizon, values))
    np.testing.assert_allclose(on_a_line(train, f"true_online_td algo.lam={LAM}"), w)


@pytest.mark.parametrize("algo", ["td", "etd"])
def test_backward_views(train, algo):
    w = np.zeros(3)
    for _ in range(2):
        z, follow_on = np.zeros(3), 0
        for t in range(6):
            follow_on = GAMMA * follow_on + 1
            z = GAMMA * LAM * z + (LAM + (1 - LAM) * follow_on if algo == "etd" else 1) * X[t]
            w = w + LR * (n_step_return(t, 1, X @ w) - X[t] @ w) * z
    np.testing.assert_allclose(on_a_line(train, f"{algo} algo.lam={LAM}"), w)


@pytest.mark.parametrize("algo", ["gtd2", "tdc", "tdrc"])
def test_gradient_td(train, algo):
    w, h = np.zeros((2, 3))
    for t in [*range(6)] * 2:
        x, onward = X[t], GAMMA * X[t + 1] if t < 5 else 0 * w
        delta, y = REWARDS[t] + (onward - x) @ w, h @ x
        w = w + LR * ((y if algo == "gtd2" else delta) * x - y * onward)
        h = h + 2 * LR * ((delta - y) * x - (algo == "tdrc") * h)
    np.testing.assert_allclose(on_a_line(train, f"{algo} algo.dual_lr_ratio=2"), w)


@pytest.mark.parametrize("algo", ["lstd", "rlstd"])
def test_least_squares(train, algo):
    a, b, z = 0.01 * np.eye(3), np.zeros(3), np.zeros(3)
    for t in [*range(6)] * 2:
        z = GAMMA * LAM * z * (t > 0) + X[t]
        a, b = a + np.outer(z, X[t] - (GAMMA * X[t + 1] if t < 5 else 0)), b + z * REWARDS[t]
    got = on_a_line(train, f"{algo} algo.lam={LAM} algo.ridge=0.01")
    np.testing.assert_allclose(got, np.linalg.solve(a, b))


def test_recursive_lstd_equals_batch_lstd_off_policy(train):
    job = "env=random_walk_off_policy features=dependent steps=2500 algo.lam=0.5 algo.ridge=0.001"
    np.testing.assert_allclose(
        *(weights(train(f"algo={a} {job}")) for a in ("rlstd", "lstd")), 1e-8
    )


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("job", "limit"),
    [
        ("algo=msbe env=a_split", [0.5, 1, 0]),
        ("algo=msbe env=a_split model=mlp", [0.5, 1, 0]),
        ("algo=residual env=a_split", [0.5, 0.75, 0.25]),
    ],
)
def test_two_samples_and_one_on_a_split(train, job, limit):
    agent = rl.load(train(job).path)
    assert [agent.value(state) for state in range(3)] == pytest.approx(limit, abs=0.03)


class SharedA(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.nn.Parameter(torch.zeros(3, 1, dtype=torch.float64))

    def forward(self, one_hot):
        return one_hot @ self.w[[0, 0, 1, 2]]


def test_primal_dual_on_a_presplit_depends_on_what_the_dual_can_tell(train):
    job = (
        "algo=primal_dual env=a_presplit algo.expected=true steps=300 algo.lr=0.4 "
        "algo.dual_lr_ratio=5"
    )
    assert weights(train(job)) == pytest.approx([0.5, 1, 0], abs=1e-3)
    rich = train(f"{job} features=tabular algo.dual=linear optimizer=sgd", model=SharedA())
    assert weights(rich) == pytest.approx([0.5, 0.75, 0.25], abs=1e-3)


@pytest.mark.parametrize(
    ("algo", "limit"),
    [
        ("mc", [-0.184386, 0.373864, 0.784875]),
        ("regression", [-0.184386, 0.373864, 0.784875]),
        ("td", [-0.187546, 0.324983, 0.719203]),
        ("tdc", [-0.187546, 0.324983, 0.719203]),
        ("msbe", [-0.304593, 0.324159, 0.820205]),
        ("residual", [-0.168623, 0.057938, 0.356677]),
    ],
)
def test_expected_updates_reach_the_exact_limit(train, algo, limit):
    job = "env=random_walk_off_policy features=dependent algo.expected=true steps=500 algo.lr=1.5"
    assert weights(train(f"algo={algo} {job}")) == pytest.approx(limit, abs=2e-5)


def test_expected_traces_reach_the_limit_of_td_lambda(train):
    job = "env=random_walk_1000 algo.expected=true algo.lam=0.9"
    for algo in ("lstd steps=1", "td steps=100 algo.lr=3"):
        assert train(f"algo={algo} {job}").metrics["error/value"] == pytest.approx(
            0.055927, abs=1e-4
        )


def test_expected_updates_on_baird(train, capsys):
    job = "env=baird algo.expected=true steps=1000"
    w = weights(train(f"{job} algo=td algo.lr=0.01"))
    assert "bound to diverge" in capsys.readouterr().out
    assert (np.linalg.norm(w), w[7]) == pytest.approx((436.856, 335.001), abs=1e-3)
    tdc = train(f"{job} algo=tdc algo.lr=0.005 algo.dual_lr_ratio=10").metrics
    assert (tdc["error/projected_bellman"], tdc["error/value"]) == pytest.approx(
        (0.007379, 1.93546), abs=1e-5
    )
    residual = train(f"{job} algo=msbe algo.lr=0.1").metrics
    assert residual["error/value"] == pytest.approx(1.93088, abs=1e-5)
    assert train(f"{job} algo=etd algo.lr=0.003").metrics["error/value"] < 0.05
    assert "bound to diverge" not in capsys.readouterr().out


def test_w_to_2w_grows_by_its_known_factor(train):
    assert weights(train("algo=td env=w_to_2w steps=100"))[0] == pytest.approx(2199.76, abs=0.01)
    assert weights(train("algo=residual env=w_to_2w steps=10"))[0] == pytest.approx(0.936**10)


@pytest.mark.parametrize(
    ("algo", "drift"),
    [("td", 0.149375), ("td algo.lam=0.5", 0.079069), ("mc", -0.025), ("msbe", -0.0188125)],
)
def test_mean_drift_on_the_spiral(train, algo, drift):
    result = train(f"algo={algo} env=spiral algo.expected=true algo.lr=1 steps=1")
    assert weights(result)[0] == pytest.approx(drift, abs=1e-6)


def test_divergence_is_a_result_and_spares_the_other_runs(train, capsys):
    job = "algo=td env=w_to_2w steps=400"
    result = train(f"{job} 'grid={{algo.lr:[0.001,0.1]}}'")
    assert [run["status"] for run in result.summary["runs"]] == ["ok", "diverged"]
    assert result.summary["status"] == "finished"
    assert "1 of 2 runs diverged at step 300" in capsys.readouterr().out
    assert weights(result)[0] == pytest.approx(1.0008**400)


@pytest.mark.parametrize(("start", "minimum"), [(2, 1.02210), (-2, -0.469613)])
def test_the_control_bellman_error_has_two_minima(train, start, minimum):
    job = f"algo=msbe env=two_minima algo.expected=true steps=100 algo.lr=0.2 model.init={start}"
    assert weights(train(job))[0] == pytest.approx(minimum, abs=1e-5)


@pytest.mark.parametrize(
    ("env", "rounds", "policy"),
    [("chain_walk", 2, "1100"), ("chain_walk_20", 4, "0" * 10 + "1" * 10)],
)
def test_exact_lspi_finds_the_optimal_policy(train, env, rounds, policy):
    agent = rl.load(train(f"algo=lspi env={env} algo.expected=true steps={rounds}").path)
    assert "".join(str(agent.act(state)) for state in range(len(policy))) == policy


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("algo", "left_rates"),
    [("q_learning", [0.868, 0.448, 0.119]), ("double_q", [0.462, 0.095, 0.063])],
)
def test_maximisation_bias(train, algo, left_rates):
    job = f"algo={algo} env=maximisation_bias runs=1000 log.every=1 eval.every=300 eval.episodes=0"
    steps = np.array([row["step"] for row in rows(train(job))], int).reshape(301, 1000)
    went_left = np.diff(steps, axis=0) - 1  # such an episode has two steps
    assert went_left.mean(axis=1)[[9, 99, 299]] == pytest.approx(left_rates, abs=0.05)


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("algo", "online", "deviation"),
    [("expected_sarsa", -21.0, 2.1), ("sarsa", -27.3, 8.9), ("q_learning", -50.0, 7.1)],
)
def test_returns_on_the_cliff(train, algo, online, deviation):
    result = train(f"algo={algo} env=cliff runs=100 log.every=100 eval.every=500 eval.episodes=0")
    mean = np.mean([run["metrics"]["train/return"] for run in result.summary["runs"]])
    assert mean == pytest.approx(online, abs=3 * deviation * np.sqrt(2 / 100))


def test_step_size_schedules(train):
    job = (
        "algo=td env=w_to_2w steps=4 algo.lr=0.5 algo.lr_decay=0.5 algo.lr_power=0.6 "
        "algo.lr_delay=10"
    )
    t = np.arange(4)
    rates = 0.5 * (1 - 0.5 * t / 4) * (1 + t / 10) ** -0.6
    assert weights(train(job))[0] == pytest.approx(np.prod(1 + 0.8 * rates))


@pytest.mark.compiled
def test_the_main_job_balances_the_pole(train):
    assert train("algo=lstd env=cartpole eval.episodes=50").metrics["eval/return"] >= 475


@pytest.mark.compiled
def test_the_sampled_truth_has_an_honest_standard_error(train):
    def stops_at_random(env, action):
        return {"terminated": env.np_random.random() < 0.3}

    result = train("algo=lstd policy=random steps=20000 gamma=0.9", env=Scripted(stops_at_random))
    assert rl.load(result.path).value(0) == pytest.approx(1 / (1 - 0.63), abs=0.06)
    assert 0.6 < result.metrics["error/value"] / result.metrics["error/value_se"] < 1.5


@pytest.mark.parametrize("algo", ["mc", "sarsa algo.lam=0.9"])
def test_control_from_another_behaviour_survives_long_episodes(train, algo):
    # Whole ratios would be near 3 on a third of the steps, and their products huge.
    outcomes = [
        envs.Outcome(s, a, 1, (s + 1) % 12, a - 2.0, s == 11) for s in range(12) for a in range(3)
    ]
    line = envs.FiniteMDP(outcomes, np.eye(12)[0])
    words = f"algo={algo} behaviour=random gamma=1 algo.epsilon=0.09 algo.lr=0.3 algo.lr_decay=1"
    agent = rl.load(train(f"{words} steps=3600 eval.episodes=0", env=line).path)
    later = -0.09 * np.arange(11, -1, -1)  # a random action costs 1 on average
    expected = later[:, None] + [-2, -1, 0]
    np.testing.assert_allclose([agent.q(s) for s in range(12)], expected, atol=0.4)
