"""Each method and its own limit

Each job has its problem's default settings. The limits were computed apart from the package, by
linear algebra and quadrature. A method passes
if it ends nearer to its own limit than a third of the way to any other method's.
"""

import numpy as np

from .common import Table, agent_of, train

METHODS = {
    "value": ["regression", "mc"],
    "td": ["td", "true_online_td algo.lam=0", "lstd", "rlstd", "gtd2", "tdc", "tdrc"],
    "bellman": ["msbe"],
    "one sample": ["residual"],
}
# fmt: off
WEIGHTS = {
    "random_walk_5": {
        "value td bellman": [1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6],
        "one sample": [0.326087, 0.434783, 0.5, 0.565217, 0.673913],
    },
    "random_walk_5 features=dependent": {
        "value": [0.130212, 0.207107, 0.699247],
        "td": [0.011044, 0.078624, 0.543333],
        "bellman": [-0.078191, 0.126704, 0.563533],
        "one sample": [0.155218, 0.165914, 0.421363],
    },
    "random_walk_off_policy features=dependent": {
        "value": [-0.184386, 0.373864, 0.784875],
        "td": [-0.187546, 0.324983, 0.719203],
        "bellman": [-0.304593, 0.324159, 0.820205],
        "one sample": [-0.168623, 0.057938, 0.356677],
    },
    "boyan": {
        "value td bellman": [-24, -16, -8, 0],
        "one sample": [-21.668139, -14.348157, -7.147806, 0.074100],
    },
    "a_split": {"value td bellman": [0.5, 1, 0], "one sample": [0.5, 0.75, 0.25]},
    "a_presplit": {"value td": [0.5, 1, 0], "bellman one sample": [0.5, 0.75, 0.25]},
    "lqg": {
        "value td bellman": [-8.30258, -3.69004],
        "one sample": [-12.1449, -0.769886],
        "borrowed": [-5.55996, -5.77443],
    },
}
VALUE_ERRORS = {
    "random_walk_19": {"value td bellman": [0.0], "one sample": [0.253572]},
    "random_walk_1000": {
        "value": [0.054377], "td": [0.116735], "bellman": [0.245899], "one sample": [0.272379],
    },
}
# fmt: on
RING = {"msbe": (0, 0.2), "bff": (0, 0.2), "primal_dual": (0, 0.2), "residual": (1.048, 1.108)}


def run(table: Table) -> None:
    table.header("Problem", "Method", "Distance to its limit", "Allowed", "Passed")
    methods = METHODS | {"borrowed": ["bff"]}
    for problem, limits in (WEIGHTS | VALUE_ERRORS).items():
        for kinds, limit in limits.items():
            others = [other for other in limits.values() if other is not limit]
            allowed = min(np.linalg.norm(np.subtract(limit, other)) for other in others) / 3
            for method in (m for kind, listed in methods.items() if kind in kinds for m in listed):
                result = train(f"env={problem} algo={method} seed=100")
                reached = result.metrics["error/value"]
                if problem in WEIGHTS:
                    reached = agent_of(result).model.weight.detach().numpy()[0]
                distance = np.linalg.norm(np.subtract(reached, limit))
                table.row(problem, method, distance, allowed, distance < allowed)

    table.header("Ring", "Method", "error/value", "Allowed", "Passed")
    for model in ("linear", "mlp"):
        for method, (low, high) in RING.items():
            error = train(f"env=ring algo={method} model={model} seed=100").metrics["error/value"]
            if model == "mlp":  # only the order is claimed
                low, high = (0.8, 1.4) if method == "residual" else (0, 0.5)
            table.row(model, method, error, f"{low} to {high}", low <= error <= high)
