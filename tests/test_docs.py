"""The manual's examples run, shortened, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from helpers import ROOT

import torchrl_lecture as rl
from torchrl_lecture.cli.main import main

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
SHORT = ["steps=16", "eval.episodes=0", "progress=false"]


def blocks(language):
    found = (
        re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.S) for page in PAGES
    )
    return [block for on_page in found for block in on_page]


def commands():
    lines = "".join(blocks("sh")).replace("\\\n", "").splitlines()
    typed = [
        shlex.split(line, comments=True)[2:] for line in lines if line.startswith("python train")
    ]
    rows = re.findall(
        r"^\| `([^`]+)`.* `(env=[^`]+)` \|$", (ROOT / "docs/methods.md").read_text("utf-8"), re.M
    )
    typed += [f"algo={algo} {example}".split() for algo, example in rows]
    return [w for w in typed if not re.search("my_module|RUN|data=|runs=100", " ".join(w))]


@pytest.mark.parametrize("words", commands(), ids=" ".join)
def test_commands(words, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    assert main(["train", *words, *SHORT]) == 0


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.split()[-1][:20])
def test_python_examples(code, monkeypatch, capsys):
    usual = rl.train
    monkeypatch.setattr(rl, "train", lambda **settings: usual(*SHORT, **settings))
    exec(code, {"__name__": "__main__"})
    assert capsys.readouterr().out


def test_links():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#]+)\)", page.read_text("utf-8")):
            assert Path(page.parent, target).exists(), f"{page.name} links to {target}"
