"""A local Minari dataset. The environment that it names is never made."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from minari.dataset.minari_storage import MinariStorage

from ..envs import Spaces
from ..errors import UsageError, one_line
from ..kernels import Array
from .rows import Chunk, Source


class MinariSource(Source):
    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        folder = path / "data" if (path / "data").is_dir() else path
        try:
            # Without these, Minari would run the dataset's entry point to find them.
            if (
                not {"observation_space", "action_space"}
                <= MinariStorage.read_raw_metadata(folder).keys()
            ):
                raise ValueError("it does not state its spaces")
            self.storage = MinariStorage.read(folder)
        except (OSError, ValueError, KeyError) as error:
            raise UsageError(
                f"{path} cannot be read as a Minari dataset ({one_line(error)}); give its folder."
            ) from error
        self.spaces = Spaces.of(self.storage.observation_space, self.storage.action_space)
        self.discrete = bool(self.spaces.categories.all())

    def __iter__(self) -> Iterator[Chunk]:
        done = 0
        for episode in self.storage.get_episodes(range(self.storage.total_episodes)):
            obs, reward = (
                _side_by_side(self.spaces.layout, episode["observations"]),
                np.asarray(episode["rewards"], float),
            )
            if len(obs) != len(reward) + 1 or not np.isfinite([obs.sum(), reward.sum()]).all():
                raise UsageError(
                    f"Episode {episode['id']} of {self.name} has {len(obs)} observations for "
                    f"{len(reward)} steps; it needs one more than its steps, all finite."
                )
            actions = (
                [None] * len(reward)
                if self.spaces.controls
                else np.ravel(episode["actions"]).tolist()
            )
            yield {
                "row": done + 1 + np.arange(len(reward)),
                "episode": np.full(len(reward), episode["id"]),
                "obs": obs[:-1],
                "next_obs": obs[1:],
                "action": np.array(list(map(self.code_of_action, actions)), np.int64),
                "reward": reward,
                "terminated": np.asarray(episode["terminations"], bool),
                "truncated": np.asarray(episode["truncations"], bool),
            }
            done += len(reward)


def _side_by_side(layout: dict[str, Any], observations: Any) -> Array:
    if "parts" not in layout:
        return np.asarray(observations, float).reshape(len(observations), -1)
    parts = zip(layout["keys"], layout["parts"], strict=True)
    return np.column_stack([_side_by_side(part, observations[key]) for key, part in parts])
