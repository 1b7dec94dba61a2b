import random

import pytest

from clesearch.index.analysis import WrittenAnalysis, tokenizer
from clesearch.index.vocabulary import STOP_MARK
from clesearch.lucene.analysis import Analyzer
from clesearch.text.languages import find_language

PIECES = [
    *["a", "I", "ß", "İ", "ı", "Σ", "ς", "é", "ﬁ", "Ａ", "½", "²", "㎏", "ﷺ", "ŉ", "ͺ", "1", "12", "000", "٣"],
    *["C++", "F#", "the", "IT", "Haus", "l'", "'s"],
    *["мир", "كتاب", "שלום", "학교", "는"],
    *["北京", "〇", "𠮷", "食べる", "ｶ", "ﾞ", "ー", "น้ำ", "ำ", "សៀវភៅ", "မြန်", "हिन्दी", "Ինչ", "🙂"],
    *"-._&,'’ʼ\"״·#+()，。՞ـ\u0301\u064e\u00ad\u200b\u200c\u200d\u2060\ufe0f\u20e3\0",
    *"    \n\u00a0\u202f\u3000",
]


def analysis_of(code):
    language = find_language(code)
    return WrittenAnalysis(language, Analyzer(language))


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("en", "The WHO's Wi-Fi, in C++ and C#!", "the WHO wi fi wifi in c++ and c#"),
        ("en", "U.S.A. HEADLINE pages 10-12", "USA headline pages 10 12"),
        ("en", "ﬁle ＨＤＭＩ ‘quoted’ 1\ufe0f\u20e3", "file HDMI quoted 1"),
        ("de", "1.000 oder 1,000.50 für 9,90", "1000 oder 1000.50 für 9.90"),
        ("fr", "l’été 1\u202f000\u00a0000,5 en 2020\u00a0100", "été 1000000.5 en 2020 100"),
        ("ru", "за\u0301мок, ёж и край", "замок ёж и край"),
        ("uk", "мʼясо м’ясо м'ясо", "м'ясо м'ясо м'ясо"),
        ("uz", "oʻzbek o‘zbek o'zbek", "o'zbek o'zbek o'zbek"),
        ("hy", "Ինչպե՞ս", "ինչպես"),
        ("he", 'צה"ל צה״ל "שָׁלוֹם"', 'צה"ל צה"ל שלום'),
        ("ar", "كِتَاب كتـــاب ٢٠", "كتاب كتاب 20"),
        ("fa", "کتاب\u200cها", "کتاب ها کتابها"),
        ("hi", "हिन्दी भाषा।", "हिन्दी भाषा"),
        ("zh", "2019，2020，学生1，000", "2019 2020 学生 1000"),
        ("zh", "水-A 〇", "水 A 〇"),
        ("ja", "ｶﾞﾗｽが溶ける", "ガラス が 溶ける"),
        ("th", "ฉันดื่มน้ำ", "ฉัน ดื่ม น้ำ"),
    ],
)
def test_words(code, text, expected):
    assert analysis_of(code).words(text) == expected.split()


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("de", ["hund", "hunde", "HUND"]),
        ("en", ["driver", "drivers"]),
        ("ko", ["학교", "학교에서", "학교는"]),
        ("ko", ["결과", "결과가", "결과를"]),
        ("zh", ["学习", "學習"]),
    ],
)
def test_forms_share_a_stem(code, words):
    assert len(set(analysis_of(code).stems(words))) == 1


def test_stopwords_acronyms_and_codes_keep_apart():
    words = ["it", "IT", "who", "WHO", "c", "c++", "9.90"]
    assert analysis_of("en").stems(words) == [STOP_MARK + "it", "IT", STOP_MARK + "who", "WHO", "c", "c++", "9.90"]


@pytest.mark.parametrize("code", ["en", "de", "fr", "tr", "ar", "ja", "zh", "ko", "th"])
def test_any_text_has_the_same_words_by_chunk_as_a_whole(code):
    chance, analysis, split = random.Random(code), analysis_of(code), tokenizer(find_language(code))
    seen = set()
    for _ in range(300):
        text = "".join(chance.choices(PIECES, k=chance.randint(1, 12)))
        tokens = split.with_joined(text)
        chunks = analysis.spaced([text])[0].split()
        assert [word for chunk in chunks for word in split.written_words(chunk)] == [t.written for t in tokens], text
        words = {token.word for token in tokens}
        assert analysis.spans(text, words, 99) == sorted((t.start, t.end, t.word) for t in tokens), text
        seen |= words
    terms = [*seen, *analysis.stems(sorted(seen))]
    assert len(seen) > 100 and [term for term in terms if term.split() != [term]] == []
