"""Settings that were typed, and that this job would never read."""

from collections.abc import Callable, Iterator

from ..config.defaults import in_rounds, learns_policy
from ..config.tree import Config
from ..errors import UsageError

EXPLORING = "algo.epsilon algo.epsilon_decay algo.epsilon_span"
LSPI = "algo.round algo.solves algo.memory"
EVALUATING = "eval.episodes eval.time_limit eval.max_steps eval.sample"


def check_idle(
    config: Config, evaluating: bool, lenient: bool, notify: Callable[[str], None]
) -> None:
    """In a sweep, which mixes methods, and for what only measures, this is a notice."""
    typed = {key for key, value in config["asked"].items() if value} | set(config["grid"])
    for keys, reason in _idle(config, evaluating):
        for key in sorted(typed.intersection(keys.split())):
            if not lenient and key.startswith("algo."):
                raise UsageError(f"{key} has no effect {reason}; leave it out.")
            notify(f"Skipping {key}, which has no effect {reason}.")


def _idle(config: Config, evaluating: bool) -> Iterator[tuple[str, str]]:
    algo = config["algo"]
    if evaluating:
        yield f"{EXPLORING} {EVALUATING}", "when a given policy is evaluated"
    if algo["learner"] == "least_squares" and (evaluating or algo["expected"]):
        yield LSPI, "unless a policy is learned from samples"
    if algo["learner"] == "online" and not in_rounds(algo):
        yield (
            "algo.copies algo.round algo.updates algo.warmup algo.normalise",
            "without algo.replay",
        )
    if not algo.get("target_every"):
        yield "algo.tau", "without algo.target_every"
    if algo.get("expected"):
        sampled = "batch copies round epochs critic_lr baseline normalise normalise_reward ridge"
        yield " ".join(f"algo.{name}" for name in sampled.split()), "on expected updates"
    if algo["learner"] == "episodes" and not algo["baseline"]:
        yield "algo.dual_lr_ratio", "without algo.baseline"
    if not (algo.get("lr_power") or "algo.lr_power" in config["grid"]):
        yield "algo.lr_delay", "without algo.lr_power"
    if not (algo.get("epsilon_decay") or "algo.epsilon_decay" in config["grid"]):
        yield "algo.epsilon_span", "without algo.epsilon_decay"
    if not learns_policy(algo):
        yield "eval.sample", "on a greedy policy"
