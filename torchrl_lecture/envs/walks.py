"""Random walks along a line, with an exit at each end."""

import numpy as np

from ..kernels import Array, Record
from .finite import FiniteMDP


class RandomWalk(FiniteMDP):
    """Start in the middle and go left or right with equal chance, by 1 to `jump` places.

    Leaving on the right pays 1, and on the left `left_reward`. The policy to be evaluated goes
    right with chance `right`; any value but ½ makes the problem off-policy.
    """

    def __init__(
        self, states: int = 5, jump: int = 1, left_reward: float = 0.0, right: float = 0.5
    ) -> None:
        state, action, distance = np.indices((states, 2, jump)).reshape(3, -1)
        target = state + np.where(action, 1, -1) * (distance + 1)
        leaves = (target < 0) | (target >= states)
        reached = np.where(leaves, state, target)
        reward = np.where(leaves, np.where(action, 1.0, left_reward), 0.0)
        super().__init__(
            np.column_stack(
                [state, action, np.full(len(state), 1 / jump), reached, reward, leaves]
            ),
            start=np.arange(states) == (states - 1) // 2,
            policy=[1 - right, right],
            behaviour=None if right == 0.5 else [0.5, 0.5],
        )

    def feature_sets(self) -> dict[str, Array]:
        """Rows of unit length: all features but the state's own, or a sliding band of them."""
        size = (self.states + 1) // 2
        lag = np.subtract.outer(np.arange(self.states), np.arange(size))
        sets = {"inverted": 1 - np.eye(self.states), "dependent": (lag >= 0) & (lag < size)}
        return {name: x / np.linalg.norm(x, axis=1, keepdims=True) for name, x in sets.items()}

    def borrow(self, obs: Array, later: Record, borrowed: Array) -> bool:
        exit_position = self.states if later.action else -1
        reached = exit_position if later.terminated else later.next_obs[0]
        position = obs[0] + reached - later.obs[0]
        borrowed[0] = min(max(position, 0), self.states - 1)
        return bool(position != borrowed[0])
