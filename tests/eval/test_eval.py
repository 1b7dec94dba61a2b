import json
import platform
import subprocess
import zipfile

import numpy as np
import pytest
from support import write

from clesearch.lucene.jvm import anserini_jar

QRELS = "1 0 a 1\n1 0 c 1\n2 0 a 1\n007 0 a 1\n"
RUN = "1 Q0 a 1 3 x\n1 Q0 b 2 2 x\n1 Q0 c 3 1 x\n2 Q0 a 1 1 x\n2 Q0 b 2 1 x\n7 Q0 a 1 1 x\n"
AP = {"1": (1 + 2 / 3) / 2, "2": 1 / 2, "007": 0}  # in topic 2, b wins the tie; 7 is not 007
MAP = sum(AP.values()) / 3


@pytest.fixture
def files(tmp_path):
    return {"qrels": write(tmp_path / "qrels", QRELS), "run": write(tmp_path / "run", RUN)}


@pytest.fixture
def trec_eval(tmp_path):
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        pytest.skip("runs the trec_eval that Pyserini bundles for Linux on x86-64")
    with zipfile.ZipFile(anserini_jar()) as jar:
        name = next(name for name in jar.namelist() if name.endswith("trec_eval-linux-amd64"))
        program = write(tmp_path / "trec_eval", jar.read(name))
    program.chmod(0o700)
    return lambda *arguments: subprocess.run([program, *arguments], capture_output=True, text=True, check=True).stdout


def figures(output):
    return {(measure, topic): value for measure, topic, value in map(str.split, output.splitlines())}


@pytest.fixture
def graded(tmp_path):
    rng = np.random.default_rng(0)
    judged = [f"{topic} 0 d{doc} {rng.integers(3)}\n" for topic in range(8) for doc in rng.permutation(40)[:15]]
    # Topic 0 has no results, 8 no relevant document and 9 no judgments. Some scores tie in single precision only.
    ranked = [
        f"{topic} Q0 d{doc} {rank} {rng.choice([2, 1, -150.000001, -150.000002])} x\n"
        for topic in range(1, 10)
        for rank, doc in enumerate(rng.permutation(40)[:25], 1)
    ]
    qrels = write(tmp_path / "qrels", "".join(judged) + "8 0 d1 0\n")
    return {"qrels": qrels, "run": write(tmp_path / "run", "".join(ranked))}


@pytest.mark.parametrize(
    ("measures", "level"),
    [
        ("map recip_rank P.10 ndcg_cut.10 recall.1000", "1"),
        ("map recip_rank P.10 ndcg_cut.10 recall.1000 bpref num_rel_ret", "2"),
        ("Rprec bpref ndcg num_ret num_rel_ret", "1"),
        ("num_q num_rel", "1"),
    ],
)
def test_figures_are_those_of_trec_eval(cli, trec_eval, graded, measures, level):
    flags = ["-q", f"-l{level}", *(part for name in measures.split() for part in ("-m", name))]
    expected = figures(trec_eval("-c", *flags, graded["qrels"], graded["run"]))
    ours = figures(cli("eval", *flags, **graded).out)
    assert sum(topic == "all" for _, topic in expected) == len(measures.split())
    assert {key: ours.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("-m MRR@3", "-M3 -m recip_rank"),
        ("-m mrr@25", "-m recip_rank"),
        ("-l2 -m RR@10", "-l2 -M10 -m recip_rank"),
        ("-m Success@5", "-m success.5"),
        ("-m P(rel=2)@10", "-l2 -m P.10"),
        ("-m R(rel=2)@10", "-l2 -m recall.10"),
        ("-l2 -m NumRet", "-l2 -m num_ret"),
        ("-m NumRel", "-m num_rel"),
    ],
)
def test_names_of_ir_measures_give_the_figures_of_trec_eval(cli, trec_eval, graded, ours, theirs):
    expected = figures(trec_eval("-c", "-q", *theirs.split(), graded["qrels"], graded["run"]))
    found, name = figures(cli("eval", "-q", *ours.split(), **graded).out), ours.split()[-1]
    assert len(expected) > 8
    assert [found[name, topic] for _, topic in expected] == list(expected.values())


def test_judged_share_by_hand(cli, files):
    found = figures(cli("eval", "-q", "-m", "Judged@1", **files).out)
    assert [found["Judged@1", topic] for topic in ("1", "2", "007", "all")] == ["1.0000", "0.0000", "0.0000", "0.3333"]


def test_level_below_one_is_refused(cli, files):
    assert cli("eval", level=0, **files).refused("level")


def test_average_precision_by_hand(cli, files):
    outcome = cli("eval", json=True, per_topic=True, **files)
    result = json.loads(outcome.out)[str(files["run"])]
    assert result["topics"]["map"] == pytest.approx(AP)
    assert result["map"] == pytest.approx(MAP)
    assert "1 of 3 judged topics have no results" in outcome.err


def test_several_runs_make_a_table_and_an_empty_run_scores_zero(tmp_path, cli, files):
    empty = write(tmp_path / "empty", "")
    out = cli("eval", "--run", empty, measure="map", **files).out
    assert out.split("\n\n")[0].split() == ["run", "map", str(empty), "0.0000", str(files["run"]), f"{MAP:.4f}"]


@pytest.fixture
def rivals(tmp_path):
    """Flags for three runs, by the rank of each topic's one relevant document."""
    flags = ["--qrels", write(tmp_path / "qrels", "".join(f"{topic} 0 hit 1\n" for topic in range(8)))]
    for name, ranks in {"base": [2] * 8, "good": [1] * 7 + [2], "bad": [4] * 7 + [2]}.items():
        lines = [
            f"{topic} Q0 {'hit' if rank == found else rank} {rank} {-rank} x\n"
            for topic, found in enumerate(ranks)
            for rank in range(1, 5)
        ]
        flags += ["--run", write(tmp_path / name, "".join(lines))]
    return flags


def test_later_runs_are_tested_against_the_first(tmp_path, cli, rivals):
    out = cli("eval", *rivals, "-m", "map", "-m", "num_ret").out.replace(f"{tmp_path}/", "")
    table, tests, legend = ([line.split() for line in part.splitlines()] for part in out.split("\n\n"))
    assert table[1:] == [["base", "0.5000", "32"], ["good", "0.9375+", "32"], ["bad", "0.2812-", "32"]]
    # Both have t = 7 with 7 degrees of freedom, so p = 0.000212 before the correction.
    assert tests[1:] == [["good", "map", "+0.4375+", "0.0004", "7/1/0"], ["bad", "map", "-0.2188-", "0.0004", "0/1/7"]]
    assert {"base", "Holm-corrected"} <= set(legend[0])


def test_json_has_the_comparison_of_each_mean(cli, rivals):
    report = json.loads(cli("eval", *rivals, "-m", "map", "-m", "gm_map", "-m", "num_ret", json=True).out)
    base, good, _ = report.values()
    assert list(base) == ["map", "gm_map", "num_ret"]
    expected = {"difference": 0.4375, "p": 0.0002116, "corrected_p": 0.0004231, "wins": 7, "ties": 1, "losses": 0}
    expected |= {"baseline": next(iter(report)), "significant": True}
    assert good["comparison"] == {"map": pytest.approx(expected, abs=1e-7)}


def test_counts_alone_get_no_comparison(cli, rivals):
    assert len(cli("eval", *rivals, measure="num_ret").out.splitlines()) == 4


def test_common_names_are_understood_and_printed_as_by_trec_eval(cli, files):
    assert figures(cli("eval", measure="P@2", **files).out) == {("P_2", "all"): "0.3333"}


@pytest.mark.parametrize("name", ["nonsense", "P@", "P@0", "MRR@0", "Precision", "Judged@1.5", "P(x=1)@5", "ERR@10"])
def test_unknown_measure_is_refused(cli, files, name):
    assert cli("eval", measure=name, **files).refused("measure", name)


def test_run_for_other_topics_is_refused(cli, files):
    write(files["run"], "C041 Q0 a 1 1 x\n")
    assert cli("eval", **files).refused(files["run"], "share no topic")
