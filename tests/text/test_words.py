import pytest

from clesearch.lucene.analysis import word_splitter
from clesearch.text.languages import find_language


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("en", "What is the minister’s baby-food, x 7?", "minister baby food 7"),
        ("en", "don't use node.js 3.5 ___ 🙂", "use node.js 3.5"),
        ("en", "short " + "x" * 256, "short"),
        ("de", "Die Ha\u0308u\u00adser und die Häuser", "häuser häuser"),
        ("de", "❤️Hund 👩\u200d🚒Feuer", "hund feuer"),
        ("it", "la storia dell'Europa", "storia europa"),
        ("fr", "l'école d’été", "école été"),
        ("ru", "Ёлки и палки", "ёлки палки"),
        ("tr", "IŞIK İstanbul'da", "ışık istanbul"),
        ("hi", "हिन्दी भाषा", "हिन्दी भाषा"),
        ("zh", "北京大学", "北京 京大 大学"),
        ("ja", "東京の天気", "東京 天気"),
        ("th", "แมวกินปลา", "แมว กิน ปลา"),
    ],
)
def test_surface_words(code, text, words):
    assert word_splitter(find_language(code))(text) == words.split()
