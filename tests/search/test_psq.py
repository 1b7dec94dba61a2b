"""What a query word stands for, and how its translations are scored."""

from collections import Counter
from math import log

import numpy as np
import pytest
from support import VECTORS, make_space, save_space, scores, write, write_jsonl

from clesearch import InputError, Searcher, build_index
from clesearch.search.translation import planner

FILLER = {f"filler-{word}": word for word in VECTORS["de"] if word not in ("hund", "welpe")}


@pytest.fixture
def build(tmp_path, space):
    def built(documents, language="de", space=space, stemmer="none"):
        collection = write_jsonl(tmp_path / "docs.jsonl", documents)
        build_index(collection, tmp_path / "index", language, space=space, stemmer=stemmer)
        return tmp_path / "index"

    return built


def space_for(folder, code, words):
    """Each English word has its translation's vector, at right angles to all the others."""
    words = words | {f"filler{number}": f"qq{number}" for number in range(12)}
    axes = np.eye(len(words))
    sides = {"en": dict(zip(words, axes, strict=True)), code: dict(zip(words.values(), axes, strict=True))}
    make_space(sides).save(folder / "space")
    return folder / "space", {f"alone-{word}": word for word in words.values()}


def test_score_is_bm25_on_pooled_frequencies(build):
    documents = FILLER | {"a": "hund hund welpe", "b": "welpe katze mond", "c": "hund", "d": "mond mond haus hund"}
    counts = {docid: Counter(text.split()) for docid, text in documents.items()}
    df = Counter(word for found in counts.values() for word in found)
    k1, b, size = 1.2, 0.75, len(documents)
    mean_length = sum(found.total() for found in counts.values()) / size
    expected = Counter()
    with Searcher(build(documents), "en", model="psq", k1=k1, b=b) as searcher:
        for word, repeats in {"dog": 2, "moon": 1}.items():
            weights = {
                match.document_word: match.weight
                for hit in searcher.search(word, size)
                for match in searcher.explain(word, hit.docid).matches
            }
            assert word != "dog" or weights["hund"] == 1 > weights["welpe"] > 0
            pooled_df = min(sum(weight * df[term] for term, weight in weights.items()), size)
            idf = log(1 + (size - pooled_df + 0.5) / (pooled_df + 0.5))
            for docid, found in counts.items():
                if tf := sum(weight * found[term] for term, weight in weights.items()):
                    expected[docid] += repeats * idf * tf / (tf + k1 * (1 - b + b * found.total() / mean_length))
        assert dict(searcher.search("dog moon dog", size)) == pytest.approx(dict(expected), abs=1e-4)


def test_several_translations_are_found(build):
    index = build(FILLER | {"a": "hund", "b": "welpe"})
    assert list(scores(index, "dog", model="psq"))[:2] == ["a", "b"]
    assert list(scores(index, "puppy", model="psq"))[:2] == ["b", "a"]
    assert list(scores(index, "dog", model="psq", without=["alternatives"])) == ["a"]


def test_own_spelling_is_kept_with_or_without_a_vector(build):
    index = build(FILLER | {"translated": "hund", "same": "dog", "name": "zorblax"})
    found = scores(index, "dog", model="psq", without=["spelling"])
    assert list(found)[:2] == ["same", "translated"] and found["translated"] > 0.9 * found["same"]
    assert list(scores(index, "zorblax", model="psq", without=["spelling"])) == ["name"]


@pytest.mark.parametrize("model", ["psq", "hybrid"])
@pytest.mark.parametrize(
    ("code", "words", "compound"),
    [
        ("de", {"work": "arbeit", "time": "zeit"}, "arbeitszeit"),
        ("de", {"school": "schule", "book": "buch"}, "schulbuch"),
        ("nl", {"city": "stad", "wall": "muur"}, "stadsmuur"),
        ("fi", {"book": "kirja", "shop": "kauppa"}, "kirjakauppa"),
    ],
)
def test_phrase_finds_a_compound(tmp_path, build, model, code, words, compound):
    space, documents = space_for(tmp_path, code, words)
    documents |= {f"again-{word}": word for word in words.values()} | {"compound": compound}
    index, phrase = build(documents, code, space, "default"), " ".join(words)
    with Searcher(index, "en", model=model, without=["spelling"]) as searcher:
        matches = searcher.explain(phrase, "compound").matches
    assert [(match.query_word, match.document_word) for match in matches] == [(word, compound) for word in words]
    assert all(0 < match.weight < 1 for match in matches)
    assert "compound" not in scores(index, phrase, model="psq", without=["compounds", "spelling"])


@pytest.mark.parametrize("model", ["psq", "hybrid"])
def test_name_is_found_across_scripts(tmp_path, build, model):
    space, documents = space_for(tmp_path, "ru", {"river": "река"})
    index = build(documents | {"name": "Горбачёв", "other": "Ельцин"}, "ru", space, "default")
    assert list(scores(index, "Gorbachev", model=model)) == ["name"]
    assert not scores(index, "Gorbachev", model=model, without=["spelling"])


@pytest.mark.parametrize("model", ["psq", "hybrid"])
@pytest.mark.parametrize(("word", "guess"), [("dog", "hund"), ("boot", "boot")])
def test_glossary_outranks_the_nearest_word_and_the_same_spelling(build, model, word, guess):
    index = build(FILLER | {"guessed": guess, "given": "stiefel"})
    assert next(iter(scores(index, word, model=model))) == "guessed"
    assert list(scores(index, word, model=model, glossary=[(word, "Stiefel")]))[:2] == ["given", "guessed"]


def test_glossary_the_wrong_way_round_is_named(build, caplog):
    scores(build(FILLER | {"a": "köter"}), "dog", glossary=[("Köter", "dog")])
    assert "query words go in its first column" in caplog.text


@pytest.mark.parametrize("model", ["psq", "hybrid"])
def test_glossary_adds_translations(tmp_path, cli, build, model, caplog):
    index = build(FILLER | {"a": "hund", "b": "köter", "c": "dingsbums"})
    glossary = [("Dog", "Köter"), ("gizmo", "Dingsbums"), ("gizmo", "nirgends")]
    assert not scores(index, "gizmo", model=model)
    assert list(scores(index, "gizmo", model=model, glossary=glossary)) == ["c"]
    assert {"a", "b"} <= scores(index, "dog", model=model, glossary=glossary).keys()
    assert "lacks 1 of its translations, such as 'nirgends'" in caplog.text
    path = write(tmp_path / "glossary.tsv", "gizmo\tDingsbums\n")
    assert (
        cli("search", index=index, query="gizmo", topic_language="en", model=model, glossary=path).out[:4] == "1\tc\t"
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "tbt-qt", "glossary": [("dog", "hund")]}, "glossary is for"),
        ({"model": "psq", "rerank": True}, "re-ranking is for"),
        ({"without": ["vowels"]}, "without must be"),
    ],
)
def test_setting_that_does_not_fit_is_refused(index, settings, cause):
    with pytest.raises(InputError, match=cause):
        Searcher(index, "en", **settings)


def test_combined_spaces_index_reopen_and_search(tmp_path, cli):
    def part(name, keep):
        return save_space(
            tmp_path / "home" / name, {code: dict(list(side.items())[keep]) for code, side in VECTORS.items()}
        )

    first, second = part("first", slice(9)), part("second", slice(9, None))
    collection, index = write_jsonl(tmp_path / "docs.jsonl", FILLER), tmp_path / "home" / "index"
    both = ["--space", first, "--space", second]
    assert cli("index", *both, input=collection, language="de", index=index).code == 0
    found = scores(index, "cat horse")
    assert set(list(found)[:2]) == {"filler-katze", "filler-pferd"}
    assert scores(index, "cat horse", space=[first, second]) == found
    assert not scores(index, "horse", space=first)
    flags = {"index": index, "query": "horse", "topic_language": "en"}
    assert cli("search", *both, **flags).out == cli("search", **flags).out != ""
    assert scores(index.parent.rename(tmp_path / "away") / "index", "cat horse") == found


@pytest.mark.parametrize("model", ["psq", "hybrid"])
def test_one_number_does_not_stand_for_another(tmp_path, build, model):
    words = {"1943": "1943", "1944": "1944", "three": "drei"} | {f"filler{n}": f"qq{n}" for n in range(12)}
    rows = np.eye(len(words))
    rows[1:3] = rows[0] + 0.1 * rows[1:3]
    sides = {"en": dict(zip(words, rows, strict=True)), "de": dict(zip(words.values(), rows, strict=True))}
    index = build({word: word for word in words.values()}, space=save_space(tmp_path / "space", sides))
    with Searcher(index, "en", model=model) as searcher:
        weights = {hit.docid: searcher.explain("1943", hit.docid).matches[0] for hit in searcher.search("1943", 3)}
    assert weights["1943"].weight == 1 and weights["drei"].weight > 0
    assert "1944" not in weights or weights["1944"].document_word is None


def test_word_without_a_translation_in_the_collection_matches_nothing(tmp_path, build):
    rng = np.random.default_rng(0)
    topics = np.repeat(np.eye(32)[:4], 12, axis=0) + 0.05 * rng.normal(size=(48, 32))
    names = [a + b for a in "abcd" for b in "abcdefghijkl"]
    sides = {code: {code + name: row for name, row in zip(names, topics, strict=True)} for code in ("en", "de")}
    index = build({name: "de" + name for name in names[:36]}, space=save_space(tmp_path / "space", sides))
    assert "aa" in scores(index, "enaa", model="psq", without=["spelling"])
    assert not scores(index, "enda", model="psq", without=["spelling"])


def test_costly_query_drops_its_weak_frequent_translations_unless_exact(build, monkeypatch):
    index = build(FILLER | {"a": "hund"} | {f"weak-{number}": "vogel" for number in range(9)})
    full = scores(index, "dog", model="psq")
    monkeypatch.setattr(planner, "POSTINGS", 2)
    assert "weak-0" in full and scores(index, "dog", model="psq", exact=True) == full
    pruned = scores(index, "dog", model="psq")
    assert "weak-0" not in pruned and pruned["a"] == pytest.approx(full["a"])


def test_words_of_a_long_query_keep_their_heaviest_translations_unless_exact(build, monkeypatch):
    index = build(FILLER | {"a": "hund", "weak": "vogel"})
    full = scores(index, "dog", lambda_=1)
    monkeypatch.setattr(planner, "_TERMS", 1)
    monkeypatch.setattr(planner, "_FEWEST_A_WORD", 1)
    assert "weak" in full and scores(index, "dog", lambda_=1, exact=True) == full
    assert "weak" in scores(index, "dog", model="psq")
    assert list(scores(index, "dog", lambda_=1)) == ["a"]
