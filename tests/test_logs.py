import csv
import json
import math
from pathlib import Path

import gymnasium as gym
import numpy as np
import pyarrow.csv
import pyarrow.parquet
import pytest
from helpers import weights

import torchrl_lecture as rl
from torchrl_lecture.config.data import open_log
from torchrl_lecture.logs import rows as spooling
from torchrl_lecture.logs.columns import ROLES

CLEAN = """episode,step,obs,action,reward,terminated,truncated
1,0,5,0,1.5,true,false
2,0,5,2,0,false,false
2,1,1000000000,3,-1,false,false
2,2,7,0,2,false,true
3,0,7,2,0.25,false,false
3,1,5,3,4,false,false
"""
# obs, action, reward, next obs or None if terminal, and whether the stretch ends there
PAIRS = [
    (5, 0, 1.5, None, True),
    (5, 2, 0, 10**9, False),
    (10**9, 3, -1, 7, True),
    (7, 2, 0.25, 5, True),
]


def read(text, name="log.csv", **settings):
    if text is not None:
        Path(name).write_bytes(text.encode())
    usual = {"path": name, "period": None, "discrete": None, "actions": None}
    return open_log(usual | {"columns": dict.fromkeys(ROLES)} | settings).log


def pairs(log):
    shown, names = log.spaces.unflatten, log.spaces.action_names
    return [
        (
            shown(t.obs),
            names[t.action],
            t.reward,
            None if t.terminated else shown(t.next_obs),
            t.ends,
        )
        for t in log.transitions.records
    ]


def interleaved(text):
    header, *lines = text.splitlines()
    return "\n".join([header, *(lines[i] for i in (4, 3, 0, 1, 5, 2))])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ", "),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n,,,,,,\n  \n"),
        lambda text: "Title,,,,\n\n" + text,
        lambda text: text.upper(),
        lambda text: text.replace("true", "1").replace("false", "False"),
        lambda text: text.replace(",2,0,f", ",2.0,0,f"),
        lambda text: "".join(f"#note,{line}\n" for line in text.splitlines()),
        lambda text: "".join(f"#N/A,{line}\n" for line in text.splitlines()),
        interleaved,
    ],
)
def test_files_as_people_save_them(change):
    log = read(change(CLEAN))
    assert pairs(log) == PAIRS
    assert (log.counts["used"], log.counts["without_successor"]) == (4, 2)
    assert log.counts["read"] == 6 + log.counts["empty"]


def test_parquet_json_lines_and_renamed_columns():
    read(CLEAN)
    table = pyarrow.csv.read_csv("log.csv")
    pyarrow.parquet.write_table(table, "log.parquet")
    assert pairs(read(None, "log.parquet")) == PAIRS
    assert pairs(read("\n".join(map(json.dumps, table.to_pylist())), "log.jsonl")) == PAIRS
    renamed = dict.fromkeys(ROLES) | {"obs": ["Room"], "reward": "profit"}
    assert (
        pairs(read(CLEAN.replace("obs", "room").replace("reward", "Profit"), columns=renamed))
        == PAIRS
    )


def test_pairs_are_the_same_across_the_edges_of_pieces(monkeypatch):
    rng = np.random.default_rng(0)
    lines = [
        f"{episode},{step},{rng.integers(9)},0,{rng.random()},{step == length - 1 and episode % 2}"
        for episode, length in enumerate(rng.integers(1, 6, 60))
        for step in range(length)
    ]
    text = "\n".join(["episode,step,obs,action,reward,terminated", *lines])
    whole = read(text)
    monkeypatch.setattr(spooling, "BYTES_AT_ONCE", 1)
    assert (pairs(read(text)), read(text).episodes) == (pairs(whole), whole.episodes)


def test_a_gap_in_the_steps_makes_no_pair():
    assert [
        p[:4:3] for p in pairs(read("step,obs,action,reward\n0,0,a,0\n1,1,a,0\n5,2,a,0\n6,3,a,0"))
    ] == [(0, 1), (2, 3)]


def test_labels_that_differ_only_in_case_and_bad_json_are_refused_by_row():
    with pytest.raises(rl.UsageError, match=r"Row 4 .* 'LEFT'.* spelt alike"):
        read("obs,action,reward\n0,left,0\n0,up,0\n0,LEFT,0\n")
    good = '{"obs": 0, "action": 0, "reward": 1}\n'
    with pytest.raises(rl.UsageError, match=r"Row 201 .* column reward, holds 'n/a'"):
        read(good * 200 + good.replace("1", '"n/a"'), "log.jsonl")
    with pytest.raises(rl.UsageError, match=r"Row 201 .* not one JSON object"):
        read(good * 200 + good[:12], "log.jsonl")


def test_a_fraction_after_many_integers_is_kept():
    log = read("obs,action,reward\n" + "0,0,1\n" * 30_000 + "0,0,0.4\n0,0,1\n")
    assert log.transitions.records["reward"][-2:].tolist() == [1, 0.4]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("reward", "gain", "no column reward"),
        (",terminated", ",done", "no column terminated"),
        ("0.25", "", "Row 6 .* column reward, is empty"),
        ("0.25", "#N/A", "Row 6 .* column reward, holds '#N/A'"),
        ("3,0,7,", "\n \n3,0,seven,", "Row 8 .* column obs, holds 'seven'"),
        ("1.5,true", "1.5,maybe", "Row 2 .* column terminated"),
        ("3,0,7", "# 3,0", "Row 6 .* has 6 cells"),
        ("3,0,7", CLEAN.splitlines()[0] + ",more\n3,0,7", "Row 6 .* has 8 cells"),
        ("3,4,false,false\n", "3", "Row 7 .* has 4 cells"),
        ("step", "action_prob", "Row 2 .* column action_prob"),
        ("3,1,5", "3,0,5", "Row 7 .* repeats a step"),
        ("\n2,0,", "\n1,1,", "Row 3 .* follows the end"),
    ],
)
def test_a_bad_cell_is_refused_by_row_and_column(old, new, message):
    with pytest.raises(rl.UsageError, match=message):
        read(CLEAN.replace(old, new))


def walk_log(episodes, seed=0, noise=0.0):
    """The five-state walk with exits of ∓1, under a fair coin."""
    rng = np.random.default_rng(seed)
    with open("walk.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["episode", "obs", "action", "action_prob", "reward", "terminated"])
        for episode in range(episodes):
            state = 2
            while 0 <= state < 5:
                move = rng.choice([-1, 1])
                over = not 0 <= state + move < 5
                paid = (move + noise * rng.normal()) * over
                writer.writerow([episode, state, "right" if move > 0 else "left", 0.5, paid, over])
                state += move
    return "data=file data.path=walk.csv gamma=1"


def leaning(state):
    return [0.4, 0.6]


@pytest.mark.compiled
def test_estimates_converge_and_their_intervals_have_the_right_width(train):
    job = walk_log(4000, noise=0.5)
    metrics = train(f"algo=lstd {job}", policy=leaning).metrics
    for kind in ("fitted", "importance", "doubly_robust"):
        low, high = metrics[f"estimate/{kind}_low"], metrics[f"estimate/{kind}_high"]
        assert abs(metrics[f"estimate/{kind}"] - 0.542857) < high - low < 0.1
    assert metrics["estimate/value"] == metrics["estimate/doubly_robust"]
    logged = train(f"algo=lstd {job} policy=logged").metrics
    for kind in ("fitted", "importance"):  # returns are ±1 and the noise
        width = logged[f"estimate/{kind}_high"] - logged[f"estimate/{kind}_low"]
        assert width == pytest.approx(2 * 1.96 * math.sqrt(1.25 / 4000), rel=0.2)
    assert logged["estimate/sample_size"] == 4000


def test_weighted_importance_sampling_by_hand(train):
    rows = ["1,0,0,0.5,1,0", "1,1,1,0.25,2,1", "2,0,1,0.5,3,1", "3,1,0,0.75,0,1"]
    Path("log.csv").write_text(
        "\n".join(["episode,obs,action,action_prob,reward,terminated", *rows])
    )
    metrics = train("algo=lstd data=file data.path=log.csv gamma=0.5", policy=leaning).metrics
    a, b, c, later = 0.8, 1.2, 0.4 / 0.75, 0.8 * 2.4
    expected = (a + 3 * b) / (a + b + c) + 0.5 * 2 * later / (later + b + c)
    assert metrics["estimate/importance"] == pytest.approx(expected)
    assert metrics["estimate/sample_size"] == pytest.approx(
        (later + b + c) ** 2 / (later**2 + b**2 + c**2)
    )
    assert "estimate/low" not in metrics


def test_what_the_log_cannot_support_is_said(train, capsys):
    job = f"algo=lstd {walk_log(60)}"
    few = train(job, policy=lambda state: "right").metrics
    assert "estimate/importance_low" not in few
    assert "effective sample size is under 100" in capsys.readouterr().out
    untried = train(f"{job} data.actions=[left,right,jump] policy=random").metrics
    assert untried["estimate/untried"] == pytest.approx(1 / 3)
    assert "estimate/value" not in untried
    assert "supports no estimate" in capsys.readouterr().out


@pytest.mark.parametrize("algo", ["td", "mc", "tdc", "primal_dual", "td model=mlp algo.batch=8"])
def test_the_learners_see_the_log_as_it_is(train, algo):
    Path("log.csv").write_text("obs,action,reward,terminated\n0,a,1,0\n1,b,2,1\n")
    rate = 0.01 if "mlp" in algo else 0.3
    job = (
        f"algo={algo} data=file data.path=log.csv gamma=0.5 policy=logged steps=800 algo.lr={rate}"
    )
    agent = rl.load(train(job).path)
    assert [agent.value(0), agent.value(1)] == pytest.approx([2, 2], abs=0.02)


@pytest.mark.parametrize(
    "algo", ["lspi", "dqn steps=2000 algo.round=16 algo.target_every=20 model.hidden=[16]"]
)
def test_control_from_a_log_acts_in_its_labels(train, algo):
    agent = rl.load(train(f"algo={algo} {walk_log(30)} gamma=0.8").path)
    assert [agent.act(state) for state in range(5)] == ["right"] * 5


def test_a_log_resumes_unless_it_has_changed(train):
    job = f"algo=td {walk_log(10)} policy=logged horizon=300"
    train(f"{job} steps=100 out=run")
    np.testing.assert_array_equal(
        weights(train("resume=run steps=300")), weights(train(f"{job} steps=300"))
    )
    walk_log(10, seed=1)
    with pytest.raises(rl.UsageError, match="has changed"):
        train("resume=run steps=400")


@pytest.mark.parametrize("algo", ["true_online_td", "etd", "mc algo.epsilon=0"])
def test_methods_with_long_returns_find_the_best_policy_in_a_log(train, algo):
    agent = rl.load(train(f"algo={algo} {walk_log(100)} gamma=0.9 steps=4000 algo.lr=0.2").path)
    best = 0.9 ** np.arange(4, -1, -1)
    assert [agent.value(state) for state in range(5)] == pytest.approx(best, abs=0.02)


def test_a_malformed_grid_on_a_log_is_refused(train):
    with pytest.raises(rl.UsageError, match="grid"):
        train(f"algo=td {walk_log(3)} grid=3")


@pytest.mark.parametrize(("following", "possible"), [(0.5, True), (1.1, False)])
def test_an_impossible_estimate_is_called_so(train, following, possible):
    # With the one feature x, V(1) = 1 / (1 − 0.9 x′): 1.8, or 100 where rewards allow 10.
    lines = [f"{episode},1.0,0,1,{following},0,1" for episode in range(40)]
    header = "episode,obs,action,reward,next_obs,terminated,truncated"
    Path("log.csv").write_text("\n".join([header, *lines]))
    job = "algo=lstd data=file data.path=log.csv gamma=0.9 policy=logged data.discrete=false"
    result = train(f"{job} features=identity features.bias=false algo.ridge=1e-9")
    assert result.metrics["estimate/fitted"] == pytest.approx(1 / (1 - 0.9 * following), rel=1e-3)
    assert ("allow only 1 to 10." in result.summary["notes"][-1]) != possible


def test_recorded_episodes_are_read_back(train):
    agent = train("algo=lspi env=chain_walk algo.expected=true steps=3").path
    played = rl.evaluate(agent, 40, epsilon=0.5, seed=1, record="played.csv")
    job = "algo=lstd data=file data.path=played.csv gamma=0.9"
    result = train(f"{job} policy=checkpoint policy.path={agent}")
    assert result.metrics["estimate/low"] < 8.1 < result.metrics["estimate/high"]
    assert read(None, "played.csv").transitions.records["reward"].sum() == played.returns.sum()
    assert "95% interval" in rl.make_report(result.path).read_text()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_minari_and_an_episode_that_lacks_its_last_observation(train, monkeypatch, tmp_path):
    import h5py
    import minari
    from minari.data_collector import EpisodeBuffer

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    ends = {"terminations": [False, True], "truncations": [False, False]}
    episodes = [
        EpisodeBuffer(id=i, observations=[0, 1, 2], actions=[0, 1], rewards=[1.0, 2.0], **ends)
        for i in range(2)
    ]
    spaces = {"observation_space": gym.spaces.Discrete(3), "action_space": gym.spaces.Discrete(2)}
    minari.create_dataset_from_buffers("tiny-v0", episodes, **spaces)
    job = "algo=lstd data=minari data.path=tiny-v0 policy=logged gamma=0.5"
    assert train(job).metrics["estimate/value"] == pytest.approx(2, abs=1e-4)
    with h5py.File("tiny-v0/data/main_data.hdf5", "a") as file:
        file["episode_1/observations"].resize(2, axis=0)
    with pytest.raises(rl.UsageError, match=r"Episode 1 .* 2 observations for 2 steps"):
        train(job)
