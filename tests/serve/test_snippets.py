import unicodedata

import pytest

from clesearch.index.analysis import PAPERS, WRITTEN, make_analysis
from clesearch.lucene.analysis import Analyzer
from clesearch.search.snippets import LENGTH, Segment, marked, snippet
from clesearch.text.languages import find_language


def analysis_of(code, name=WRITTEN):
    language = find_language(code)
    return make_analysis(name, language, Analyzer(language))


def cut(text, *words, language="de", analysis=WRITTEN):
    found = snippet(text, {word: {word: 1} for word in words}, analysis_of(language, analysis))
    return "".join(f"[{part.text}]" if part.words else part.text for part in found.segments)


@pytest.mark.parametrize(
    ("language", "text", "words", "expected"),
    [
        ("de", "Hund, Hunde und ein HUND.", ["hund"], "[Hund], Hunde und ein [HUND]."),
        ("de", unicodedata.normalize("NFD", "Öl, Tür"), ["tür"], unicodedata.normalize("NFD", "Öl, [Tür]")),
        ("de", "Haus\u00adtür auf", ["haustür"], "[Haus\u00adtür] auf"),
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
def test_words_of_the_papers_analysis_are_flagged(language, text, words, expected):
    assert cut(text, *words, language=language, analysis=PAPERS) == expected


@pytest.mark.parametrize(
    ("language", "words", "expected"),
    [
        ("ar", ["كتاب"], "هذا [كِتَابٌ] و [كتـــاب] مكتبة"),
        ("he", ["שלום"], "[שָׁלוֹם] עולם"),
        ("en", ["file", "HDMI"], "ﬂat [ﬁle], [ＨＤＭＩ] profile"),
        ("de", ["1000"], "[1.000], [1,000] oder [1\u202f000], nicht 1.000.000"),
        ("en", ["c++"], "C, C# and [C++]."),
        ("en", ["wifi", "fi"], "[Wi-Fi], [wifi] and sci-[fi]"),
        ("en", ["IT", "USA"], "it is [IT] in the [U.S.A]."),
        ("de", ["tür", "haustür"], "[Tu\u0308r], [Haus\u00adtür]"),
        ("tr", ["ılık", "istanbul"], "İİ [Ilık] [İstanbul'da]"),
        ("el", ["δρομος"], "[ΔΡΟΜΟΣ] μου"),
        ("ja", ["ガラス", "犬"], "𠮷田さんの[ｶﾞﾗｽ]と[犬]です"),
        ("zh", ["学生", "国人"], "美国人民喜欢这个[学生]。"),
        ("th", ["น้ำ"], "ฉันดื่ม[น้ำ]ทุกวัน"),
        ("km", ["សៀវភៅ"], "ខ្ញុំអាន[សៀវភៅ]ថ្មី"),
    ],
)
def test_words_are_flagged_as_they_are_written(language, words, expected):
    assert cut(expected.replace("[", "").replace("]", ""), *words, language=language) == expected


def test_overlapping_words_share_a_segment():
    assert marked("Wi-Fi!", ["wi", "wifi"], analysis_of("en")) == [Segment("Wi-Fi", ("wi", "wifi")), Segment("!")]


def test_window_prefers_different_query_words_and_then_more_matches():
    filler = " wort" * 200 + " "
    found = cut(filler.join(["hund " * 9, "hund katze", "hund katze hund", "katze"]), "hund", "katze")
    assert "[hund] [katze] [hund]" in found and set(found.split()) == {"wort", "[hund]", "[katze]"}
    assert cut("Anfang" + filler, "hund").startswith("Anfang")


@pytest.mark.parametrize("grapheme", ["👩‍👩‍👧", "🇩🇪", "x\u0323\u0302"])
@pytest.mark.parametrize("word", ["北京", "北京人", "北京大学"])
def test_no_grapheme_is_cut(grapheme, word):
    found = cut(grapheme * 300 + word + grapheme * 300, word, language="zh", analysis=PAPERS)
    assert found.replace(grapheme, "") == f"[{word}]" and len(found) < LENGTH + 10


@pytest.mark.parametrize("name", [PAPERS, WRITTEN])
def test_long_document_is_read_to_its_end(name):
    text = "hund " * 60_000 + "katze"
    found = cut(text, "hund", "katze", analysis=name)
    assert "[hund]" in found and len(found) < 2 * LENGTH
    assert cut(text, "katze", analysis=name).endswith("hund [katze]")
    segments = marked(text, ["hund", "katze"], analysis_of("de", name))
    assert "".join(part.text for part in segments) == text and segments[-1].words == ("katze",)
