"""What to use where neither the user nor a preset says: choices made from the spaces."""

from typing import TYPE_CHECKING, Any

from .study import Study
from .tree import Config

if TYPE_CHECKING:
    from ..envs import Problem, Spaces

LARGEST_TABLE = 2**22
LARGEST_SOLVED = 4096  # weights in a least-squares problem
MOST_TILED_DIMENSIONS = 4
MOST_FOURIER_DIMENSIONS = 6


def learns_policy(algo: Config) -> bool:
    """Whether the model is a policy, and not a value function."""
    return algo["learner"] in ("episodes", "on_policy", "off_policy")


def is_natural(algo: Config) -> bool:
    """Whether the policy moves by natural steps, whose size `kl` bounds."""
    return "kl" in algo


def clock_of(config: Config) -> str:
    """The key that gives the job's length."""
    return "episodes" if config["episodes"] else "steps"


def in_rounds(algo: Config) -> bool:
    return bool(algo["learner"] == "on_policy" or algo.get("replay")) and not algo.get("expected")


def usual_features(spaces: "Spaces", angles: bool, learner: str, model: str) -> str:
    if angles:
        return "fourier"
    if model != "linear":
        return "scaled" if model == "mlp" and learner != "on_policy" else "identity"
    solved = learner == "least_squares"
    if spaces.states and spaces.states * spaces.actions <= (
        LARGEST_SOLVED if solved else LARGEST_TABLE
    ):
        return "tabular"
    if spaces.dimensions > (20 if solved else MOST_FOURIER_DIMENSIONS):
        return "scaled"
    if solved:
        return "fourier" if spaces.dimensions <= 2 else "polynomial"
    if learns_policy({"learner": learner}):
        return "scaled" if spaces.dimensions > 2 else "fourier"
    return "tiles" if spaces.dimensions <= MOST_TILED_DIMENSIONS else "fourier"


def usual_optimizer(config: Config, model: str) -> str:
    return "sgd" if model == "linear" and not learns_policy(config["algo"]) else "adam"


def is_all_angles(log: Any) -> bool:
    return bool(log.periods.all() and log.spaces.states is None)


def typed_or_varied(typed: dict[str, Any]) -> list[str]:
    """The keys that were typed, and those of a grid, which has not been checked yet."""
    return [*typed, *(typed["grid"] if isinstance(typed.get("grid"), dict) else ())]


def defaults_for_a_log(config: Config, log: Any, typed: dict[str, Any]) -> dict[str, Any]:
    """Least squares reads every row once. The other methods go round until they settle."""
    rows, algo, policy = len(log.log), config["algo"], config["policy"]
    evaluating = policy and policy["name"] != "none"
    found: dict[str, Any] = {"eval.episodes": 0}
    if algo["learner"] == "least_squares":
        found |= dict.fromkeys(("steps", "algo.round", "algo.memory"), rows)
        if evaluating:
            found |= {"algo.round": 1, "algo.memory": 1}
            if not typed.keys() & {"steps", "episodes"}:  # each log point solves the equations
                found["log.every"] = max(rows // 10, 1)
    elif config["model"]["name"] == "linear" and not algo.get("replay"):
        found |= {"steps": max(2 * rows, 4_000_000), "algo.lr_decay": 1.0}
    if algo.get("replay"):
        found["algo.replay"] = max(min(rows, 1_000_000), algo["round"])
    explores = "algo.epsilon" in typed_or_varied(typed)
    if algo["loss"] in ("true_online_td", "etd") and not evaluating and not explores:
        found["algo.target"] = "max"  # an ε-greedy target needs whole ratios, and they diverge
    if policy and policy["name"] != "logged":  # action values need no importance ratios
        found["algo.values"] = "q"
    if is_all_angles(log) and config["features"]["name"] == "fourier":
        order = 4 if config["model"]["name"] == "linear" else 1
        found |= {"features.periodic": True, "features.damped": False, "features.order": order}
    return {key: value for key, value in found.items() if key not in typed}


def episode_limit(settings: Config, problem: "Problem") -> int:
    """The most steps in an evaluation episode, given the `eval` section."""
    limit = problem.time_limit if settings["time_limit"] is None else settings["time_limit"]
    return int(min(limit or settings["max_steps"], settings["max_steps"]))


def fill_time(config: Config, compiled: bool) -> None:
    """The length of the job, and how often it is measured."""
    if config["steps"] is None and config["episodes"] is None:
        config["steps"] = 200_000 if compiled else 20_000
        if config["algo"].get("expected"):
            sweeps = {"least_squares": 10, "online": 5_000}
            config["steps"] = sweeps.get(config["algo"]["learner"], 200)
    budget = config["episodes"] or config["steps"]
    _default(config, "horizon", budget)
    _default(config["log"], "every", max(budget // 50, 1))
    _default(config["eval"], "every", max(budget // 10, 1))


def fill_step_size(config: Config, evaluating: bool, squared_norm: float) -> None:
    """`squared_norm` is the largest ‖x‖² of a linear model's features."""
    algo = config["algo"]
    if "lr" not in algo:
        return
    # A constant step size leaves noise in a value estimate; control wants to keep tracking.
    chosen_by_user = algo["lr"] is not None or "algo.lr" in config["grid"]
    settles = evaluating and not (chosen_by_user or algo["lr_power"] or algo.get("expected"))
    _default(algo, "lr_decay", 0.999 if settles else 0.0)
    linear = config["model"]["name"] == "linear"
    if config["optimizer"]["name"] != "sgd":
        _default(algo, "lr", 0.01 if linear else 0.002)
    elif learns_policy(algo) or not linear:
        _default(algo, "lr", 0.001 if learns_policy(algo) else 0.01)
    else:
        if not chosen_by_user:  # by setting, so a run is the same alone
            sizes = [_linear_step(config, algo | {"lam": lam}, evaluating) for lam in _lams(config)]
            sizes = [float(f"{size / squared_norm:.2g}") for size in sizes]
            algo["lr"] = sizes[0] if len(set(sizes)) == 1 else None
            config |= {"step_sizes": sizes} if algo["lr"] is None else {}


def _lams(config: Config) -> list[Any]:
    return [s.get("algo.lam", config["algo"].get("lam")) for s in Study(config).settings]


def _linear_step(config: Config, algo: Config, evaluating: bool) -> float:
    """α‖x‖², smaller where one error reaches many steps."""
    reach = max(1 / (1 - 0.9 * (algo["lam"] or 0.0)), min(algo.get("n", 1), 10))
    if algo.get("view") == "forward" and algo["lam"] is None:
        reach = 10
    if algo["loss"] == "etd" and config["gamma"] < 1 and not algo.get("expected"):
        reach *= min(1 / (1 - config["gamma"]), 100)  # the size that the emphasis grows to
    if config["data"] and evaluating:  # many passes, so a small step will do
        reach *= 10
    return float(0.5 / reach if algo.get("expected") else 0.1 / reach)  # no noise to average away


def _default(section: Config, key: str, value: Any) -> None:
    if section.get(key) is None:
        section[key] = value
