import numpy as np
import pytest
from support import write

from clesearch import InputError
from clesearch.formats.dictionary import read_dictionary
from clesearch.formats.qrels import read_qrels
from clesearch.formats.runs import format_ranking, read_run
from clesearch.formats.topics import read_topics


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("topics.tsv", "C041\tbaby food\n007\tfloods\n"),
        ("cacm.txt", "\ufeffC041\tbaby food\r\n\r\n007\tfloods"),
        ("topics.csv", "qid,query\nC041,baby food\n007,floods\n"),
        ("topics.jsonl", '{"id": "C041", "title": "baby food"}\n{"_id": "007", "text": "floods"}\n'),
    ],
)
def test_topics_keep_their_ids_and_order(tmp_path, name, content):
    assert list(read_topics(write(tmp_path / name, content)).items()) == [("C041", "baby food"), ("007", "floods")]


@pytest.mark.parametrize("content", ["007 0 a 2\n007 0 b -1\n", "query-id\tcorpus-id\tscore\n007\ta\t2\n007\tb\t-1\n"])
def test_trec_and_beir_judgments(tmp_path, content):
    assert read_qrels(write(tmp_path / "qrels", content)) == {"007": {"a": 2, "b": -1}}


def test_dictionary_with_tabs_spaces_alternatives_and_scores(tmp_path):
    pairs = read_dictionary(write(tmp_path / "pairs", "dog Hund\ncat\tKatze, Kater\nsun\tSonne\t0.9\n"))
    assert pairs == [("dog", "Hund"), ("cat", "Katze"), ("cat", "Kater"), ("sun", "Sonne")]


def test_trec_lines():
    assert format_ranking("007", ["a", "b"], np.array([1.5, 0.1]), "x") == b"007 Q0 a 1 1.5 x\n007 Q0 b 2 0.1 x\n"


def test_scores_survive_a_run_in_single_precision(tmp_path):
    scores = np.array([3e20, np.nextafter(np.float32(1), np.float32(2)), 1, 1e-9, 0, -150.00002], np.float32)
    run = read_run(write(tmp_path / "run", format_ranking("1", list("abcdef"), scores, "x")))
    assert np.array_equal(np.array(list(run["1"].values()), np.float32), scores)


def test_msmarco_run_keeps_its_order(tmp_path):
    lines = format_ranking("1", ["a", "b"], np.ones(2), "x", "msmarco")
    assert lines == b"1\ta\t1\n1\tb\t2\n"
    assert read_run(write(tmp_path / "run", lines)) == {"1": {"a": -1, "b": -2}}


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_topics, "1\tone\n1\ttwo\n", "repeated"),
        (read_topics, "1\tone\n2 two\n", "one column"),
        (read_topics, "1\tone\n2\ttwo\tthree\n", "3 columns"),
        (read_qrels, "1 0 a 1\n1 0 b\n", "3 columns"),
        (read_qrels, "1 0 a 1\n1 0 b yes\n", "whole number"),
        (read_qrels, "1 0 a 1\n1 0 a 0\n", "different grades"),
        (read_run, "1 Q0 a 1 2 x\n1 Q0 a 2 1 x\n", "twice"),
        (read_run, "1 Q0 a 1 2 x\n1 Q0 b 2 nan x\n", "finite"),
        (read_run, "1 Q0 a 1 2 x\n1 Q0 b 2\n", "4 columns"),
        (read_dictionary, "dog Hund\ncat\n", "translation"),
    ],
)
def test_fault_names_file_line_and_cause(tmp_path, read, content, cause):
    with pytest.raises(InputError, match=rf"bad\.txt:2: .*{cause}"):
        read(write(tmp_path / "bad.txt", content))


@pytest.mark.parametrize("read", [read_topics, read_qrels, read_dictionary])
def test_empty_file_is_refused(tmp_path, read):
    with pytest.raises(InputError, match="holds no"):
        read(write(tmp_path / "empty.txt", "\n"))
