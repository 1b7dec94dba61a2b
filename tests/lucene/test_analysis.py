import pytest
from support import save_space, scores, write_jsonl

from clesearch import Searcher, build_index
from clesearch.lucene.analysis import Analyzer, stopwords
from clesearch.text.languages import LANGUAGES, find_language


def index_of(folder, code, documents, stemmer, words=("zorblax", "quux")):
    space = save_space(folder / "space", {code: dict(zip(words, [[1, 0], [0, 1]], strict=True))})
    collection = write_jsonl(folder / "docs.jsonl", documents)
    build_index(collection, folder / stemmer, code, space=space, stemmer=stemmer)
    return folder / stemmer


@pytest.mark.parametrize("stemmer", ["default", "none"])
@pytest.mark.parametrize("code", [*LANGUAGES, "sw"])
def test_every_language_is_indexed_and_searched(tmp_path, code, stemmer):
    index = index_of(tmp_path, code, {"other": "quux", "wanted": "Zorblax 2024"}, stemmer)
    assert list(scores(index, "ZORBLAX", code, model="lm-un")) == ["wanted"]
    assert scores(index, "ZORBLAX", code, model="agg-add") == {"wanted": 1, "other": 0}


@pytest.mark.parametrize("code", [code for code, language in LANGUAGES.items() if language.stop_list])
def test_unstemmed_analyzer_drops_the_languages_stopwords(code):
    words = sorted(word for word in stopwords(LANGUAGES[code]) if word.isalpha() and word == word.lower())
    assert words
    assert not set(words) & set(Analyzer(LANGUAGES[code], "none").terms(" ".join(words)))


@pytest.mark.parametrize(
    ("code", "wanted", "other", "written", "inflected"),
    [
        ("en", "The governments agreed", "The river rose", "governments", "government"),
        ("de", "Die Ha\u0308user sind alt", "Der Fluss steigt", "Häuser", "Haus"),
        ("it", "I governi dell'Europa", "Il fiume sale", "governi", "governo"),
        ("fi", "Asun talossa", "Joki tulvii", "talossa", "talosta"),
        ("ru", "Новые книги вышли", "Река разлилась", "книги", "книгами"),
        ("nl", "De regeringen praten", "De rivier stijgt", "regeringen", "regering"),
    ],
)
def test_only_a_stemmed_index_matches_another_inflection(tmp_path, code, wanted, other, written, inflected):
    for stemmer, found in [("default", ["wanted"]), ("none", [])]:
        index = index_of(tmp_path, code, {"wanted": wanted, "other": other}, stemmer)
        assert list(scores(index, written, code, model="lm-un")) == ["wanted"]
        assert list(scores(index, inflected, code, model="lm-un")) == found


@pytest.mark.parametrize("stemmer", ["default", "none"])
@pytest.mark.parametrize(
    ("code", "wanted", "other", "words"),
    [
        ("zh", "北京今天的天气很好", "政府公布了新的经济政策", ("天气", "经济")),
        ("ja", "東京の天気は晴れです", "政府は経済の政策を発表した", ("天気", "経済")),
        ("th", "แมวกินปลาในบ้าน", "รัฐบาลประกาศนโยบายใหม่", ("ปลา", "รัฐบาล")),
    ],
)
def test_scripts_without_spaces_are_segmented_on_both_sides(tmp_path, code, wanted, other, words, stemmer):
    index = index_of(tmp_path, code, {"wanted": wanted, "other": other}, stemmer, words)
    assert scores(index, words[0], code, model="agg-add") == {"wanted": 1, "other": 0}
    assert list(scores(index, words[0], code, model="tbt-qt")) == ["wanted"]
    with Searcher(index, code, model="lm-un") as searcher:
        assert [searcher.text(hit.docid) for hit in searcher.search(words[0])] == [wanted]


@pytest.mark.parametrize(
    ("code", "words", "terms"),
    [
        ("de", ["häuser", "und", "70707", "baby-milch"], [["haus"], [], ["70707"], ["baby", "milch"]]),
        ("ar", ["٧٠٧٠٧", "12"], [["70707"], ["12"]]),
        ("de", [], []),
    ],
)
def test_terms_stay_with_their_words(code, words, terms):
    assert Analyzer(find_language(code)).terms_of_each(words) == terms
