"""Random finite MDPs."""

import numpy as np
from helpers import assert_same_state, last_checkpoint, weights
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from torchrl_lecture import envs
from torchrl_lecture.exact import Chain, LinearTheory

# The fixtures only choose a folder and plain Python, which may stay the same between examples.
few = settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
RULES = ["td algo.lam=0.6", "td algo.n=2", "mc", "etd", "tdrc", "msbe", "true_online_td"]


@st.composite
def mdps(draw):
    rng, states = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(3, 5))
    chances = rng.dirichlet(np.ones(states + 1), (states, 2))
    outcomes = [
        envs.Outcome(s, a, chances[s, a, t], t % states, rng.normal(), terminated=t == states)
        for s, a, t in np.ndindex(chances.shape)
    ]
    policy, behaviour = rng.dirichlet([4, 4], (2, states))
    own = np.linalg.qr(rng.normal(size=(states, 2)))[0]
    start = np.full(states, 1 / states)
    return envs.FiniteMDP(
        outcomes, start, policy=policy, behaviour=behaviour, features={"own": own}
    )


@few
@given(mdps(), st.sampled_from(["td", "tdc", "mc", "msbe", "residual"]))
def test_each_mean_update_vanishes_at_its_exact_limit(train, mdp, algo):
    theory = LinearTheory(Chain(mdp, 0.9), mdp.feature_sets()["own"])
    limits = {
        "mc": "least_value_error",
        "msbe": "least_bellman_error",
        "residual": "least_td_error",
    }
    limit = getattr(theory, limits.get(algo, "td_fixed_point"))()
    job = f"algo={algo} features=own gamma=0.9 algo.expected=true algo.lr=1 steps=2"
    np.testing.assert_allclose(
        weights(train(job, env=mdp, model={"init": limit})), limit, atol=1e-9
    )
    assert not np.allclose(weights(train(job, env=mdp, model={"init": limit + 1})), limit + 1)


@few
@given(mdps(), st.sampled_from(RULES))
def test_the_engines_agree(train, mdp, rule):
    job = f"algo={rule} features=own gamma=0.9 algo.lr=0.1 steps=40 log.every=40 eval.every=40"
    fast, general = (train(f"{job} engine={engine}", env=mdp) for engine in ("compiled", "torch"))
    np.testing.assert_allclose(weights(fast), weights(general), atol=1e-8)


@few
@given(mdps(), st.sampled_from([*RULES, "lstd", "td model=mlp"]), st.integers(1, 29))
def test_a_run_resumes_at_any_step(train, mdp, rule, step):
    job = f"algo={rule} features=own gamma=0.9 horizon=30 log.every=30 eval.every=30"
    resumed = train(f"resume={train(f'{job} steps={step}', env=mdp).path} steps=30")
    ours, whole = last_checkpoint(resumed), last_checkpoint(train(f"{job} steps=30", env=mdp))
    assert_same_state(
        *({key: saved[key] for key in ("final", "learner")} for saved in (ours, whole))
    )
