"""Settings that were typed, and that this job would never read."""

from collections.abc import Callable, Iterator

from ..config.defaults import in_rounds, is_natural, learns_policy
from ..config.tree import Config
from ..errors import UsageError

EXPLORING = "algo.epsilon algo.epsilon_decay algo.epsilon_span"
GREEDY = ("max", "double")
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
    algo, lams = config["algo"], config["grid"].get("algo.lam", [])
    if algo.get("n", 1) > 1 and algo.get("view") == "backward" and 0 in lams and any(lams):
        raise UsageError(
            "With algo.n, λ = 0 stands for the plain n-step return, which is λ = 1; to compare "
            "values of λ, add algo.view=forward."
        )


def _idle(config: Config, evaluating: bool) -> Iterator[tuple[str, str]]:
    algo = config["algo"]
    if evaluating:
        yield f"{EXPLORING} {EVALUATING}", "when a given policy is evaluated"
    if evaluating and algo.get("values") != "q":
        yield "algo.target", "on state values"
    if (config["behaviour"] or {}).get("name", "none") != "none" and algo.get("target") in GREEDY:
        yield EXPLORING, "when a given behaviour explores"
    if config["model"]["name"] == "linear" and config["features"]["name"] != "custom":
        yield "algo.dual", "on a linear model"
    if algo["learner"] == "least_squares":
        yield "optimizer engine", "on least squares"
    if algo["learner"] == "least_squares" and (evaluating or algo["expected"]):
        yield LSPI, "unless a policy is learned from samples"
    if algo["learner"] == "online" and not in_rounds(algo):
        yield (
            "algo.copies algo.round algo.updates algo.warmup algo.normalise",
            "without algo.replay",
        )
    if algo.get("view") == "forward" and not any(config["grid"].get("algo.lam", [algo.get("lam")])):
        yield "algo.n", "on the λ-return with algo.lam=0"
    if algo.get("replay") and config["loss"]["name"] != "custom":
        yield "algo.lam", "on replayed steps, which come in no order"
    if not algo.get("target_every"):
        yield "algo.tau", "without algo.target_every"
    if algo.get("expected"):
        sampled = "batch copies round epochs critic_lr baseline normalise normalise_reward ridge"
        yield " ".join(f"algo.{name}" for name in sampled.split()), "on expected updates"
    if algo.get("expected") and learns_policy(algo):
        yield "algo.discounted algo.lam algo.normalise_advantage", "on an exact policy gradient"
    if algo.get("expected") and is_natural(algo):
        yield "algo.max_grad_norm", "on an exact natural gradient"
    if algo["learner"] == "episodes" and not algo["baseline"]:
        yield "algo.dual_lr_ratio", "without algo.baseline"
    if not (algo.get("lr_power") or "algo.lr_power" in config["grid"]):
        yield "algo.lr_delay", "without algo.lr_power"
    if not (algo.get("epsilon_decay") or "algo.epsilon_decay" in config["grid"]):
        yield "algo.epsilon_span", "without algo.epsilon_decay"
    if not learns_policy(algo):
        yield "eval.sample", "on a greedy policy"
