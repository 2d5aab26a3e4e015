"""Turning a sweep's sums into estimates, and withholding those that the log cannot support."""

from typing import NamedTuple

import numpy as np

from ..intervals import resampling_weights
from ..kernels import Array
from .sweep import Sweep

RESOLUTION = 1e-6  # without any noise, a ridge and rounding still leave this much doubt
MOST_UNTRIED = 0.01
MOST_CUT_OFF = 0.01
OVERSHOOT = 0.05  # of the possible values, which a good fit may exceed a little
LEAST_SAMPLE_SIZE = 100  # effective episodes; far below it, intervals cover half the time
LEAST_EPISODES = 30
LEAST_ROWS = 4000  # of a single trajectory
TITLES = {"doubly_robust": "Doubly robust", "fitted": "Fitted", "importance": "Importance sampling"}
NAMES = (
    *("estimate/value", "estimate/low", "estimate/high"),
    *(f"estimate/{kind}{end}" for kind in TITLES for end in ("", "_low", "_high")),
    *("estimate/sample_size", "estimate/untried"),
)


class Estimate(NamedTuple):
    samples: Array  # on the log itself, then on each resampling of its buckets
    no_interval: str = ""  # why not

    def numbers(self) -> list[float]:
        ends = [np.nan] * 2 if self.no_interval else np.nanpercentile(self.samples[1:], [2.5, 97.5])
        slack = RESOLUTION * max(abs(self.samples[0]), 1.0)
        return [self.samples[0], ends[0] - slack, ends[1] + slack]

    def __str__(self) -> str:
        value, low, high = self.numbers()
        if self.no_interval:
            return f"{value:.4g}, with no interval, as {self.no_interval}"
        return f"{value:.4g}, 95% interval {low:.4g} to {high:.4g}"


def verdict(sweep: Sweep) -> tuple[dict[str, float], list[str]]:
    """Metrics by name, and the same in sentences."""
    metrics = {"estimate/untried": sweep.untried}
    support = f"The log never tried {sweep.untried:.1%} of the policy's actions"
    if sweep.untried > MOST_UNTRIED:
        return metrics | {"estimate/fitted": np.inf}, [
            f"{support}, so it supports no estimate; log more of them."
        ]
    if sweep.weighted:
        metrics["estimate/sample_size"] = sweep.weighted.sample_size
        support += f"; the effective sample size is {sweep.weighted.sample_size:,.0f} episodes"

    found, notes = _estimates(sweep), []
    known = {kind: one for kind, one in found.items() if isinstance(one, Estimate)}
    for kind, one in known.items():
        metrics |= zip(
            (f"estimate/{kind}{end}" for end in ("", "_low", "_high")), one.numbers(), strict=True
        )
    headline = next(
        (kind for kind in TITLES if kind in known and not known[kind].no_interval), "fitted"
    )
    metrics |= zip(NAMES[:3], known[headline].numbers(), strict=True)
    where = "at the start of an episode" if sweep.log.episodes > 1 else "over the logged states"
    notes.append(f"Value {where}: {known[headline]} ({TITLES[headline].lower()}).")
    notes += [
        f"  {TITLES[kind]}: {found[kind]}." for kind in TITLES if kind in found and kind != headline
    ]
    return metrics, [*notes, f"  {support}.", *_beyond_reach(sweep, metrics["estimate/value"])]


def _beyond_reach(sweep: Sweep, value: float) -> list[str]:
    """A return is at least one reward, and at most a discounted sum of them without end."""
    gamma = sweep.job.setup.gamma
    rewards = np.array([sweep.least_reward, sweep.greatest_reward])
    with np.errstate(all="ignore"):
        ends = np.append(rewards, np.where(rewards == 0, 0.0, rewards / (1 - gamma)))
    low, high = ends.min(), ends.max()
    if abs(value - np.clip(value, low, high)) <= OVERSHOOT * np.abs(ends[np.isfinite(ends)]).max():
        return []
    return [
        f"  That cannot be right: the logged rewards allow only {low:.4g} to {high:.4g}. Use other "
        "features, or log more."
    ]


def _estimates(sweep: Sweep) -> dict[str, Estimate | str]:
    log, weighted = sweep.log, sweep.weighted
    draws = np.vstack([np.ones(sweep.buckets), resampling_weights(sweep.buckets)])
    at_starts = draws @ sweep.start_values / (draws @ sweep.starts)
    too_few = ""
    if 1 < log.episodes < LEAST_EPISODES:
        too_few = f"the log has under {LEAST_EPISODES} episodes"
    elif log.episodes < 2 and len(log) < LEAST_ROWS:
        too_few = f"the trajectory has under {LEAST_ROWS:,} rows"

    if sweep.job.policy is None:
        return {"fitted": Estimate(at_starts, "the policy was chosen to look good on this log")}
    fitted = Estimate(at_starts, "only one pass of algo=lstd gives the fitted estimate one")
    if sweep.influence:
        fitted = Estimate(at_starts + draws @ sweep.influence.by_bucket(), too_few)
    if weighted is None:
        need = "needs several episodes" if log.episodes < 2 else "needs an action_prob column"
        return {"fitted": fitted, "importance": need, "doubly_robust": need}

    if not sweep.on_policy and weighted.sample_size < LEAST_SAMPLE_SIZE:
        too_few = f"the effective sample size is under {LEAST_SAMPLE_SIZE}"
    rewards, errors = weighted.totals(draws)
    if weighted.cut_off > MOST_CUT_OFF:
        # The model supplies what was cut off, and resampling with the model fixed misses its error.
        too_few = (
            too_few or f"episodes are cut off with {weighted.cut_off:.0%} of their return to come"
        )
        importance = "withheld, as it would miss the return after episodes are cut off"
        return {
            "fitted": fitted,
            "importance": importance,
            "doubly_robust": Estimate(at_starts + errors, too_few),
        }
    return {
        "fitted": fitted,
        "importance": Estimate(rewards, too_few),
        "doubly_robust": Estimate(at_starts + errors, too_few),
    }
