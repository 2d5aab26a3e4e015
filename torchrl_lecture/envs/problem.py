"""What the rest of the package needs from an environment."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from ..kernels import Array, Compilable, Frozen, Record, dispatch, kernel
from ..kernels.arrays import copy_into
from .spaces import Spaces

if TYPE_CHECKING:
    from .finite import FiniteMDP

# How a step ended. Simple dynamics return the bool `terminated`, which is one of the first two.
RUNNING, TERMINATED, TRUNCATED, FAILED = range(4)

reset = dispatch("reset")
overrule = dispatch("overrule")
step = dispatch("step")
execute = dispatch("execute")
branch = dispatch("branch")
observe = dispatch("observe")
borrow = dispatch("borrow")


class Problem(Compilable):
    """An environment as kernels over a vector of `state_size` numbers, which the caller owns.

    A subclass sets `spaces` and writes `reset` and `step`.
    """

    kernel_methods: ClassVar[tuple[str, ...]] = (
        *("reset", "overrule", "step", "execute", "branch", "observe", "borrow"),
    )

    spaces: Spaces
    state_size = 1
    time_limit = 0  # steps in an episode; 0 for no limit
    can_branch = True
    waits = False  # a step waits for another process, so each lane is worth a thread

    # A prediction problem brings its policy: action probabilities, by state or for all states.
    policy: Array | None = None
    behaviour: Array | None = None

    def reset(self, state: Array, rng: Array) -> None:
        """Write a start state."""
        raise NotImplementedError

    def step(self, state: Array, action: Any, rng: Array) -> tuple[float, int]:
        """Advance `state` in place; return the reward and how the step ended."""
        raise NotImplementedError

    def overrule(self, lane: Record) -> None:
        """A log puts its own action, and the chance that it had, in place of the one drawn."""

    def execute(self, lane: Record) -> tuple[float, int]:
        reward, outcome = step(self, lane.state, lane.transition.action, lane.env_rng)
        return reward, outcome

    def branch(self: Frozen, state: Array, action: int, rng: Array) -> tuple[float, int]:
        """Step a copy of the state, leaving the episode where it is."""
        reward, outcome = step(self, state, action, rng)
        return reward, outcome

    def observe(self, state: Array, obs: Array, legal: Array) -> None:
        """Write what the agent sees. `legal` starts all true, for problems without masks."""
        copy_into(obs, state)

    def borrow(self, obs: Array, later: Record, borrowed: Array) -> bool:
        """Write `obs` moved by the step of `later`; return whether that is terminal."""
        add_step(obs, later, borrowed)
        return False

    @property
    def can_borrow(self) -> bool:
        """Whether adding one step to another state has a meaning."""
        addable = not (self.spaces.categories.any() or self.spaces.image)
        return addable or type(self).borrow is not Problem.borrow

    @property
    def table(self) -> FiniteMDP | None:
        """The transition table, where exact answers can be had."""
        return None

    def true_values(self, observations: Array, gamma: float) -> Array | None:
        """V of the problem's own policy, where it has a closed form."""
        return None

    def feature_sets(self) -> dict[str, Array]:
        """Features that belong to the problem, each [states, size]. The usual set is "own"."""
        return {}

    # Only environments that keep state outside the vector need the rest.

    def instance(self, states: Array) -> Problem:
        """The object that simulates one episode at a time in each row of `states`."""
        return self

    @property
    def error(self) -> BaseException | None:
        """Why a step FAILED."""
        return None

    def history(self, slot: int) -> Any:
        """What `replay` needs, beside the state vector, to bring an episode back."""
        return None

    def replay(self, slot: int, history: Any, obs: Array, noise: Sequence[int] = ()) -> bool:
        """Bring an episode back, with fresh `noise` if given. False if it does not reach `obs`."""
        return True

    def close(self) -> None:
        """Release what `instance` opened."""


class SteeredProblem(Problem):
    """A problem whose `step` takes a vector action, in the environment's own units."""

    can_branch = False

    def execute(self, lane: Record) -> tuple[float, int]:
        reward, outcome = step(self, lane.state, lane.command, lane.env_rng)
        return reward, outcome

    def branch(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        return 0.0, FAILED


@kernel
def add_step(obs: Array, later: Record, borrowed: Array) -> None:
    for i in range(len(obs)):
        borrowed[i] = obs[i] + later.next_obs[i] - later.obs[i]
