import copy
import math
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from torchrl_lecture import envs
from torchrl_lecture.config.files import options
from torchrl_lecture.envs.as_gym import ProblemEnv
from torchrl_lecture.kernels.random import normal, random_bits

TWINS = {
    "CartPole-v1": envs.CartPole,
    "MountainCar-v0": envs.MountainCar,
    "Acrobot-v1": envs.Acrobot,
}


@pytest.mark.parametrize("env_id", TWINS)
def test_dynamics_match_gymnasium_step_for_step(env_id):
    theirs, ours = gym.make(env_id), ProblemEnv(TWINS[env_id]())
    assert ours.observation_space == theirs.observation_space
    assert ours.problem.time_limit == theirs.spec.max_episode_steps
    rng, ends = np.random.default_rng(0), 0
    for episode in range(8):
        obs, over = theirs.reset(seed=episode)[0], False
        ours.reset(seed=episode)
        while not over:
            ours.state[:] = theirs.unwrapped.state
            # Pumping energy in reaches the walls and the goal, which random actions would not.
            action = (theirs.action_space.n - 1) * int((obs[-1] > 0) != (rng.random() < 0.1))
            (obs, *expected, _), (seen, *got, _) = theirs.step(action), ours.step(action)
            np.testing.assert_allclose(seen, obs, atol=1e-6)
            np.testing.assert_allclose(ours.state, theirs.unwrapped.state, atol=1e-6)
            assert got[:2] == expected[:2]
            over, ends = any(expected[1:]), ends + got[1]
    assert ends > 0


def test_the_pendulum_matches_gymnasium_step_for_step():
    theirs, ours = gym.make("Pendulum-v1"), ProblemEnv(envs.Pendulum())
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    theirs.reset(seed=0)
    ours.reset(seed=0)
    for step in range(199):
        ours.state[:] = theirs.unwrapped.state
        action = np.float32([2.5 * np.sign(ours.state[1]) if step % 5 else 0.3])
        (obs, reward, *_), (seen, paid, *_) = theirs.step(action), ours.step(action)
        np.testing.assert_allclose([*seen, paid], [*obs, reward], atol=1e-5)


@pytest.mark.parametrize("env_id", TWINS)
def test_start_states_cover_gymnasiums_range(env_id):
    both = gym.make(env_id), ProblemEnv(TWINS[env_id]())
    theirs, ours = (np.array([env.reset(seed=i)[0] for i in range(400)]) for env in both)
    for statistic in (np.min, np.max):
        np.testing.assert_allclose(statistic(ours, 0), statistic(theirs, 0), atol=0.005)


@pytest.mark.filterwarnings("ignore:.*(infinity|render|symmetric)")
@pytest.mark.parametrize("name", sorted(set(options("env")) - {"gym", "custom"}))
def test_every_problem_passes_gymnasiums_checker(name):
    check_env(gym.make(f"torchrl_lecture/{name}-v0").unwrapped, skip_render_check=True)


def test_a_registered_problem_can_be_copied_and_pickled():
    env = gym.make("torchrl_lecture/ring-v0", epsilon=0.2)
    env.reset(seed=1)
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
    assert len({twin.step(0)[0].item() for twin in twins}) == 1


def test_the_generator_is_numpys_sfc64():
    reference = np.random.SFC64(3)
    state = reference.state["state"]["state"].copy()
    assert [random_bits(state) for _ in range(50)] == reference.random_raw(50).tolist()
    draws = np.array([normal(state) for _ in range(4000)])
    assert (draws.mean(), draws.std()) == pytest.approx((0, 1), abs=0.05)


def test_eight_puzzle_has_the_known_depths():
    puzzle = envs.EightPuzzle()
    assert (puzzle.states, puzzle.depth.max()) == (181_440, 31)
    assert puzzle.depth.mean() == pytest.approx(21.9724, abs=1e-4)
    hardest = {"".join(f"{t:.0f}" for t in b) for b in puzzle.observations[puzzle.depth == 31]}
    assert hardest == {"647850321", "867254301"}


@pytest.mark.parametrize(
    ("problem", "gamma", "state", "value"),
    [(envs.LQG(), 0.9, [2.0], -8.30258 - 4 * 3.69004)],
)
def test_lqg_closed_form(problem, gamma, state, value):
    assert problem.true_values(np.array([state]), gamma)[0] == pytest.approx(value, abs=1e-4)
    integrator = gym.make("torchrl_lecture/double_integrator-v0").unwrapped.problem
    values = integrator.true_values(np.array([[0, 0], [1, 0], [0, 1.0]]), 0.95)
    assert -values == pytest.approx(2.99078 + np.array([0, 10.1941, 5.54681]), abs=1e-4)


def test_borrowing_wraps_around_a_ring():
    later = np.rec.array([([6.0], [0.5])], dtype=[("obs", float, 1), ("next_obs", float, 1)])[0]
    borrowed = np.zeros(1)
    envs.SDERing().borrow(np.array([5.9]), later, borrowed)
    assert borrowed[0] == pytest.approx((5.9 + 0.5 + 2 * math.pi - 6.0) % (2 * math.pi))


def test_pacman_masks_walls_and_shows_the_same_game_in_both_forms():
    rows, image = (gym.make(f"torchrl_lecture/{name}-v0") for name in ("pacman", "pacman_image"))
    (features, info), (picture, _) = rows.reset(seed=0), image.reset(seed=0)
    assert info["action_mask"].tolist() == [0, 0, 1, 1]
    assert (features.shape, picture.shape, picture.dtype) == ((4, 5), (20, 20, 3), np.uint8)
    assert picture[15, 9].tolist() == [255, 255, 0]
    rng, over, total = np.random.default_rng(0), False, 0
    while not over:
        action = rng.choice(np.flatnonzero(info["action_mask"]))
        _, reward, over, _, info = rows.step(action)
        picture, *outcome = image.step(action)[:3]
        assert outcome == [reward, over]
        total += reward
    pellets = "".join(envs.pacman.MAZE).count(".")
    assert total + 10 == pellets - (picture[..., 1] == 128).sum()


def test_a_table_that_the_environment_does_not_follow_is_not_used():
    doubled = gym.wrappers.TransformReward(gym.make("CliffWalking-v1"), lambda r: 2 * r)
    assert envs.from_object(doubled).table is None
    assert envs.from_id("CliffWalking-v1").table.states == 48
