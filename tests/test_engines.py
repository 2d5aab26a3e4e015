"""Both engines learn the same weights from the same transitions, in float64."""

import numpy as np
import pytest
import torch
from helpers import ROOT, start, weights

import torchrl_lecture as rl
from torchrl_lecture.learners import lazy_trace
from torchrl_lecture.losses import Rule, Update, td_error

RULES = [
    "regression",
    "mc",
    "td",
    "td algo.lam=0.7",
    "td algo.n=3",
    "td algo.view=forward algo.lam=0.7",
    "true_online_td",
    "etd algo.lam=0.5",
    "msbe",
    "residual",
    "primal_dual",
    "gtd2 algo.dual_lr_ratio=3",
    "tdc",
    "tdrc",
]
JOBS = [
    *(f"algo={rule} env=random_walk_off_policy features=dependent" for rule in RULES),
    *(f"algo={rule} env=chain_walk env.stop=0.1 features=fourier model.init=0.3" for rule in RULES),
    *(
        f"algo={rule} env=chain_walk env.stop=0.1 features=fourier model.init=[0.3,0.1,-0.2,0.4]"
        for rule in ("expected_sarsa algo.lam=0.7", "q_learning algo.lam=0.7", "double_q")
    ),
    "algo=bff env=ring",
    "algo=bff env=boyan",
    "algo=bff env=control_ring algo.values=q",
    "algo=msbe env=control_ring algo.values=q behaviour=random",
    "algo=td env=pacman algo.lam=0.5",
    "algo=td env=random_walk_5 runs=2 'grid={algo.lam:[0,0.5]}'",
]


def assert_engines_agree(train, job):
    job += " steps=120 algo.lr=0.03 algo.lr_decay=0.5 eval.episodes=0 log.every=120 eval.every=120"
    if "chain_walk" in job:  # rounding must not decide between tied actions
        job = job.replace("model.init=0.3", "model.init=[0.3,0.1,-0.2,0.4]")
    fast, general = (train(f"{job} engine={engine}") for engine in ("compiled", "torch"))
    for run in range(len(fast.summary["runs"])):
        assert np.abs(weights(fast, run)).max() > 1e-4
        np.testing.assert_allclose(weights(fast, run), weights(general, run), atol=1e-11, rtol=0)


@pytest.mark.parametrize("job", JOBS)
def test_engines_agree(train, job, monkeypatch):
    monkeypatch.setattr(lazy_trace, "CUTOFF", 0.0)
    assert_engines_agree(train, job)


@pytest.mark.compiled
@pytest.mark.parametrize(
    "rule", ["td algo.n=3", "true_online_td", "etd algo.lam=0.5", "tdrc", "msbe"]
)
def test_engines_agree_through_numba(train, rule, monkeypatch):
    monkeypatch.setattr(lazy_trace, "CUTOFF", 0.0)
    assert_engines_agree(train, f"algo={rule} env=random_walk_off_policy features=tabular")


@pytest.mark.parametrize("problem", ["env=random_walk_5 algo.lr=0.1", "env=chain_walk"])
def test_a_run_of_a_study_equals_that_run_alone(train, problem):
    job = f"algo=td {problem} steps=200 seed=4 eval.episodes=0"
    study = train(f"{job} runs=3 'grid={{algo.lam:[0.2,0.9]}}'")
    alone = train(f"{job} first_run=2 algo.lam=0.9")
    np.testing.assert_array_equal(weights(study, run=5), weights(alone))
    assert not np.array_equal(weights(study, run=4), weights(alone))


def test_a_neural_run_of_a_study_equals_that_run_alone(train):
    job = "algo=td env=random_walk_5 model=mlp steps=20 algo.batch=2 algo.lr=0.01"
    study, alone = train(f"{job} runs=3"), train(f"{job} first_run=2")
    np.testing.assert_allclose(weights(study, run=2), weights(alone), atol=1e-4)


def test_both_forms_of_the_example_loss_agree(train, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT)
    job = (
        "algo=td env=boyan steps=200 loss=custom +loss.tau=0.9 loss._target_=examples.expectile_td."
    )
    rule, plain, usual = train(f"{job}ExpectileTD"), train(f"{job}ExpectileLoss"), train(job[:28])
    said = capsys.readouterr().out
    assert (
        "ExpectileTD (prediction of V): linear model on own features (4 weights), compiled" in said
    )
    np.testing.assert_allclose(weights(rule), weights(plain), atol=1e-12)
    assert not np.allclose(weights(rule), weights(usual))


@pytest.mark.compiled
def test_a_rule_typed_into_a_notebook_is_compiled_anew_after_an_edit(train):
    def final(gain):
        cell = {"Rule": Rule, "Update": Update, "td_error": td_error, "__name__": "__main__"}
        source = (
            f"class Mine(Rule):\n def update(self, s): return Update(value={gain} * td_error(s))"
        )
        exec(source, cell)
        job = "algo=td env=boyan steps=1 algo.lr=0.1 engine=compiled"
        return weights(train(job, loss=cell["Mine"]())).sum()

    assert (final(1), final(2)) == pytest.approx((-0.3, -0.6))


def test_editing_a_rules_file_changes_the_next_run(tmp_path):
    for gain in (1, 2):
        (tmp_path / "mine.py").write_text(
            "from torchrl_lecture.losses import Rule, Update\n"
            f"def gain(): return {gain}.0\n"
            "class Mine(Rule):\n"
            "    def update(self, step): return Update(value=gain() + 0 * step.value)\n"
        )
        job = "algo=td env=a_split steps=10 algo.lr=0.1 loss=custom loss._target_=mine.Mine"
        process = start(
            *job.split(), "engine=compiled", f"out={gain}", env={"PYTHONDONTWRITEBYTECODE": "1"}
        )
        assert process.wait() == 0, process.stderr.read()
        assert weights(tmp_path / str(gain)).sum() == pytest.approx(gain)


def test_a_model_that_vmap_cannot_batch_still_runs_many_times(train, capsys):
    model = torch.nn.Sequential(torch.nn.Linear(5, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1))
    result = train("algo=td env=random_walk_5 steps=20 runs=2", model=model)
    assert "Runs take turns" in capsys.readouterr().out
    assert not np.array_equal(weights(result, 0), weights(result, 1))
    assert isinstance(rl.load(result.path).model, torch.nn.Sequential)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("algo", ["td algo.lam=0.5", "lstd", "tdc", "td algo.expected=true"])
def test_cuda_learns_what_the_cpu_does(train, algo):
    cpu, cuda = (train(f"algo={algo} env=boyan steps=200 device={d}") for d in ("cpu", "cuda"))
    np.testing.assert_allclose(weights(cuda), weights(cpu), atol=1e-6)
