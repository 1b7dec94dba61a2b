import pytest

from clesearch.documents.detection import detect

ENGLISH = "The cat sleeps on the warm sofa in the living room while it is raining outside. "
GERMAN = "Die Katze schläft auf dem warmen Sofa im Wohnzimmer, während es draußen regnet. "


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", ENGLISH),
        ("de", GERMAN),
        ("de", GERMAN + "\0\x85\ud800\uffff"),
        ("de", GERMAN + "\nresult = open_the_file(with_this_name, and_then_read_it)" * 30),
        ("de", ENGLISH * 12 + "\n" + GERMAN * 500),
        ("en", ENGLISH * 20 + "\n" + GERMAN),
        ("ru", "Кошка спит на тёплом диване в гостиной, пока на улице идёт дождь."),
        ("ja", "外で雨が降っている間、猫は居間の暖かいソファで眠っています。"),
        ("zh", "外面下雨的時候，貓在客廳裡溫暖的沙發上睡覺，我們都覺得這樣很好。"),
        ("he", "החתול ישן על הספה החמה בסלון בזמן שיורד גשם בחוץ."),
    ],
    ids=range(10),
)
def test_the_language_of_the_prose(code, text):
    assert detect(text) == (code, True)


@pytest.mark.parametrize("text", ["", "Hund", "hello world", "12 345 " * 50, "xqzt kvbw jjrp " * 9])
def test_short_or_wordless_text_is_doubtful(text):
    assert not detect(text).is_sure
