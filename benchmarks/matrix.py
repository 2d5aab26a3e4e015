"""Every algorithm on every environment with every model

Each combination trains for a few steps or is refused in one sentence; none may end in a traceback.
For all of them, kernels run as plain Python. A cover then goes through Numba: every algorithm meets
every model and every kind of environment, and every environment meets every model.
"""

import contextlib
import io
import itertools
import multiprocessing
import shutil
from collections import Counter

import numba
import numpy as np

from torchrl_lecture import UsageError
from torchrl_lecture.config.files import options
from torchrl_lecture.config.request import Request
from torchrl_lecture.training.session import run_job

from .common import Table, fresh_folder

ALGOS, MODELS = options("algo"), ["linear", "mlp", "cnn"]
ENVS = sorted(set(options("env")) - {"gym", "custom"})
KINDS = ["chain_walk", "cartpole", "control_ring", "blackjack", "pendulum"]  # of dynamics
FEW_STEPS = (
    "steps=8 log.every=8 eval.every=8 eval.episodes=1 eval.max_steps=3 progress=false threads=1 "
    "algo.round=4 algo.copies=2 algo.warmup=0 algo.updates=1 algo.epochs=1 algo.solves=1 "
    "model.hidden=[4]"
)


def outcome(algo: str, env: str, model: str) -> str:
    folder = fresh_folder()
    words = f"algo={algo} env={env} model={model} {FEW_STEPS} out={folder}".split()
    try:
        with contextlib.redirect_stdout(io.StringIO()), np.errstate(over="ignore"):
            run_job(Request.parse(words, lenient=True))
    except UsageError as error:
        return (
            "refused"
            if "\n" not in str(error) and not folder.exists()
            else f"badly refused: {error}"
        )
    except Exception as error:
        return f"{algo} {env} {model}: {error!r:.200}"
    shutil.rmtree(folder)
    return "trained"


def set_compiling(compiled: bool) -> None:
    numba.config.DISABLE_JIT = not compiled


def tabulate(table: Table, combinations: object, compiled: bool) -> None:
    with multiprocessing.get_context("spawn").Pool(None, set_compiling, [compiled]) as pool:
        counts = Counter(pool.starmap(outcome, combinations, chunksize=5))
    table.header("Outcome", "Combinations", "Allowed")
    for result, count in counts.most_common():
        table.row(result, count, result in ("trained", "refused"))


def cover() -> list[tuple[str, str, str]]:
    """The third choice takes turns. The CNN is refused but on an image, so it has pairs apart."""
    plain = MODELS[:2]
    return [
        *((a, e, plain[(i + k) % 2]) for i, a in enumerate(ALGOS) for k, e in enumerate(KINDS)),
        *((algo, "pacman_image", "cnn") for algo in ALGOS),
        *itertools.product(["td"], ENVS, MODELS),
    ]


def run(table: Table) -> None:
    table.say("\n## The cover, compiled")
    tabulate(table, cover(), compiled=True)
    table.say("\n## Every combination, as plain Python")
    tabulate(table, itertools.product(ALGOS, ENVS, MODELS), compiled=False)
