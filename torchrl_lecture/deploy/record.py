"""Writing played episodes as a log that data=file reads."""

import csv
import io
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..envs import Spaces
from ..errors import UsageError
from ..kernels import Array
from ..storage.folder import replacing


@contextmanager
def recording(path: Path | None, spaces: Spaces) -> Iterator[Callable[[Array], None] | None]:
    if path is None:
        yield None
        return
    if spaces.controls:
        raise UsageError(
            "A log has one action a row, and these actions are vectors; do not record."
        )
    names = ["obs"] if spaces.dimensions == 1 else [f"obs_{i}" for i in range(spaces.dimensions)]
    numbers, discrete = itertools.count(), spaces.categories.all()

    def entries(observations: Array) -> list[list[float]]:
        shown = observations + spaces.starts
        return list(shown.astype(int if discrete else float).T.tolist())

    def write(steps: Array) -> None:
        columns = [
            [next(numbers)] * len(steps),
            steps["age"].tolist(),
            *entries(steps["obs"]),
            (steps["action"] + spaces.first_action).tolist(),
            *(steps[name].tolist() for name in ("chance", "reward", "terminated", "truncated")),
            *entries(steps["next_obs"]),
        ]
        writer.writerows(zip(*columns, strict=True))

    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="", write_through=True)
        writer = csv.writer(text)
        middle = ["action", "action_prob", "reward", "terminated", "truncated"]
        writer.writerow(["episode", "step", *names, *middle, *(f"next_{name}" for name in names)])
        yield write
        text.detach()
