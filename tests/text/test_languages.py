import pytest

from clesearch import InputError
from clesearch.text.languages import LANGUAGES, find_language


@pytest.mark.parametrize(
    ("tag", "code"),
    [("DE", "de"), ("de-AT", "de"), ("deu", "de"), ("ger", "de"), ("zh-Hant", "zh"), ("nb", "no"), ("de_DE ", "de")],
)
def test_spellings_of_a_code_give_one_language(tag, code):
    assert find_language(tag) == LANGUAGES[code]


def test_language_that_lucene_lacks_has_no_stemmer_or_stopwords():
    swahili = find_language("sw")
    assert (swahili.code, swahili.analyzer, swahili.stop_list) == ("sw", "standard.StandardAnalyzer", None)


@pytest.mark.parametrize("tag", ["", "xx", "german", "../de", "en.", "ｅｎ"])
def test_unknown_code_is_refused(tag):
    with pytest.raises(InputError, match="unknown language"):
        find_language(tag)
