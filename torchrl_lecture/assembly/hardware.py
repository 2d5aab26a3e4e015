"""Choosing the engine, the device and the number of threads."""

import os

import torch
from torch import nn

from ..config.tree import Config
from ..errors import UsageError
from ..losses import Rule

# Below these numbers of weights over all runs, a step is mostly overhead, which more hardware adds to.
WORTH_THREADS = 2**17
WORTH_A_GPU = 2**21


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
        "a loss written as a Rule": type(loss).forward is not Rule.forward,
        "model=linear on fixed features": not linear,
        "optimizer=sgd": not is_plain_sgd(config),
        "algo.batch=1": algo.get("batch", 1) > 1,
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


def choose_device(config: Config, engine: str, weights: int) -> torch.device:
    if config["device"] != "auto":
        return torch.device(config["device"])
    large = engine == "torch" and weights >= WORTH_A_GPU
    return torch.device("cuda" if large and torch.cuda.is_available() else "cpu")


def choose_threads(config: Config, engine: str, weights: int, size: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    work = {"compiled": WORTH_THREADS, "torch": weights, "least_squares": size**2}[engine]
    return int(config["threads"] or ((cores or 1) if work >= WORTH_THREADS else 1))
