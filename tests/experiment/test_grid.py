"""A grid on one's own collection: its values, what is done again, and what is refused."""

import csv
import os
import shlex

import pytest
from support import DOCUMENTS, GERMAN, VECTORS, scores, write, write_jsonl, write_tsv, write_vec

from clesearch.experiment.steps import Step

CONFIG = """
[[pair]]
source = "en"
target = "de"
collection = "docs.jsonl"
topics = "topics.tsv"
qrels = "qrels.txt"
test-dictionary = "pairs.tsv"

[every-space]
source-vectors = "{source}.vec"
target-vectors = "{target}.vec"

[[space]]
method = "proc"
dictionary = "pairs.tsv"

[[space]]
method = "aligned"

[[model]]
model = "lm-un"

[[model]]
model = "tbt-qt"
mu = 1000

[[model]]
model = "ensemble"
spaces = "aligned"
lambda = [0, 1]
"""


@pytest.fixture
def grid(tmp_path, cli, monkeypatch):
    """Runs the configuration, and gives the outcome, the commands that ran, and the cells."""
    write_jsonl(tmp_path / "docs.jsonl", DOCUMENTS | {"answer": "vogel vogel vogel"})
    write_tsv(tmp_path / "topics.tsv", {"007": "bird", "8": "zorblax"})
    write(tmp_path / "qrels.txt", "007 0 answer 1\n8 0 nowhere 1\n")
    write_tsv(tmp_path / "pairs.tsv", GERMAN)
    for code, vectors in VECTORS.items():
        write_vec(tmp_path / f"{code}.vec", vectors)
    ran, run_step = [], Step.run
    monkeypatch.setattr(Step, "run", lambda step: ran.append(step.command) or run_step(step))

    def run(config=CONFIG, *flags):
        ran.clear()
        outcome = cli("experiment", write(tmp_path / "grid.toml", config), *flags)
        table = tmp_path / "results/grid" / ("part" if "--model" in flags else "") / "results.csv"
        lines = table.read_text(encoding="utf-8-sig").splitlines(keepends=True) if table.exists() else []
        return outcome, sorted(ran), list(csv.DictReader(lines))

    return run


def cell(cells, model, space=""):
    return next(cell for cell in cells if (cell["model"], cell["space"]) == (model, space))


def test_values_and_the_commands_that_reproduce_them(grid, cli):
    outcome, ran, cells = grid()
    assert outcome.code == 0 and ran == ["align"] * 2 + ["index"] + ["search"] * 5
    assert [float(cell(cells, *row)["value"]) for row in [("lm-un",), ("tbt-qt", "proc"), ("", "proc")]] == [0, 0.5, 1]
    for line in cell(cells, "tbt-qt", "proc")["commands"].split(" && "):
        _, _, module, *argv = shlex.split(line)
        assert (outcome := cli(module.removeprefix("clesearch."), *argv)).code == 0
    assert outcome.out.split() == ["map", "all", "0.5000"]


def test_only_what_a_change_affects_is_done_again(grid, tmp_path):
    _, _, first = grid()
    os.utime(tmp_path / "docs.jsonl", (0, 0))
    assert grid()[1:] == ([], first)
    write(tmp_path / "qrels.txt", "007 0 answer 1\n")
    _, ran, cells = grid()
    assert not ran and float(cell(cells, "tbt-qt", "proc")["value"]) == 1
    assert grid(CONFIG.replace("mu = 1000", "mu = 10"))[1] == ["search"] * 2
    assert grid()[1] == ["search"] * 2
    write_tsv(tmp_path / "pairs.tsv", dict(list(GERMAN.items())[:-1]))
    assert grid()[1] == ["align", "search"]
    next((tmp_path / "results/grid/work/indexes").glob("*/corpus/words")).unlink()
    write(tmp_path / "results/grid/runs/en-de/lm-un.txt", "")
    assert grid()[1] == ["index", "search"]
    write_jsonl(tmp_path / "docs.jsonl", DOCUMENTS)
    assert grid()[1] == ["index"] + ["search"] * 5


def test_interrupted_grid_resumes(grid, monkeypatch):
    def stop_at_the_curve(step, run=Step.run):
        if "ensemble" in step.argv:
            raise KeyboardInterrupt
        run(step)

    with monkeypatch.context() as patch:
        patch.setattr(Step, "run", stop_at_the_curve)
        assert grid()[0].code == 1
    outcome, ran, _ = grid()
    assert outcome.code == 0 and ran == ["search"] * 2


def test_failed_space_is_tried_once_and_stops_no_other_cell(grid, tmp_path):
    write(tmp_path / "broken.tsv", "one\n")
    outcome, ran, cells = grid(CONFIG, f"--set=proc.dictionary={tmp_path / 'broken.tsv'}")
    assert outcome.code == 1 and "2 of 7 cells failed" in outcome.err and ran.count("align") == 2
    assert "broken.tsv:1" in cell(cells, "tbt-qt", "proc")["error"]
    assert float(cell(cells, "tbt-qt", "aligned")["value"]) == 0.5


def test_all_faults_are_listed_before_anything_runs(grid):
    config = CONFIG.replace("docs.jsonl", "gone.jsonl").replace("{target}.vec", "lost.vec").replace("mu =", "moo =")
    outcome, ran, _ = grid(config.replace("[0, 1]", "[0, 2]"))
    assert outcome.code == 2 and not ran
    assert all(part in outcome.err for part in ("gone.jsonl", "lost.vec", "--moo", "lambda must be"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("qrels =", "qrel =", "pair 1 qrel: unknown key"),
        ("mu = 1000", "mu = ", "line 26"),
        ('spaces = "aligned"', 'spaces = "other"', "'other', which is not defined"),
        ('"ensemble"', '"tbt-qt"', "two of [[model]]"),
        ("[[pair]]", 'baseline = "bm25"\n[[pair]]', "no row is called 'bm25'"),
        ("[[pair]]", 'measure = "P"\n[[pair]]', "name one"),
        ("qrels =", 'topic-fields = "titel"\nqrels =', "unknown topic field"),
        ("{source}", "{sauce}", "{sauce} is not defined"),
        ('\ndictionary = "pairs.tsv"', "", "needs a --dictionary"),
    ],
)
def test_bad_configuration_is_refused(grid, old, new, cause):
    outcome, ran, _ = grid(CONFIG.replace(old, new))
    assert outcome.code == 2 and cause in outcome.err and not ran


def test_part_of_a_grid_saved_on_windows(grid, tmp_path):
    _, ran, cells = grid("\ufeff" + CONFIG.replace("\n", "\r\n"), "--model", "TBT-QT", "--space", "aligned")
    assert ran == ["align", "index", "search"] and len(cells) == 1
    assert not (tmp_path / "results/grid/results.csv").exists(), "the whole grid's tables are not replaced"


def test_index_without_a_space_needs_one_to_translate(tmp_path, cli, collection, space, index):
    bare = tmp_path / "bare"
    assert cli("index", input=collection, language="de", index=bare, space="none", stemmer="none").code == 0
    assert cli("search", index=bare, query="dog", topic_language="en").refused("without a space")
    assert scores(bare, "dog", space=space) == scores(index, "dog")


def test_baseline_may_be_a_model_with_one_space(grid):
    config = 'baseline = "hybrid"\n' + CONFIG.replace('"tbt-qt"\nmu = 1000', '"hybrid"\nspaces = "proc"')
    outcome, _, cells = grid(config, "--model", "hybrid", "--model", "lm-un")
    assert outcome.code == 0
    assert cell(cells, "lm-un")["baseline"] == "hybrid, proc"


def test_baseline_with_several_spaces_is_refused_with_the_choices(grid):
    outcome, ran, _ = grid('baseline = "tbt-qt"\n' + CONFIG)
    assert outcome.refused('"tbt-qt, proc" or "tbt-qt, aligned"') and not ran
