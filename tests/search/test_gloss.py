import json

import pytest
from support import VECTORS, save_space, write_jsonl

from clesearch import InputError, Searcher, build_index
from clesearch.search.gloss import meanings
from clesearch.search.gloss.function_words import function_words
from clesearch.text.languages import find_language


@pytest.fixture(scope="module")
def searcher(index):
    with Searcher(index, "en") as opened:
        yield opened


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    home, english = tmp_path_factory.mktemp("mixed"), VECTORS["en"]
    others = {"fr": {"chien": "dog", "eau": "water"}, "ru": {"собака": "dog"}, "zh": {"狗": "dog"}}
    sides = {code: {word: english[meant] for word, meant in words.items()} for code, words in others.items()}
    space = save_space(home / "space", VECTORS | sides)
    records = [{"id": code, "contents": " ".join(words), "language": code} for code, words in others.items()]
    (home / "docs.jsonl").write_text("\n".join(map(json.dumps, records)))
    build_index(home / "docs.jsonl", home / "index", space=space)
    return home / "index"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Der Hund, die Katze!", "The dog, the cat!"),
        ("kein Brot, nicht ohne Wasser", "no bread, not without water"),
        ("1.000,5 Pferd 3G", "1.000,5 horse 3G"),
        ("das Vogelhaus", "the bird house"),
        ("<b>Zorblax</b> & Mond", "<b>Zorblax</b> & moon"),
        (" ", " "),
    ],
)
def test_word_by_word(searcher, text, expected):
    assert searcher.gloss(text, "de").text == expected


def test_a_doubtful_word_has_no_meaning(searcher):
    assert searcher.gloss("hund Zorblax 7", "de").words == [("hund", "dog"), ("Zorblax", None), ("7", "7")]


def test_the_querys_own_language_stays(searcher):
    assert searcher.gloss("A puppy, Hund  Москва", "en").text == "A puppy, Hund  Москва"


def test_each_language_of_a_mixed_index(mixed):
    texts = {"fr": "Le chien n’a pas d'eau", "ru": "не собака, Путин", "zh": "不是狗"}
    with Searcher(mixed, "en") as searcher:
        glosses = [gloss.text for gloss in searcher.batch_gloss(list(texts.values()), list(texts))]
    assert glosses == ["The dog not has not of water", "not dog, Putin", "not dog"]
    with Searcher(mixed, "ru") as searcher:
        assert searcher.gloss("pas Zorblax", "fr").text == "не Zorblax"


def test_negations_reach_other_languages_than_english():
    english, german, polish = map(find_language, ("en", "de", "pl"))
    assert [function_words(english, german)[word] for word in ("don't", "never")] == ["nicht", "nie"]
    assert function_words(german, polish)["keine"] == "nie"


def test_the_cache_is_bounded_and_changes_nothing(index, monkeypatch):
    monkeypatch.setattr(meanings, "CACHED_WORDS", 2)
    with Searcher(index, "en", model="lm-un") as searcher:
        for _ in range(2):
            assert searcher.gloss("hund katze haus brot", "de").text == "dog cat house bread"
        assert [len(kept._cache) for kept in searcher._glosser._meanings.values()] == [2]


def test_bad_calls(searcher, tmp_path):
    for texts, languages in ((["a"], ["fi"]), (["a"], []), ("a", ["de"]), ([None], ["de"])):
        with pytest.raises(InputError):
            searcher.batch_gloss(texts, languages)
    build_index(write_jsonl(tmp_path / "docs.jsonl", {"a": "Hund"}), tmp_path / "index", "de", space="none")
    with Searcher(tmp_path / "index", "en", model="lm-un") as bare, pytest.raises(InputError, match="needs a space"):
        bare.gloss("Hund", "de")


def test_command(cli, index, tmp_path):
    flags = {"index": index, "query": "moon horse", "hits": 1, "gloss": True}
    assert cli("search", **flags).out.splitlines()[1:] == ["\tword by word: moon horse"]
    assert json.loads(cli("search", **flags, json=True).out)["hits"][0]["gloss"] == "moon horse"
    assert cli("search", **flags, output=tmp_path / "run").refused("--gloss")
