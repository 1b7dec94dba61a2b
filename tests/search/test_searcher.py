import gc
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from support import T5, write_jsonl

from clesearch import InputError, Searcher, build_index
from clesearch.formats.runs import read_run
from clesearch.index.store import Index
from clesearch.lucene.jvm import JAVA_LOCK, bind, java


@pytest.fixture
def searcher(index):
    with Searcher(index, "en", model="ensemble") as opened:
        yield opened


def test_text_of_every_document(tmp_path, space):
    documents = {"007": "Hund\n\tKatze 🙂 𠮷", "7": "", "ü/𠮷": "der die das", "z": "Haus " * 20_000}
    assert build_index(write_jsonl(tmp_path / "docs.jsonl", documents), tmp_path / "índex 1", "de", space=space) == 4
    with Searcher(tmp_path / "índex 1", "de", model="lm-un") as searcher:
        assert searcher.num_docs == 4
        assert {docid: searcher.text(docid) for docid in documents} == documents
        assert [hit.docid for hit in searcher.search("Haus")] == ["z"]
        with pytest.raises(KeyError, match="07"):
            searcher.text("07")


@pytest.mark.parametrize(
    "setting",
    [{"model": "bm42"}, {"lambda_": 1.1}, {"lambda_": float("nan")}, {"mu": 0}, {"depth": 0}, {"threads": 0}, {"b": 2}],
    ids=str,
)
def test_bad_setting_is_named(index, setting):
    with pytest.raises(InputError, match=f"^{next(iter(setting)).rstrip('_')} must be"):
        Searcher(index, "en", **setting)


@pytest.mark.parametrize(
    ("queries", "qids", "k", "cause"),
    [
        (["dog"], ["1"], 0, "at least 1"),
        (["dog", "cat"], ["1"], 1, "2 and 1"),
        (["dog", "cat"], ["1", "1"], 1, "repeated"),
        ([None], ["1"], 1, "must be a string"),
        (["dog " * 100_000], ["1"], 1, "longer than"),
    ],
)
def test_bad_batch_is_refused(searcher, queries, qids, k, cause):
    with pytest.raises(InputError, match=cause):
        searcher.batch_search(queries, qids, k=k)


@pytest.mark.parametrize("topic", ["a b", "", "a\n"])
def test_topic_id_that_a_run_cannot_carry_is_refused(tmp_path, searcher, topic):
    with pytest.raises(InputError, match="topic id"):
        searcher.write_run({topic: "dog"}, tmp_path / "run")


def test_closed_searcher_says_so(searcher):
    searcher.close()
    with pytest.raises(ValueError, match="closed"):
        searcher.search("dog")


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def files_held(folder):
    """Descriptors and mappings."""
    names = Path("/proc/self/maps").read_text().splitlines()
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):
            names.append(str(descriptor.readlink()))
    return [name for name in names if str(folder) in name]


def java_threads():
    with JAVA_LOCK:
        return {
            thread.threadId()
            for thread in java("java.lang.Thread").getAllStackTraces().keySet().toArray()
            if thread.getName().startswith("Thread-")
        }


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="reads Linux's /proc")
@pytest.mark.parametrize("model", ["hybrid", "psq", "ensemble", "agg-idf", "agg-add", "tbt-qt", "lm-un"])
def test_closing_releases_everything_at_once(tmp_path, index, space, no_collector, model):
    own_index, own_space = shutil.copytree(index, tmp_path / "index"), shutil.copytree(space, tmp_path / "space")
    threads = java_threads()
    with Searcher(own_index, "en", model=model, space=None if model == "lm-un" else own_space) as searcher:
        assert searcher.explain_hits("dog zorblax") and searcher.text("d1") is not None
        assert files_held(tmp_path)
    assert files_held(tmp_path) == [] and java_threads() <= threads
    assert searcher.num_docs == 122 and searcher.is_current()


def test_bound_method_takes_its_java_object_with_it(no_collector):
    receiver = java("java.util.ArrayList")()
    weak = java("java.lang.ref.WeakReference")(receiver)
    size = bind(receiver, "java.util.ArrayList", "size", "()I")
    del receiver
    java("java.lang.System").gc()
    assert size() == 0 and not weak.refersTo(None)
    del size
    java("java.lang.System").gc()
    assert weak.refersTo(None)


def test_slow_opening_holds_up_no_other(index, monkeypatch):
    begun, other_is_open, query_side = threading.Event(), threading.Event(), Index.query_side

    def slow_in_german(index, space, language):
        if language.code == "de":
            begun.set()
            assert other_is_open.wait(30)
        return query_side(index, space, language)

    monkeypatch.setattr(Index, "query_side", slow_in_german)
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(Searcher, index, "de")
        assert begun.wait(30)
        Searcher(index, "en").close()
        other_is_open.set()
        slow.result().close()


def test_language_that_the_space_lacks_is_refused(index):
    with pytest.raises(InputError, match="no fi; it has en, de"):
        Searcher(index, "fi", model="agg-idf")


def test_translator_for_another_pair_is_refused(index):
    with pytest.raises(InputError, match="does not translate fi to de"):
        Searcher(index, "fi", model="mt-ir", translator=T5)


@pytest.mark.parametrize("name", ["run.gz", "run.bz2", "run.xz", "run.zst"])
def test_run_with_a_compressed_name_reads_back(tmp_path, index, name):
    with Searcher(index, "en", model="tbt-qt") as searcher:
        searcher.write_run({"1": "dog"}, tmp_path / name)
        searcher.write_run({"1": "dog"}, tmp_path / "run.txt")
    assert read_run(tmp_path / name) == read_run(tmp_path / "run.txt") != {}


def test_setting_that_the_model_does_not_read_is_pointed_out(cli, index):
    outcome = cli("search", index=index, query="dog", topic_language="en", model="tbt-qt", k1=2, mu=5)
    assert outcome.err == "no effect on tbt-qt as it is set up: k1\n"


@pytest.mark.parametrize("content", ['{"id": "a", "contents": "Hund"}\n', "a\tEin Hund\n", "1 0 d1 1\n"])
def test_run_does_not_replace_other_data(cli, index, tmp_path, content):
    (path := tmp_path / "data").write_text(content)
    assert cli("search", index=index, query="dog", topic_language="en", output=path).refused("left alone")
    assert path.read_text() == content
