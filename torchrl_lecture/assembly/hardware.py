"""Choosing the engine, the device and the number of threads."""

import torch
from torch import nn

from ..config.tree import Config
from ..cores import usable_cores
from ..errors import UsageError
from ..losses.rule import is_stepwise

# In multiplications an update. Below these it is mostly overhead, which more hardware adds to.
WORTH_THREADS = 2**25
WORTH_A_GPU = 2**27
SOLVED_WITH_THREADS, SOLVED_ON_A_GPU = 200, 2048  # weights of a least-squares problem
POSITIONS_OF_A_FILTER = 200  # about how often a convolution uses each weight


def check_device(config: Config) -> None:
    if config["device"] == "cuda" and not torch.cuda.is_available():
        raise UsageError(
            "device=cuda was asked for, but PyTorch finds no GPU here; use device=cpu."
        )


def choose_engine(config: Config, loss: nn.Module, linear: bool) -> str:
    algo = config["algo"]
    if algo["learner"] == "least_squares":
        return "least_squares"
    obstacles = {
        "a loss written as a Rule": not is_stepwise(loss),
        "model=linear on fixed features": not linear,
        "optimizer=sgd": not is_plain_sgd(config),
        "algo.replay=0": algo.get("replay"),
        "algo.max_grad_norm=null": algo.get("max_grad_norm"),
        "algo.batch=1": algo.get("batch", 1) != 1,
        "algo.expected=false": algo.get("expected"),
        "device=cpu": config["device"] == "cuda",
    }
    missing = [need for need, lacking in obstacles.items() if lacking]
    if missing and config["engine"] == "compiled":
        raise UsageError(f"engine=compiled needs {missing[0]}; change that, or use engine=torch.")
    return "torch" if missing or config["engine"] == "torch" else "compiled"


def is_plain_sgd(config: Config) -> bool:
    options = {key: value for key, value in config["optimizer"].items() if key != "name" and value}
    return options == {"_target_": "torch.optim.SGD"}


def work_of_an_update(config: Config, model: nn.Module, runs: int) -> int:
    algo = config["algo"]
    batch = algo.get("batch", 1) or algo["copies"] * algo["round"]
    uses = sum(
        p.numel() * (POSITIONS_OF_A_FILTER if p.dim() > 2 else 1) for p in model.parameters()
    )
    return int(runs * uses * max(batch, 16))  # the optimiser costs as much as a small batch


def choose_device(config: Config, engine: str, work: int, size: int) -> torch.device:
    if config["device"] != "auto":
        return torch.device(config["device"])
    large = engine == "torch" and work >= WORTH_A_GPU
    if engine == "least_squares":
        large = size >= SOLVED_ON_A_GPU and config["algo"]["loss"] != "rlstd"
    return torch.device("cuda" if large and torch.cuda.is_available() else "cpu")


def choose_threads(config: Config, engine: str, work: int, size: int) -> int:
    worth = size >= SOLVED_WITH_THREADS if engine == "least_squares" else work >= WORTH_THREADS
    return int(config["threads"] or (usable_cores() if worth or engine == "compiled" else 1))
