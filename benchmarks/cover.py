"""A cover of the algorithms, environments and models, compiled

As in `matrix`, but through Numba: each algorithm and each environment with both a linear model and
a network. Pairs of an algorithm and an environment are sampled, as each takes seconds to compile.
"""

import itertools

from .common import Table
from .matrix import ALGOS, ENVS, tabulate


def run(table: Table) -> None:
    pairs = list(zip(itertools.cycle(ALGOS), ENVS, strict=False))
    shifted = zip(itertools.cycle(ALGOS[::-1]), ENVS, strict=False)
    tabulate(table, [*((*pair, "linear") for pair in pairs), *((*pair, "mlp") for pair in shifted)])
