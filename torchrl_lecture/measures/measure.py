"""The form that every measure has."""

from ..kernels import Array


class Measure:
    names: tuple[str, ...] = ()
    costly = False  # taken every `eval.every`, and not at every log point

    def take(self) -> dict[str, Array]:
        """A value for each run, by metric name."""
        raise NotImplementedError

    def close(self) -> None:
        """Release any environments."""
