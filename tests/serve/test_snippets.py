import unicodedata

import pytest

from clesearch.serve.snippets import LENGTH, SCANNED, marked, snippet
from clesearch.text.languages import find_language


def cut(text, *words, language="de"):
    found = snippet(text, {word: {word: 1} for word in words}, find_language(language))
    return "".join(f"[{part.text}]" if part.matched else part.text for part in found.segments)


@pytest.mark.parametrize(
    ("language", "text", "words", "expected"),
    [
        ("de", "Hund, Hunde und ein HUND.", ["hund"], "[Hund], Hunde und ein [HUND]."),
        ("de", unicodedata.normalize("NFD", "Öl, Tür"), ["tür"], "Öl, [Tür]"),
        ("de", "Haus\u00adtür auf", ["haustür"], "[Haustür] auf"),
        ("de", "👩‍👩‍👧 🙂Hund🙂", ["hund"], "👩‍👩‍👧 🙂[Hund]🙂"),
        ("de", "3.5 oder 3", ["3"], "3.5 oder [3]"),
        ("it", "dell’Europa", ["europa"], "dell’[Europa]"),
        ("tr", "İİ ILIK İstanbul'da", ["ılık", "istanbul"], "İİ [ILIK] [İstanbul]'da"),
        ("el", "ΟΔΟΣ μου", ["οδος"], "[ΟΔΟΣ] μου"),
        ("zh", "我爱北京大学的ai和air", ["北京", "京大", "大学", "ai"], "我爱[北京大学]的[ai]和air"),
        ("ja", "𠮷田さんの犬です", ["犬"], "𠮷田さんの[犬]です"),
        ("de", "", ["hund"], ""),
    ],
)
def test_matched_words_are_flagged(language, text, words, expected):
    assert cut(text, *words, language=language) == expected


def test_window_prefers_different_query_words_and_then_more_matches():
    filler = " wort" * 200 + " "
    found = cut(filler.join(["hund " * 9, "hund katze", "hund katze hund", "katze"]), "hund", "katze")
    assert "[hund] [katze] [hund]" in found and set(found.split()) == {"wort", "[hund]", "[katze]"}
    assert cut("Anfang" + filler, "hund").startswith("Anfang")


@pytest.mark.parametrize("grapheme", ["👩‍👩‍👧", "🇩🇪", "x\u0323\u0302"])
@pytest.mark.parametrize("word", ["北京", "北京人", "北京大学"])
def test_no_grapheme_is_cut(grapheme, word):
    found = cut(grapheme * 300 + word + grapheme * 300, word, language="zh")
    assert found.replace(grapheme, "") == f"[{word}]" and len(found) < LENGTH + 10


def test_huge_document_is_read_only_in_part():
    text, german = "hund " * SCANNED + "katze", find_language("de")
    assert len(cut(text, "hund", "katze")) < 2 * LENGTH and "katze" not in cut(text, "katze")
    assert "".join(part.text for part in marked(text, ["hund"], german)) == text
