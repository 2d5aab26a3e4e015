"""Variants of a method as users write them: subclasses, grids and files of their own."""

import gymnasium as gym
import numpy as np
import pytest
from helpers import weights

import torchrl_lecture as rl
from torchrl_lecture.config.compose import compose
from torchrl_lecture.config.request import Request
from torchrl_lecture.losses import TD, Rule, Update, td_error


@pytest.mark.parametrize("how", ["engine=torch", "algo.expected=true"])
def test_a_term_that_is_zero_in_the_first_setting_counts_in_the_others(train, how):
    job = f"algo=tdrc env=baird steps=40 {how}"
    study = train(f"{job} grid={{loss.kappa:[0,1]}}")
    for run, kappa in enumerate([0, 1]):
        np.testing.assert_allclose(weights(study, run), weights(train(f"{job} algo.kappa={kappa}")))
    assert abs(weights(study, 0) - weights(study, 1)).max() > 1e-4


class WithHelper(Rule):
    def error(self, step):
        return td_error(step)

    def update(self, step):
        return Update(value=self.error(step))


class WithSuper(TD):
    def update(self, step):
        return super().update(step)


@pytest.mark.compiled
@pytest.mark.parametrize("rule", [WithHelper, WithSuper])
@pytest.mark.parametrize("model", ["linear", "mlp"])
def test_a_rule_may_call_its_own_methods(train, rule, model):
    job = f"algo=td env=boyan model={model} steps=30 algo.lr=0.01 algo.batch=1"
    expected = weights(train(f"{job} engine=torch"))
    np.testing.assert_allclose(weights(train(job, loss=rule())), expected, atol=1e-6)


def test_an_algo_file_inherits_presets_but_for_the_keys_it_sets(tmp_path):
    (tmp_path / "algo").mkdir()
    (tmp_path / "algo" / "mine.yaml").write_text("defaults: [ppo, _self_]\nentropy: 0.0\n")
    mine, ppo = (
        compose(Request.parse([f"algo={algo}", "env=cartpole"], config_dirs=[tmp_path]), print)[0]
        for algo in ("mine", "ppo")
    )
    assert ppo["algo"]["entropy"] > 0
    assert mine["algo"] == ppo["algo"] | {"name": "mine", "entropy": 0.0}
    assert (mine["model"], mine["steps"]) == (ppo["model"], ppo["steps"])


def test_an_algo_file_with_another_loss_gets_no_lambda_from_a_preset(train, tmp_path):
    (tmp_path / "algo").mkdir()
    (tmp_path / "algo" / "mine.yaml").write_text("defaults: [td, _self_]\nloss: huber\n")
    result = train("algo=mine env=cartpole steps=5 eval.episodes=0", config_dir=tmp_path)
    assert rl.load(result.path).config["algo"]["lam"] == 0


def test_another_optimiser_under_adams_name_is_used(train):
    job = "algo=td env=boyan steps=30 optimizer=adam"
    other = train(f"{job} optimizer._target_=torch.optim.Adamax")
    assert abs(weights(other) - weights(train(job))).max() > 1e-4


def test_emphatic_td_has_a_default_step_size_that_survives_long_episodes(train):
    result = train("algo=etd env=mountain_car steps=400 eval.episodes=0")
    assert result.summary["runs"][0]["status"] == "ok"


def test_a_registered_problem_passes_settings_to_gymnasiums_own():
    assert gym.make("torchrl_lecture/frozen_lake-v0", map_name="8x8").observation_space.n == 64


def test_an_agent_from_a_log_plays_where_the_log_saw_only_some_states(train):
    path = [36, *range(24, 36), 47]  # along the edge of the cliff
    moves = zip(path, [0, *[1] * 11, 2], path[1:], strict=False)
    lines = [f"0,{s},{a},1,{after},{int(after == 47)}" for s, a, after in moves]
    with open("log.csv", "w") as file:
        print("episode,obs,action,reward,next_obs,terminated", *lines, sep="\n", file=file)
    result = train("algo=q_learning data=file data.path=log.csv gamma=0.9 steps=500")
    assert rl.evaluate(result.path, 3, env="cliff").mean == -13
    assert rl.load(result.path, checkpoint="best").steps == 500
    with pytest.raises(rl.UsageError, match="other spaces"):
        rl.evaluate(result.path, env="frozen_lake")
