"""Tabulating a run's values and policy, where states have one or two dimensions."""

import numpy as np

from ..architecture.networks import ACTION_VALUES, POLICY
from ..assembly.job import Job
from ..kernels import Array
from ..storage.landscape import Landscape
from .measure import Measure

POINTS = {1: 200, 2: 48}  # along each axis of a continuous space
MOST_STATES = 5000
UNBOUNDED_REACH = 3.0


class Surveyor:
    def __init__(self, job: Job, measures: list[Measure]) -> None:
        self.job, self.axes, self.is_map = job, list[Array](), False
        spaces, mdp, features = job.problem.spaces, job.problem.table, job.config["features"]
        if spaces.dimensions > 2 or spaces.controls or (spaces.states or 0) > MOST_STATES:
            return
        if mdp is not None:
            if spaces.dimensions > 1 or len(np.unique(mdp.observations)) < mdp.states:
                return
            self.observations, self.legal = mdp.observations, mdp.legal
            self.is_map = mdp.map_shape is not None
            self.axes = list(map(np.arange, mdp.map_shape or ())) or [mdp.observations[:, 0]]
        else:
            low = features.get("low") or np.nan_to_num(spaces.low, neginf=-UNBOUNDED_REACH)
            high = features.get("high") or np.nan_to_num(spaces.high, posinf=UNBOUNDED_REACH)
            self.axes = [
                np.arange(count) if count else np.linspace(first, last, POINTS[spaces.dimensions])
                for count, first, last in zip(spaces.categories, low, high, strict=True)
            ]
            mesh = np.meshgrid(*self.axes, indexing="ij")
            self.observations = np.stack(mesh, axis=-1).reshape(-1, spaces.dimensions)
            self.legal = np.ones((len(self.observations), spaces.actions), bool)
        truths = (measure.true_values(self.observations) for measure in measures)
        self.truth = next((truth for truth in truths if truth is not None), None)
        self.shown = mdp.occupied() if mdp else self.legal.any(axis=1)

    def survey(self) -> Landscape | None:
        """Of the first run that has not diverged."""
        if not self.axes:
            return None
        job, run = self.job, int(self.job.setup.lanes.alive.argmax())
        outputs = job.setup.outputs_of(run, self.observations)
        tables = {} if self.truth is None or job.head == POLICY else {"true value": self.truth}
        if job.policy is None:
            allowed = np.where(self.legal, outputs, -np.inf)
            tables["action"] = allowed.argmax(axis=1) + job.problem.spaces.first_action
            if job.head == ACTION_VALUES:
                tables["value"] = allowed.max(axis=1)
        elif job.head == ACTION_VALUES:
            tables["value"] = (outputs * job.policy.tabulate(self.observations, self.legal)).sum(1)
        else:
            tables["value"] = outputs[:, 0]
        shape = [len(axis) for axis in self.axes]
        tables = {n: np.where(self.shown, t, np.nan).reshape(shape) for n, t in tables.items()}
        return Landscape(int(job.study.numbers[run]), self.axes, self.is_map, tables)
