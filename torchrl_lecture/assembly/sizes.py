"""Refusing a job that cannot fit in memory, before it starts to fill it."""

import contextlib
import os

from ..acting.lanes import lane_type
from ..config.defaults import in_rounds
from ..config.tree import Config
from ..cores import cgroup_limits
from ..data.transitions import transition_type
from ..envs import Problem
from ..errors import TooManyRuns, UsageError
from ..learners.least_squares import BLOCK
from ..learners.window import LONGEST_WINDOW, looks_forward

SHARE_FOR_A_STUDY = 0.5  # of all memory


def check_size(
    config: Config, problem: Problem, engine: str, runs: int, size: int, evaluating: bool
) -> None:
    algo, step = config["algo"], transition_type(problem.spaces)
    weights = f"{runs:,} × {size:,} weights with algo={algo['name']}"
    needs = [(80.0 * runs * size, weights, "use fewer runs or fewer features")]
    if engine == "least_squares":  # a matrix for each run, its saved copy, and room to solve
        needs.append((8.0 * size**2 * (2 * runs + 3), weights, "use fewer features, or algo=td"))
        kept = BLOCK if evaluating else max(algo["memory"], algo["round"])
        held = 3.0 * runs * kept * step.itemsize
        needs.append((held, f"The data of {runs:,} runs", "lower algo.memory"))
    if looks_forward(algo) or algo["learner"] == "episodes":
        held = 2.0 * runs * (problem.time_limit or LONGEST_WINDOW) * step.itemsize
        needs.append((held, f"An episode for each of {runs:,} runs", "set env.time_limit"))
    if in_rounds(algo):
        lanes = runs * algo["copies"]
        each = 4.0 * algo["round"] * step.itemsize + 2 * lane_type(problem).itemsize
        needs.append((lanes * each, f"A round in {lanes:,} environments", "lower algo.round"))
    if algo.get("replay"):  # twice, as a checkpoint copies it
        held, each = runs * algo["replay"], 2.0 * (step.itemsize - step["second_obs"].itemsize)
        needs.append((held * each, f"A replay buffer of {held:,} steps", "lower algo.replay"))
    if engine == "torch":  # a minibatch, the layers' outputs and slopes, and a round's draws
        batch = algo.get("batch", 1) or algo["copies"] * algo["round"]
        if algo["learner"] == "on_policy":
            batch = min(batch, algo["copies"] * algo["round"])
        units = sum(config["model"]["hidden"]) if config["model"]["name"] == "mlp" else 0
        each = 2.0 * step.itemsize + 64 * units + 24 * algo.get("updates", 1)
        needs.append((runs * batch * each, f"A batch of {batch:,} steps", "lower algo.batch"))
    needed, what, remedy = max(needs)
    available = memory_bytes()
    fitting = max(int(SHARE_FOR_A_STUDY * available / needed * runs), 1)
    if fitting < runs and needed / runs < available and not config.get("part"):
        raise TooManyRuns(fitting, needed)
    if needed > available:
        raise UsageError(
            f"{what} would need about {needed / 2**30:,.1f} GiB, and there are "
            f"{available / 2**30:,.1f}; {remedy}."
        )


def memory_bytes() -> float:
    """The least of the machine's memory, a container's limit and the process's own."""
    limits = [float("inf")]
    with contextlib.suppress(ImportError):
        import resource  # not on Windows

        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    for file in ("memory.max", "memory/memory.limit_in_bytes"):
        limits += [numbers[0] for numbers in cgroup_limits(file)]
    return min(limit for limit in limits if limit > 0)
