import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from torchrl_lecture import envs, features

LOW, HIGH = np.array([-1.0, 0.0, 2.0]), np.array([1.0, 4.0, 3.0])
POINTS = np.random.default_rng(0).uniform(LOW, HIGH, (20, 3))
Z = (POINTS - LOW) / (HIGH - LOW)


def dense(basis, observations):
    indices, values = basis.sparse(np.asarray(observations, float))
    matrix = np.zeros((*indices.shape[:-1], basis.size))
    np.put_along_axis(matrix, indices, values, axis=-1)
    return matrix


def grid(count):
    return np.array(list(itertools.product(range(count), repeat=3)))


@pytest.mark.compiled
def test_fourier_is_the_cosine_formula():
    c = grid(6)
    norms = np.maximum(np.linalg.norm(c, axis=1), 1)
    expected = np.cos(np.pi * Z @ c.T) / np.sqrt(norms)
    np.testing.assert_allclose(dense(features.Fourier(LOW, HIGH, 5), POINTS), expected, atol=1e-12)


def test_periodic_fourier_has_sines():
    basis = features.Fourier([0], [2 * np.pi], order=2, damped=False, periodic=True)
    expected = [1, np.cos(0.7), np.sin(0.7), np.cos(1.4), np.sin(1.4)]
    np.testing.assert_allclose(dense(basis, [[0.7]])[0], expected)
    c = np.repeat(grid(7)[7**3 // 2 :] - 3, 2, axis=0)[1:]
    sines = (np.arange(len(c)) % 2 == 0) & c.any(axis=1)
    expected = np.where(sines, np.sin(2 * np.pi * Z @ c.T), np.cos(2 * np.pi * Z @ c.T))
    basis = features.Fourier(LOW, HIGH, order=3, damped=False, periodic=True)
    np.testing.assert_allclose(dense(basis, POINTS), expected, atol=1e-12)


def test_rbf_is_the_gaussian_formula():
    distances = ((Z[:, None] - grid(4) / 3) ** 2).sum(-1)
    got = dense(features.RBF(LOW, HIGH, centres=4, width=0.6), POINTS)
    np.testing.assert_allclose(got, np.exp(-distances / (2 * 0.2**2)), atol=1e-14)


def test_polynomial_has_every_monomial_once():
    expected = np.array([((2 * Z - 1) ** p).prod(1) for p in grid(4) if p.sum() <= 3]).T
    got = dense(features.Polynomial(LOW, HIGH, degree=3), POINTS)
    np.testing.assert_allclose(np.sort(got, axis=1), np.sort(expected, axis=1))


def test_haar_is_the_haar_matrix_and_its_products():
    haar = np.array([[1, 1, 1, 0], [1, 1, -1, 0], [1, -1, 0, 1], [1, -1, 0, -1]])
    cells = np.array(list(itertools.product(range(4), repeat=2)))
    got = dense(features.Haar([0, 0], [3, 3], levels=2), cells)
    np.testing.assert_array_equal(got, np.kron(haar, haar))


def test_aggregation_makes_equal_groups_of_states():
    got = dense(features.Aggregation([0], [999], groups=10), np.arange(1000)[:, None])
    np.testing.assert_array_equal(got.argmax(axis=1), np.arange(1000) // 100)


def test_tiles_shared_fall_in_a_straight_line_with_distance():
    x = dense(features.Tiles([0], [8], tilings=8, tiles=8), 3.01 + np.arange(9)[:, None] / 8)
    assert (x @ x[0]).tolist() == [8, 7, 6, 5, 4, 3, 2, 1, 0]


@given(st.lists(st.floats(allow_nan=False, width=32), min_size=2, max_size=2))
def test_any_value_gives_valid_indices_even_where_low_is_high(obs):
    for kind in (
        features.Tiles,
        features.Aggregation,
        features.Haar,
        features.Fourier,
        features.RBF,
    ):
        basis = kind(np.array([0.0, 1.0]), np.array([1.0, 1.0]))
        indices, values = basis.sparse(np.array([obs]))
        assert 0 <= indices.min() <= indices.max() < basis.size
        assert np.isfinite(values).all()


def test_afterstates_are_the_boards_that_the_table_leads_to():
    puzzle = envs.EightPuzzle()
    pairs = puzzle.pair[::5000]
    x = dense(features.Afterstates(puzzle.spaces), puzzle.observations[pairs // 4])
    boards = x[np.arange(len(pairs)), pairs % 4].reshape(-1, 9, 9).argmax(-1)
    np.testing.assert_array_equal(boards, puzzle.observations[puzzle.next_state[::5000]])
