"""From rows to transitions. No pair crosses an episode's end, and no terminal state is invented."""

from typing import Any

import numpy as np

from ..errors import UsageError
from ..kernels import Array, record_type
from .describe import column_of, periods_of, spaces_of, wrapped
from .rows import Source, Spool, spooled


class Log:
    """`transitions` holds rows that have a successor or are terminal, in the package's terms."""

    def __init__(self, source: Source, settings: dict[str, Any]) -> None:
        rows = spooled(source)
        self.name, self.roles = source.name, set(rows.dtype.names or ())
        self.spaces = spaces_of(rows, source, settings)
        self.periods = periods_of(settings, self.spaces.dimensions)
        labels = self.spaces.action_labels or []
        self._action_of = np.array([labels.index(a) if a in labels else 0 for a in source.actions])
        obs = (np.float64, (self.spaces.dimensions,))
        self.transitions = Spool(
            record_type(
                obs=obs,
                next_obs=obs,
                reward=np.float64,
                chance=np.float64,
                action=np.int64,
                episode=np.int64,  # its id, or else its number
                first=np.bool_,  # an episode begins here, and not just a stretch after a gap
                terminated=np.bool_,
                ends=np.bool_,  # the next transition does not go on from this one
            )
        )
        self.episodes, self._begins, self._begun = 0, True, 0
        for _, piece in rows.pieces(overlap=2):
            self.transitions.append(self._paired(piece, min(len(piece), rows.at_once)))
        if not self.transitions.length:
            raise UsageError(
                f"No row of {self.name} has a next observation; check that episodes have several "
                "rows and that step counts up by 1, or add next_obs."
            )
        self.transitions.finish()
        self.counts = {
            "read": rows.length + source.empty_rows,
            "used": self.transitions.length,
            "without_successor": rows.length - self.transitions.length,
            "empty": source.empty_rows,
        }

    def __len__(self) -> int:
        return self.transitions.length

    def _paired(self, rows: Array, count: int) -> Array:
        """The transitions of the first `count` rows. The others only show how those go on."""
        terminated, has_next = column_of(rows, "terminated"), "next_obs" in self.roles
        over = terminated | column_of(rows, "truncated")
        same = np.append(np.diff(column_of(rows, "episode", 0)) == 0, False)
        if "episode" in self.roles:
            self._refuse(
                rows, over & same, "follows the end of its episode; give it a new episode id"
            )
        same &= ~over
        follows = same.copy()
        if "step" in self.roles:
            strides = np.append(np.diff(rows["step"]), 1)
            self._refuse(
                rows,
                same & (strides <= 0),
                "repeats a step of its episode; delete it, or add an episode column",
            )
            follows &= strides == 1
        obs = self._indexed(rows["obs"])
        next_obs = np.concatenate([obs[1:], obs[-1:]])
        if has_next:
            given = self._indexed(np.where(terminated[:, None], rows["obs"], rows["next_obs"]))
            follows, next_obs = follows & (given == next_obs).all(axis=1), given
        usable = follows | terminated | has_next
        first = np.append(self._begins, ~same[:-1])
        numbers = self._begun + np.cumsum(first)
        self._begins, self._begun = not same[count - 1], numbers[count - 1]

        paired = np.zeros(len(rows), self.transitions.dtype)
        paired["obs"], paired["next_obs"], paired["reward"] = obs, next_obs, rows["reward"]
        paired["chance"], paired["action"] = (
            column_of(rows, "action_prob", 1.0),
            self._action_of[rows["action"]],
        )
        paired["episode"] = rows["episode"] if "episode" in self.roles else numbers
        paired["first"], paired["terminated"] = first, terminated
        paired["ends"] = ~(follows & np.append(usable[1:], False))
        kept = (
            paired[:count] if usable[:count].all() else paired.take(np.flatnonzero(usable[:count]))
        )
        self.episodes += int(kept["first"].sum())
        return kept

    def _indexed(self, observations: Array) -> Array:
        observations = wrapped(observations, self.periods)
        if labels := self.spaces.layout.get("labels"):
            return np.column_stack(list(map(np.searchsorted, labels, observations.T))).astype(float)
        return observations - self.spaces.starts if self.spaces.starts.any() else observations

    def _refuse(self, rows: Array, before_it: Array, complaint: str) -> None:
        if before_it.any():
            raise UsageError(
                f"Row {rows['row'][before_it.argmax() + 1]} of {self.name} {complaint}."
            )
