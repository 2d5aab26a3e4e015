"""One step of experience, as a record in an array."""

from typing import Any

import numpy as np

from ..envs import Spaces
from ..kernels import record_type


def transition_type(spaces: Spaces) -> np.dtype[Any]:
    obs = (spaces.dtype, (spaces.dimensions,))
    legal = (np.uint8, (spaces.actions,))  # Numba has no bool arrays inside records
    return record_type(
        obs=obs,
        next_obs=obs,
        second_obs=obs,  # a second successor of obs, for residual methods
        reward=np.float64,
        rho=np.float64,  # π/b for state values; 1 for action values, which are given the action
        chance=np.float64,  # b(action | obs)
        trace_ratio=np.float64,  # the share of the trace that survives into this step
        next_policy=(np.float64, (spaces.actions,)),  # π(· | next_obs)
        control=(np.float64, (max(spaces.controls, 1),)),  # a vector action, as the policy drew it
        action=np.int64,
        next_action=np.int64,
        second_action=np.int64,
        age=np.int64,  # steps since the episode began
        legal=legal,
        next_legal=legal,
        second_legal=legal,
        terminated=np.bool_,
        truncated=np.bool_,  # ended by a time limit: next_obs still has a value
        second_terminated=np.bool_,
        coin=np.bool_,  # which of two estimators learns from this step
    )
