"""A Pac-Man-like game. With some 2^200 sets of pellets, no table can hold it."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..kernels import Array, Frozen, kernel
from ..kernels.random import uniform
from .problem import Problem
from .spaces import Spaces

MAZE = [
    "####################",
    "#........##........#",
    "#.##.###.##.###.##.#",
    "#..................#",
    "#.##.#.######.#.##.#",
    "#....#...##...#....#",
    "####.###.##.###.####",
    "#......G....G......#",
    "#.##.#.##..##.#.##.#",
    "#....#.#....#.#....#",
    "#.##.#.######.#.##.#",
    "#..................#",
    "####.#.######.#.####",
    "#....#...##...#....#",
    "#.##.###.##.###.##.#",
    "#..#.....P......#..#",
    "##.#.#.######.#.#.##",
    "#....#...##...#....#",
    "#.##...#....#...##.#",
    "####################",
]
SIDE, GHOSTS = 20, 2
MOVES = (-SIDE, SIDE, -1, 1)  # up, down, left, right
CHASE = 0.5  # the chance that a ghost takes its shortest way to the player
PELLET, CAUGHT, CLEARED = 1.0, -10.0, 10.0
# The state vector: the player's cell, the ghosts' cells and previous cells, then the pellets.
PLAYER, GHOST, CAME_FROM, REMAINING, PELLETS = 0, 1, 1 + GHOSTS, 1 + 2 * GHOSTS, 2 + 2 * GHOSTS
FEATURES = 5


class PacMan(Problem):
    """Moves into a wall are masked. Ghosts never turn back.

    The observation has a row of features for each move: 1; a ghost can reach the cell; a ghost is
    near it; it has a pellet that is safe to eat; the distance from it to the nearest pellet.
    """

    state_size = PELLETS + SIDE**2
    time_limit = 1000
    can_borrow = False

    def __init__(self) -> None:
        cells = np.array(list("".join(MAZE)))
        self.open = cells != "#"
        self.distance = _distances(self.open)
        self.by_distance = np.argsort(self.distance, axis=1, kind="stable")
        ghosts, pellets = np.flatnonzero(cells == "G"), cells == "."
        parts: list[Any] = [np.flatnonzero(cells == "P"), ghosts, ghosts, [pellets.sum()], pellets]
        self.first_state = np.concatenate(parts).astype(float)
        self.spaces = Spaces.of(
            spaces.Box(0, 1, (len(MOVES), FEATURES)), spaces.Discrete(len(MOVES))
        )

    def reset(self, state: Array, rng: Array) -> None:
        for i in range(len(state)):
            state[i] = self.first_state[i]

    def step(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        player = int(state[PLAYER]) + MOVES[action]
        state[PLAYER] = player
        if _nearest_ghost(self, state, player) == 0:
            return CAUGHT, True
        eaten = state[PELLETS + player]
        state[PELLETS + player] = 0.0
        state[REMAINING] -= eaten
        if state[REMAINING] == 0:
            return PELLET + CLEARED, True
        for ghost in range(GHOSTS):
            _move_ghost(self, state, ghost, rng)
        caught = _nearest_ghost(self, state, player) == 0
        return PELLET * eaten + CAUGHT * caught, caught

    def observe(self, state: Array, obs: Array, legal: Array) -> None:
        for action in range(len(MOVES)):
            cell, row = int(state[PLAYER]) + MOVES[action], action * FEATURES
            legal[action] = self.open[cell]
            ghost = _nearest_ghost(self, state, cell)
            obs[row], obs[row + 1], obs[row + 2] = 1.0, ghost <= 1, ghost <= 3
            obs[row + 3] = state[PELLETS + cell] * (ghost > 1)
            obs[row + 4] = min(_nearest_pellet(self, state, cell) / (2 * SIDE), 1.0)


class PacManImage(PacMan):
    """The same game, seen as a 20 × 20 colour image: the player yellow, ghosts red, walls blue."""

    def __init__(self) -> None:
        super().__init__()
        image = spaces.Box(0, 255, (SIDE, SIDE, 3), np.uint8)
        self.spaces = Spaces.of(image, spaces.Discrete(len(MOVES)))

    def observe(self, state: Array, obs: Array, legal: Array) -> None:
        for cell in range(SIDE**2):
            obs[3 * cell], obs[3 * cell + 1] = 0, 128 if state[PELLETS + cell] else 0
            obs[3 * cell + 2] = 0 if self.open[cell] else 255
        player = int(state[PLAYER])
        obs[3 * player] = obs[3 * player + 1] = 255
        for ghost in range(GHOSTS):
            obs[3 * int(state[CAME_FROM + ghost])] = 64  # a trail, which shows where it is heading
        for ghost in range(GHOSTS):
            obs[3 * int(state[GHOST + ghost])] = 255
        for action in range(len(MOVES)):
            legal[action] = self.open[player + MOVES[action]]


@kernel
def _move_ghost(game: Frozen, state: Array, ghost: int, rng: Array) -> None:
    here, chasing = int(state[GHOST + ghost]), uniform(rng) < CHASE
    chosen, least = int(state[CAME_FROM + ghost]), np.inf
    for move in MOVES:
        if game.open[here + move] and here + move != state[CAME_FROM + ghost]:
            cost = uniform(rng) + chasing * game.distance[here + move, int(state[PLAYER])]
            if cost < least:
                chosen, least = here + move, cost
    state[GHOST + ghost], state[CAME_FROM + ghost] = chosen, here


@kernel
def _nearest_ghost(game: Frozen, state: Array, cell: int) -> int:
    nearest = SIDE**2
    for ghost in range(GHOSTS):
        nearest = min(nearest, game.distance[cell, int(state[GHOST + ghost])])
    return nearest


@kernel
def _nearest_pellet(game: Frozen, state: Array, cell: int) -> int:
    for rank in range(SIDE**2 if game.open[cell] else 0):
        other = game.by_distance[cell, rank]
        if state[PELLETS + other]:
            return int(game.distance[cell, other])
    return 0


def _distances(is_open: Array) -> Array:
    """Steps through the maze between any two cells; SIDE² to or from a wall."""
    reached, distance = np.diag(is_open), np.full((SIDE**2, SIDE**2), SIDE**2)
    for steps in range(SIDE**2):
        if not (new := reached & (distance > steps)).any():
            break
        distance[new] = steps
        reached = np.any([np.roll(new, move, axis=1) for move in MOVES], axis=0) & is_open
    return distance
