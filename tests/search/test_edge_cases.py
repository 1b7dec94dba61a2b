"""Extreme queries and collections, odd locales, and indexes that are shared or read-only."""

import ctypes
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from faults import finish, start
from support import DOCUMENTS, GERMAN, T5, VECTORS, save_space, scores, snapshot, write_jsonl

from clesearch import Searcher, build_index
from clesearch.search.models import MODELS

WITHOUT_TORCH = [name for name, model in MODELS.items() if "translator" not in model.reads]
C_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
TURKISH_JAVA = {"JAVA_TOOL_OPTIONS": "-Duser.language=tr -Duser.country=TR"}
SEARCH = """
import json, sys
from clesearch import Searcher

def found(model):
    with Searcher(sys.argv[1], "en", model=model) as searcher:
        return dict(searcher.search("dog zorblax", 1000))

Searcher(sys.argv[1], "en", model="lm-un").close()
print(file=sys.stderr, flush=True)
print(json.dumps({model: found(model) for model in sys.argv[2:]}))
"""


def results(index, models=WITHOUT_TORCH):
    return {model: scores(index, "dog zorblax", model=model) for model in models}


def results_of(process):
    code, out, err = finish(process)
    assert code == 0, err
    return json.loads(out)


@pytest.fixture
def fresh(tmp_path, collection, space):
    """Like `index`, but no search has derived anything in it yet."""
    build_index(collection, tmp_path / "índex 1", "de", space=space, stemmer="none")
    return tmp_path / "índex 1"


@pytest.mark.parametrize("model", WITHOUT_TORCH)
def test_last_of_2000_distinct_words_still_counts(index, model):
    unknown = " ".join(f"q{number}x" for number in range(1_998))
    found = scores(index, f"{unknown} moon mond", k=10, model=model)
    assert len(found) == 10 and np.isfinite(list(found.values())).all()
    assert all("mond" in DOCUMENTS[docid] for docid in found)


def test_translator_reaches_the_end_of_2000_words(index):
    assert scores(index, "It was there.\n" * 666 + "The moon.", model="mt-ir", translator=T5).keys() == {
        docid for docid, text in DOCUMENTS.items() if "mond" in text
    }


@pytest.mark.parametrize("model", WITHOUT_TORCH)
def test_unknown_words_find_nothing_and_control_characters_separate_words(index, model):
    with Searcher(index, "en", model=model) as searcher:
        assert searcher.search("qqqq 天气") == []
        assert searcher.search("moon\0mond\x01dog\x02") == searcher.search("moon mond dog") != []


def test_query_that_is_not_utf_8_is_refused(cli, index):
    assert cli("search", index=index, topic_language="de", query="T\udcfcr").refused("UTF-8")


@pytest.mark.parametrize("words", [1, 2, len(GERMAN)])
@pytest.mark.parametrize("others", [{}, {"empty": "", "stopwords": "der die das"}], ids=["alone", "with empty ones"])
def test_one_document_and_a_space_below_every_cut_off(tmp_path, words, others):
    space = save_space(tmp_path / "space", {code: dict(list(side.items())[:words]) for code, side in VECTORS.items()})
    documents = write_jsonl(tmp_path / "docs.jsonl", others | {"only": "Hund zorblax"})
    build_index(documents, tmp_path / "index", "de", space=space)
    for model, found in results(tmp_path / "index").items():
        has_no_weight = model == "agg-idf" and not others  # ln(N / df) is 0
        assert list(found) == ([] if has_no_weight else ["only"]), model
        assert np.isfinite(list(found.values())).all()


def test_processes_and_threads_derive_and_search_at_once(index, fresh):
    processes = [start("-c", SEARCH, fresh, *WITHOUT_TORCH) for _ in range(2)]
    expected = results(index)
    for process in processes:
        process.stderr.readline()  # Java has started
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(results, [fresh] * 4)) == [expected] * 4
    assert list(map(results_of, processes)) == [expected] * 2
    assert not list(fresh.rglob(".*"))


def test_read_only_index(tmp_path, index, fresh):
    if os.geteuid() == 0 and sys.platform != "linux":
        pytest.skip("root ignores permissions")
    libc = ctypes.CDLL(None)

    def obey_permissions():
        if os.geteuid() == 0:
            libc.prctl(24, 1, 0, 0, 0)  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE

    before, scratch = snapshot(fresh), tmp_path / "scratch"
    scratch.mkdir()
    for path in [fresh, *fresh.rglob("*")]:
        path.chmod(0o555)
    options = {"preexec_fn": obey_permissions, "env": os.environ | {"TMPDIR": str(scratch)}}
    if finish(start("-c", "import os, sys; sys.exit(os.access(sys.argv[1], os.W_OK))", fresh, **options))[0]:
        pytest.skip("root cannot be made to obey permissions here")
    assert results_of(start("-c", SEARCH, fresh, *WITHOUT_TORCH, **options)) == results(index)
    assert snapshot(fresh) == before
    assert not snapshot(scratch)


def test_commands_in_the_c_locale_with_a_turkish_java(tmp_path, cli):
    home, options = tmp_path / "Tür 1", {"env": os.environ | C_LOCALE | TURKISH_JAVA}
    documents = write_jsonl(home / "dócs.jsonl", {"ü": "Die TÜR IST IN INDIEN", "b": "Hund", "c": "MILCH"})
    build = ["--input", documents, "--language", "de", "--space", save_space(home / "spâce"), "--index"]
    assert finish(start("-m", "clesearch", "index", *build, home / "índex", **options))[0] == 0
    assert cli("index", *build, tmp_path / "plain").code == 0
    search = ["--topic-language", "de", "--query", "Tür INDIEN MILCH", "--explain", "--index"]
    expected = cli("search", *search, tmp_path / "plain").out
    assert expected.startswith("1\tü\t")
    assert finish(start("-m", "clesearch.search", *search, home / "índex", **options))[:2] == (0, expected)


def test_library_in_the_c_locale_opens_a_path_with_accents(index, fresh):
    process = start("-c", SEARCH, fresh, "ensemble", env=os.environ | C_LOCALE)
    assert results_of(process) == results(index, ["ensemble"])
