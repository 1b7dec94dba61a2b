import gzip

import pytest
from support import DATA, modules_loaded_by, needs_data, snapshot, write

from clesearch.europarl.__main__ import input_files, make_parser
from clesearch.formats.collection import read_collection
from clesearch.formats.parallel import MANIFEST
from clesearch.formats.qrels import read_qrels
from clesearch.formats.topics import read_topics


def write_lines(path, lines, end="\n", encoding="utf-8"):
    content = "".join(line + end for line in lines).encode(encoding)
    return write(path, gzip.compress(content) if path.suffix == ".gz" else content)


def numbered(language, numbers):
    return [f"{language} {number}" for number in numbers]


def read_task(folder):
    """Each query's mate, and the documents by id."""
    documents = dict(read_collection(folder / "docs.jsonl"))
    topics, qrels = read_topics(folder / "topics.tsv"), read_qrels(folder / "qrels.txt")
    assert list(topics) == list(qrels)
    assert all(list(grades.values()) == [1] for grades in qrels.values())
    mates = {text: documents[next(iter(qrels[topic]))] for topic, text in topics.items()}
    assert len(mates) == len(topics)
    assert len(set(documents.values())) == len(documents)
    return mates, documents


@pytest.fixture
def build(cli, tmp_path, monkeypatch):
    """Runs the command on pairs of sentences, by default 300 numbered ones."""
    monkeypatch.chdir(tmp_path)

    def run(pairs=None, end="\n", **flags):
        sides = zip(*pairs, strict=True) if pairs else (numbered(code, range(300)) for code in ("en", "de"))
        for name, lines in zip("ab", sides, strict=True):
            write_lines(tmp_path / name, lines, end, flags.get("encoding", "utf-8"))
        return cli("europarl", **{"source": "a", "target": "b", "output": "task", "queries": 20, **flags})

    return run


def test_each_query_has_its_translation_among_the_documents(build, tmp_path):
    assert build(documents=100) == (0, "", "wrote 20 queries and 100 documents to task\n")
    mates, documents = read_task(tmp_path / "task")
    assert (len(mates), len(documents)) == (20, 100)
    assert all(mate == query.replace("en", "de") for query, mate in mates.items())
    assert MANIFEST.read(tmp_path / "task")["usable_pairs"] == 300


def test_seed_decides_the_sample_and_more_documents_keep_the_queries(build, tmp_path):
    for name, seed, documents in [("first", 0, 100), ("again", 0, 100), ("other", 1, 100), ("larger", 0, 200)]:
        assert build(output=name, seed=seed, documents=documents).code == 0
    assert snapshot(tmp_path / "first") == snapshot(tmp_path / "again")
    assert read_task(tmp_path / "other")[0] != read_task(tmp_path / "first")[0] == read_task(tmp_path / "larger")[0]


def test_ids_and_order_do_not_give_the_mates_away(build, tmp_path):
    assert build(queries=100).code == 0
    mates, documents = read_task(tmp_path / "task")
    assert list(documents) == sorted(documents)
    places = [list(documents.values()).index(mate) for mate in mates.values()]
    assert 120 < sum(places) / 100 < 180
    assert 35 < sum(places[topic] < places[topic + 1] for topic in range(99)) < 65


def test_empty_repeated_and_ambiguous_pairs_are_removed(build, tmp_path):
    pairs = [
        ("", "leer"), ("empty", " \t\u00a0\u200b\u2028"), ("empty", "nichts"),
        ("Fine door.", "Große Tür"), ("\ufb01ne  DOOR .", "GROSSE\u00a0Tu\u0308r"),
        ("thanks", "danke"), ("many thanks", "vielen Dank"), ("Thanks", "Vielen Dank"),
        ("yes", "ja"), ("indeed", "JA"),
    ]  # fmt: skip
    outcome = build(pairs, queries=2)
    assert "only 2 usable sentence pairs: using them all, in place of 100,000" in outcome.err
    mates, documents = read_task(tmp_path / "task")
    assert mates == {"empty": "nichts", "Fine door.": "Große Tür"}
    assert len(documents) == 2


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_lf_ends_a_line(build, tmp_path, end, encoding):
    pairs = [("a\rb", "A B"), ("c\x85d\te", "C\u2028D"), ("", "x"), ('"f\x0cg', 'F\r\r"G"'), ("h", "H")]
    assert build(pairs, end, queries=4, encoding=encoding).code == 0
    assert read_task(tmp_path / "task")[0] == {"a b": "A B", "c d e": "C D", '"f g': 'F "G"', "h": "H"}


def test_join_uses_only_pivots_that_occur_once_on_each_side(build, tmp_path):
    write_lines(tmp_path / "de", ["eins", "zwei", "", "drei", "vier", "leer", "fünf", "sechs"])
    write_lines(tmp_path / "de-en", ["one", "two", "Two", "three", "four", "", "five", "six"])
    write_lines(tmp_path / "fi", ["viisi", "kolme", "kolmas", "tyhjä", "kaksi", "yksi", ""])
    write_lines(tmp_path / "fi-en", ["FIVE ", "three", "three", "", "two", "one", "six"])
    assert build(source="de", target="fi", source_pivot="de-en", target_pivot="fi-en", queries=2).code == 0
    mates, documents = read_task(tmp_path / "task")
    assert mates == {"eins": "yksi", "fünf": "viisi"}
    assert len(documents) == 2


@pytest.mark.parametrize(("source", "target"), [("en", "de"), ("fi", "en"), ("de", "fi")])
def test_folder_as_distributed(cli, tmp_path, source, target):
    for side in ("de", "en"):
        write_lines(tmp_path / "v7" / f"europarl-v7.de-en.{side}", numbered(side, range(30)))
    for side in ("fi", "en"):
        write_lines(tmp_path / "v7" / "fi-en" / f"europarl-v7.fi-en.{side}.gz", numbered(side, range(50, 10, -1)))
    flags = {"source_language": source, "target_language": target.upper(), "output": tmp_path / "task", "queries": 15}
    assert cli("europarl", folder=tmp_path / "v7", **flags).code == 0
    mates, _ = read_task(tmp_path / "task")
    assert all(query.startswith(source) and mate == query.replace(source, target) for query, mate in mates.items())


def test_missing_files_are_listed_where_they_are_expected(cli, tmp_path):
    found = write(tmp_path / "de-en" / "europarl-v7.de-en.de", "")
    argv = ["--folder", str(tmp_path), "--source-language", "de", "--target-language", "fi", "--output", "task"]
    missing = [tmp_path / "europarl-v7.fi-en.fi", found.with_suffix(".en"), tmp_path / "europarl-v7.fi-en.en"]
    assert input_files(make_parser().parse_args(argv)) == [found, *missing]
    assert cli("europarl", *argv).refused(*missing, "statmt.org")
    assert len(input_files(make_parser().parse_args([*argv, "--folder", str(tmp_path / "gone")]))) == 4
    assert cli("europarl", *argv, target_language="de").refused("both de")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"target": "short"}, "a has 300 lines, short 2"),
        ({"source_pivot": "a", "target_pivot": "short"}, "b has 300 lines, short 2"),
        ({"source": "empty", "target": "empty"}, "only 0 usable"),
        ({"source": "empty", "target": "empty", "source_pivot": "empty", "target_pivot": "empty"}, "only 0 usable"),
        ({"queries": 301}, "only 300 usable"),
        ({"documents": 19}, "--documents is 19"),
        ({"seed": -1}, "--seed"),
        ({"target": "gone"}, "gone: no such file"),
        ({"target": "mine"}, "not a regular file"),
        ({"target": "latin"}, "latin:1: not utf-8"),
        ({"source_pivot": "a"}, "both --source-pivot and --target-pivot"),
        ({"folder": "."}, "give either"),
        ({"output": "mine"}, "not made by this command"),
        ({"source": "task/topics.tsv"}, "holds the input"),
    ],
    ids=str,
)
def test_bad_input_gets_one_line_and_keeps_the_old_task(build, tmp_path, flags, cause):
    assert build().code == 0
    for name, content in {"short": "x\ny", "empty": "", "latin": b"T\xfcr\n", "mine/notes": "x"}.items():
        write(tmp_path / name, content)
    before = snapshot(tmp_path)
    assert build(overwrite=True, **flags).refused(cause)
    assert snapshot(tmp_path) == before


def test_task_is_replaced_only_on_request(build, tmp_path):
    assert build().code == 0
    assert build(queries=5).refused("--overwrite")
    assert build(queries=5, overwrite=True).code == 0
    assert len(read_task(tmp_path / "task")[0]) == 5


def test_help_does_not_load_numpy():
    assert "numpy" not in modules_loaded_by(
        "import contextlib, sys\n"
        "from clesearch.__main__ import main\n"
        "sys.argv = ['clesearch', 'europarl', '--help']\n"
        "with contextlib.suppress(SystemExit): main()\n"
        "assert 'clesearch.europarl.__main__' in sys.modules"
    )


@needs_data
def test_real_pair_and_join(cli, tmp_path):
    de, de_en, fi, fi_en = (
        DATA / "parallel" / f"europarl.en-{name}.gz" for name in ("de.de", "de.en", "fi.fi", "fi.en")
    )

    def aligned(*paths):
        sides = (gzip.decompress(path.read_bytes()).decode().split("\n") for path in paths)
        return [tuple(" ".join(line.split()) for line in pair) for pair in zip(*sides, strict=True)]

    assert cli("europarl", source=de_en, target=de, output=tmp_path / "en-de").code == 0
    mates, documents = read_task(tmp_path / "en-de")
    assert len(mates) == 1000 < len(documents)
    assert set(mates.items()) <= set(aligned(de_en, de))

    assert (
        cli("europarl", source=de, target=fi, source_pivot=de_en, target_pivot=fi_en, output=tmp_path / "j").code == 0
    )
    mates, _ = read_task(tmp_path / "j")
    finnish = {english.lower().replace(" ", ""): text for english, text in aligned(fi_en, fi)}
    assert len(mates) == 1000
    assert set(mates.items()) <= {
        (text, finnish.get(english.lower().replace(" ", ""))) for english, text in aligned(de_en, de)
    }
