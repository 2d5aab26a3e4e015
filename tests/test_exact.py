"""The expected numbers were computed apart from the package."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from torchrl_lecture import envs, features
from torchrl_lecture.exact import Chain, LinearTheory, optimal_values, start_value


def errors_at_the_limits(mdp, gamma, basis):
    chain = Chain(mdp, gamma)
    theory = LinearTheory(chain, mdp.feature_sets()[basis] if isinstance(basis, str) else basis)
    limits = "least_value_error", "td_fixed_point", "least_bellman_error", "least_td_error"
    return [chain.value_error(theory.x @ getattr(theory, limit)()) for limit in limits]


def long_walk():
    return envs.RandomWalk(1000, jump=100, left_reward=-1)


@pytest.mark.parametrize(
    ("make", "gamma", "basis", "expected"),
    [
        (envs.RandomWalk, 1, "inverted", [0, 0, 0, 0.101104]),
        (envs.RandomWalk, 1, "dependent", [0.086731, 0.213773, 0.221078, 0.192670]),
        (
            lambda: envs.RandomWalk(left_reward=-1, right=0.6),
            1,
            "dependent",
            [0.069767, 0.092986, 0.108880, 0.394650],
        ),
        (lambda: envs.RandomWalk(19, left_reward=-1), 1, np.eye(19), [0, 0, 0, 0.253572]),
        (long_walk, 1, features.Aggregation([0], [999]), [0.054377, 0.116735, 0.245899, 0.272379]),
        (long_walk, 1, features.Fourier([-1], [999], 5), [0.007825, 0.007924]),
        (long_walk, 1, features.Polynomial([0], [999], 5), [0.001000, 0.001016]),
        (long_walk, 1, features.Haar([0], [999], 3), [0.067696, 0.160525]),
        (envs.Boyan, 1, "own", [0, 0, 0, 1.513581]),
        (lambda: envs.Boyan(14), 0.95, "own", [0.035896, 0.039002, 0.041188, 0.955737]),
        (envs.APresplit, 1, "own", [0.353553, 0.353553, 0.395285, 0.395285]),
        (lambda: envs.SDERing().table, 0.9, features.Fourier([0], [2 * np.pi], 4, periodic=True),
         [None, 0.007652, 0.007666, 1.07779]),
        (envs.DiscreteRing, 0.9, np.eye(32), [0, 0, 0, 0.776327]),
    ],
)  # fmt: skip
def test_each_objective_has_its_known_minimum(make, gamma, basis, expected):
    for got, known in zip(errors_at_the_limits(make(), gamma, basis), expected, strict=False):
        assert known is None or got == pytest.approx(known, abs=6e-6)


def test_td_lambda_lies_between_td_and_monte_carlo():
    theory = LinearTheory(Chain(long_walk(), 1.0), features.Aggregation([0], [999]))
    errors = [theory.chain.value_error(theory.x @ theory.td_fixed_point(lam)) for lam in (0.5, 0.9)]
    assert errors == pytest.approx([0.079824, 0.055927], abs=1e-6)


def test_bairds_eigenvalues():
    baird = envs.Baird()
    theory = LinearTheory(Chain(baird, 0.99), baird.feature_sets()["own"])
    assert theory.eigenvalues().real == pytest.approx(
        [-0.23925, -0.022178, 0, *[4 / 7] * 5], abs=1e-6
    )
    assert [theory.td_diverges(lam) for lam in (0, 0.92, 0.93)] == [True, True, False]
    start = theory.x @ np.array([1, 1, 1, 1, 1, 1, 10, 1.0])
    assert theory.chain.value_error(start) == pytest.approx(5.31843, abs=1e-5)
    assert theory.projected_bellman_error(start) == pytest.approx(8.221408, abs=1e-5)


@pytest.mark.parametrize(
    ("make", "gamma", "expected"),
    [
        (lambda: envs.from_id("FrozenLake-v1"), 0.99, 0.542026),
        (lambda: envs.from_id("CliffWalking-v1"), 0.99, -12.247898),
        (lambda: envs.from_id("Taxi-v4"), 0.99, 6.327464),
        (envs.TicTacToe, 1, 191 / 192),
        (lambda: envs.TicTacToe(moves_first=False), 1, 874 / 945),
        (envs.ChainWalk, 0.9, 8.1),
        (lambda: envs.ChainWalk(20, (1, 20)), 0.9, 9.02262),
    ],
)
def test_optimal_start_values(make, gamma, expected):
    mdp = make()
    best = optimal_values(mdp, gamma)[mdp.start_states].max(axis=1)
    assert mdp.start[mdp.start_states] @ best == pytest.approx(expected, abs=5e-6)


def test_returns_of_given_policies():
    corridor, cliff, game = envs.ShortCorridor(), envs.from_id("CliffWalking-v1"), envs.TicTacToe()
    assert start_value(corridor, 1, [0.05, 0.95]) == pytest.approx(-44.2105, abs=1e-4)
    assert start_value(corridor, 1, [1, 0]) == -np.inf
    q = optimal_values(cliff, 1)
    best = q == q.max(axis=1, keepdims=True)
    soft = 0.025 + 0.9 * best / best.sum(axis=1, keepdims=True)
    assert start_value(cliff, 1, soft) == pytest.approx(-50.800, abs=1e-3)
    uniform = game.legal / np.maximum(game.legal.sum(axis=1, keepdims=True), 1)
    assert start_value(game, 1, uniform) == pytest.approx(0.584921 - 0.288095, abs=1e-6)


def test_the_finite_rings():
    chain = Chain(envs.ControlRing(), 0.9, action_values=True)
    limit = LinearTheory(chain, np.eye(64)).least_bellman_error()
    assert chain.value_error(limit) < 1e-9
    assert Chain(envs.DiscreteRing(), 0.9).values[[0, 16]] == pytest.approx(
        [19.2756, 3.14815], abs=1e-4
    )


@given(st.integers(0, 2**32), st.integers(2, 6), st.floats(0, 0.95))
def test_values_of_random_tables_equal_a_dense_solve(seed, states, gamma):
    rng = np.random.default_rng(seed)
    p, r = rng.dirichlet(np.ones(states), (states, 2)), rng.normal(size=(states, 2, states))
    policy = rng.dirichlet([1, 1], states)
    outcomes = [envs.Outcome(s, a, p[s, a, t], t, r[s, a, t]) for s, a, t in np.ndindex(p.shape)]
    mdp = envs.FiniteMDP(outcomes, np.full(states, 1 / states), policy=policy)
    step = np.einsum("sa,sat->st", policy, p)
    v = np.linalg.solve(np.eye(states) - gamma * step, np.einsum("sa,sat,sat->s", policy, p, r))
    np.testing.assert_allclose(Chain(mdp, gamma).values, v, atol=1e-9)
    q = (p * (r + gamma * v)).sum(-1)
    np.testing.assert_allclose(Chain(mdp, gamma, action_values=True).values, q.ravel(), atol=1e-9)
    d = Chain(mdp, gamma).weights
    np.testing.assert_allclose(d @ step, d, atol=1e-6)
