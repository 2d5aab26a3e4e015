"""The form that every measure has."""

from ..kernels import Array


class Measure:
    names: tuple[str, ...] = ()
    costly = False  # taken every `eval.every`, and not at every log point

    def take(self) -> dict[str, Array]:
        """A value for each run, by metric name."""
        raise NotImplementedError

    def conclude(self) -> tuple[dict[str, Array], list[str]]:
        """What is measured only at the end, and sentences about it for the user."""
        return {}, []

    def true_values(self, observations: Array) -> Array | None:
        """V of the evaluated policy, or V*, at the observations of a landscape."""
        return None

    def close(self) -> None:
        """Release any environments."""
