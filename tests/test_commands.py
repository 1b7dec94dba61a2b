import pytest
from support import DOCUMENTS, modules_loaded_by, python, run_lines, scores, snapshot, write, write_tsv

from clesearch.__main__ import COMMANDS

QUERY = "puppy, moon and snow"


@pytest.fixture
def search(cli, index):
    return lambda *arguments, **flags: cli(
        "search", *arguments, **{"index": index, "topic_language": "en", "model": "tbt-qt", **flags}
    )


def test_import_and_help_load_neither_java_nor_torch():
    loaded = modules_loaded_by(
        "import contextlib, sys, clesearch\n"
        "from clesearch.__main__ import COMMANDS, main\n"
        "for command in [[], *([name] for name in COMMANDS)]:\n"
        "    sys.argv = ['clesearch', *command, '--help']\n"
        "    with contextlib.suppress(SystemExit): main()"
    )
    assert loaded >= {f"clesearch.{name}.__main__" for name in COMMANDS}
    assert not loaded & {"jnius", "torch", "transformers", "faiss"}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_succeeds_and_missing_arguments_exit_with_2(cli, command):
    helped = cli(command, "--help")
    assert helped.code == 0
    assert helped.out.startswith(f"usage: clesearch {command}")
    assert cli(command).code == 2


def test_new_process_needs_no_java_home_and_prints_only_hits(index, search, monkeypatch):
    expected = search(query=QUERY, model="ensemble").out
    monkeypatch.delenv("JAVA_HOME", raising=False)
    flags = ["--index", index, "--query", QUERY, "--topic-language", "en", "--model", "ensemble"]
    assert python("-m", "clesearch.search", *flags) == expected != ""


def test_query_prints_rank_id_score_and_text(index, search):
    best = scores(index, "moon", k=10, model="tbt-qt").items()
    expected = [f"{rank}\t{docid}\t{score:.4f}\t{DOCUMENTS[docid]}" for rank, (docid, score) in enumerate(best, 1)]
    assert search(query="moon").out.splitlines() == expected != []
    code, out, err = search(query="the")
    assert (code, out) == (0, "") and err.startswith("no results: ")


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("--lambda 0.2 --depth all --mu 30 --qld", {"lambda_": 0.2, "depth": "all", "mu": 30}),
        ("--bm25 --k1 2 --b 0.9", {"similarity": "bm25", "k1": 2, "b": 0.9}),
        ("--query-idf --stored-lengths", {"query_idf": True, "stored_lengths": True}),
        ("--candidates space --threads 1 --batch-size 1", {"candidates": "space"}),
    ],
)
def test_flags_mean_what_the_keywords_mean(tmp_path, index, search, flags, settings):
    topics = write_tsv(tmp_path / "topics.tsv", {"007": QUERY})
    assert search(*flags.split(), model="ensemble", topics=topics, output=tmp_path / "run", hits=90).code == 0
    found = {docid: score for docid, _, score in run_lines(tmp_path / "run")["007"]}
    assert found == pytest.approx(scores(index, QUERY, k=90, model="ensemble", **settings))
    assert found != pytest.approx(scores(index, QUERY, k=90, model="ensemble"))


def test_msmarco_output_and_warning_about_topics_without_results(tmp_path, index, search):
    topics = write_tsv(tmp_path / "topics.tsv", {"1": "dog", "C2": "the"})
    outcome = search(topics=topics, output=tmp_path / "run", output_format="msmarco", hits=1)
    assert outcome == (0, "", "1 of 2 topics have no results: C2\n")
    assert (tmp_path / "run").read_text() == f"1\t{next(iter(scores(index, 'dog', model='tbt-qt')))}\t1\n"


@pytest.mark.parametrize(
    ("second_topic", "flags", "cause"),
    [
        ("1\tcat", {}, "topics.tsv:2: "),
        ("2\t" + "cat " * 60_000, {}, "topic 2: "),
        ("", {"topics": "gone.tsv"}, "gone.tsv: "),
        ("", {"index": "gone"}, "gone: no such index"),
        ("", {"index": "."}, "not a clesearch index"),
        ("", {"space": "./gone"}, "./gone: "),
        ("", {"output": "topics.tsv"}, "replace the topics"),
        ("", {"output": "."}, "is a folder"),
        ("", {"lambda_": 2}, "between 0 and 1"),
        ("", {"translator": "./model"}, "for the model mt-ir"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_search_gets_one_line_and_keeps_the_old_run(tmp_path, monkeypatch, search, second_topic, flags, cause):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "topics.tsv", f"1\tdog\n{second_topic}\n")
    write(tmp_path / "run", "old")
    before = snapshot(tmp_path)
    assert search(**{"topics": "topics.tsv", "output": "run", **flags}).refused(cause)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("command", "flags", "cause"),
    [
        ("update", {"input": ""}, "the value of input is empty"),
        ("index", {"input": "docs.tsv", "language": "de", "index": ""}, "the value of index is empty"),
        ("search", {"query": "dog", "topic_language": "en", "glossary": ""}, "the value of glossary is empty"),
        ("update", {"input": "x" * 300}, "File name too long"),
    ],
)
def test_empty_or_overlong_name_is_bad_input(tmp_path, monkeypatch, cli, index, command, flags, cause):
    monkeypatch.chdir(write(tmp_path / "docs.tsv", "new\tHund\n").parent)
    outcome = cli(command, **{"index": index} | flags)
    assert outcome.code == 2
    assert cause in outcome.err
