"""The default space, with the real encoder."""

import sys
from zipfile import ZipFile

import numpy as np
import pytest
from support import ROOT, SAMPLE, modules_loaded_by, write_jsonl

from clesearch import Searcher, build_index
from clesearch.index import centred
from clesearch.space import DEFAULT_ENCODER, HEADS
from clesearch.space.sources import open_space
from clesearch.text.languages import LANGUAGES

WORDS = ["wolf", "babynahrung", "hochwasserschäden", "река", "天气"]
GERMAN = LANGUAGES["de"]


@pytest.fixture(scope="module", autouse=True)
def few_frequent_words():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(centred, "FREQUENT_WORDS", 200)
        yield


@pytest.fixture(scope="module")
def encoder_space():
    return open_space()


@pytest.fixture(scope="module")
def sample_index(tmp_path_factory, encoder_space):
    folder = tmp_path_factory.mktemp("sample") / "index"
    build_index(SAMPLE / "de.jsonl", folder, "de", space=encoder_space)
    return folder


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak memory from /proc")
def test_a_new_word_needs_neither_torch_nor_the_whole_token_table(tmp_path, monkeypatch):
    monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path))
    loaded = modules_loaded_by(
        "from clesearch import open_space\n"
        "from clesearch.text.languages import LANGUAGES\n"
        "vectors = open_space().embed(LANGUAGES['de'], ['Hochwasser'])\n"
        "assert vectors.shape == (1, 256) and vectors.any()\n"
        "[peak] = [int(line.split()[1]) for line in open('/proc/self/status') if line.startswith('VmHWM')]\n"
        "assert peak < 1_000_000, f'{peak} kB, and the table alone has 1,500,000'"
    )
    assert "clesearch.space.shallow" in loaded
    assert not loaded & {"torch", "transformers", "sentence_transformers"}


def test_words_find_their_translation_in_any_letter_case_and_script(encoder_space):
    german = {"Munich": "München", "munich": "München", "MUNICH": "München", "driver": "Treiber", "река": "Fluss"}
    german |= {"Monday": "Montag", "Tuesday": "Dienstag", "Thursday": "Donnerstag", "天气": "Wetter"}
    candidates = [*dict.fromkeys(german.values()), "Berlin", "Mittwoch", "Meer", "Klima"]
    cosines = encoder_space.embed(GERMAN, list(german)) @ encoder_space.embed(GERMAN, candidates).T
    assert [candidates[best] for best in cosines.argmax(axis=1)] == list(german.values())


def test_head_is_in_the_wheel(tmp_path):
    builders = pytest.importorskip("hatchling.builders.wheel")
    [wheel] = builders.WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    head = HEADS[DEFAULT_ENCODER]
    with ZipFile(wheel) as packed:
        assert packed.read(f"clesearch/space/{head.name}") == head.read_bytes()


def test_vector_depends_on_neither_its_company_nor_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path))
    space = open_space()

    def forget():
        files = list(tmp_path.rglob("*.sqlite"))
        assert files
        for path in files:
            path.unlink()

    alone = np.vstack([space.embed(GERMAN, [word]) for word in WORDS])
    assert np.array_equal(space.embed(GERMAN, WORDS), alone), "from the cache"
    forget()
    crowd = [f"{word}{number}" for word in WORDS for number in range(30)] + ["haus", "wasser", "stadt"]
    assert np.array_equal(space.embed(GERMAN, crowd + WORDS)[-len(WORDS) :], alone), "in a crowd"
    forget()
    space.embed(GERMAN, WORDS[1::2])
    assert np.array_equal(space.embed(GERMAN, WORDS), alone), "half cached"


@pytest.mark.parametrize("model", ["ensemble", "hybrid"])
def test_search_of_seen_words_loads_no_model(sample_index, model):
    with Searcher(sample_index, "en", model=model) as searcher:
        assert searcher.search("zebras, people and pesticides")
    loaded = modules_loaded_by(
        "from clesearch import Searcher\n"
        f"assert Searcher({str(sample_index)!r}, 'en', model={model!r}).search('zebras, people and pesticides')"
    )
    assert "faiss" in loaded
    assert not loaded & {"clesearch.space.shallow", "torch", "transformers", "sentence_transformers"}


def test_default_space_and_words_too_rare_to_encode(tmp_path, cli):
    collection = tmp_path / "docs.tsv"
    collection.write_text("common\twolf wolf\nrare\tzorblax\n")
    assert cli("index", input=collection, language="de", index=tmp_path / "index", encoded_words=1).code == 0
    for model, found in [("agg-add", "common"), ("lm-un", "rare")]:
        out = cli("search", index=tmp_path / "index", query="zorblax", topic_language="en", model=model).out
        assert [line.split("\t")[1] for line in out.splitlines()] == [found]


def test_rerank_changes_only_the_best_few_and_not_with_the_batch(monkeypatch, sample_index, encoder_space, tiny_model):
    from clesearch.search.scoring import rerank

    monkeypatch.setattr(rerank, "_LEAD", (100, 100))  # or these queries' clear leaders would need no encoder
    few = 5
    monkeypatch.setattr(rerank, "_HITS", (few, few))
    monkeypatch.setattr(rerank, "_HITS_IN_DOUBT", few)
    topics = {"1": "wolf attacks", "2": "pesticides in baby food"}
    with Searcher(sample_index, "en", space=encoder_space) as searcher:
        plain = searcher.batch_search(list(topics.values()), list(topics), k=30)
    with Searcher(sample_index, "en", space=encoder_space, rerank=str(tiny_model)) as searcher:
        reranked = searcher.batch_search(list(topics.values()), list(topics), k=30)
        for topic, query in topics.items():
            before, after = plain[topic], reranked[topic]
            assert after[few:] == before[few:] != []
            assert after[:few] != before[:few]
            assert dict(after[:few]).keys() == dict(before[:few]).keys()
            assert searcher.search(query, k=3) == after[:3]
        parts = searcher.explain(query, after[0].docid).parts
        assert "rerank" in parts
        assert sum(parts.values()) == pytest.approx(after[0].score, abs=1e-5)
        assert searcher.search("?") == []


@pytest.mark.parametrize("language", ["de", "nl"])
def test_words_are_encoded_as_the_collection_writes_them(tmp_path, encoder_space, language):
    collection = write_jsonl(tmp_path / "docs.jsonl", {"a": "Hund bellt", "b": "Hund"})
    build_index(collection, tmp_path / "index", language, space=encoder_space)
    Searcher(tmp_path / "index", "en", model="tbt-qt").close()
    expected = encoder_space.embed(GERMAN, ["Hund", "bellt"])
    stored = np.load(tmp_path / "index" / "dense" / "indexed" / "words" / "vectors.npy")
    assert stored == pytest.approx(expected / np.linalg.norm(expected, axis=1, keepdims=True), abs=1e-6)


def test_nearest_word_keeps_a_name_that_was_encoded_with_a_capital(tmp_path, encoder_space):
    documents = {"name": "Der Physiker Tesla", "other": "Die teslas und teslaspulen", "third": "Ein Fluss"}
    build_index(write_jsonl(tmp_path / "docs.jsonl", documents), tmp_path / "index", "de", stemmer="none")
    with Searcher(tmp_path / "index", "en", model="tbt-qt") as searcher:
        assert [hit.docid for hit in searcher.search("Tesla")] == ["name"]
