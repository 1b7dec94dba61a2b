import gzip

import pytest
import pytrec_eval
from support import DATA, needs_data, write

from clesearch import InputError
from clesearch.formats.qrels import read_qrels
from clesearch.formats.topics import read_topics

CLEF = (
    "<top>\n<num> C041 </num>\n<DE-title> Öl & Gas </DE-title>\n<DE-desc> a\n b </DE-desc><DE-narr>c</DE-narr></top>\n"
)
DIRECT = (
    "<topics><topic><identifier>41-AH</identifier><title>Öl &amp; Gas</title>"
    "<description>a<i>b</i></description><narrative>c</narrative></topic></topics>"
)
FORMS = {
    "clef": ("41", CLEF.encode("latin-1")),
    "packed": ("41", gzip.compress(CLEF.encode("latin-1"))),
    "2000": ("1", "<top>\n<num> C001\n<D-title>\nÖl & Gas\n<D-desc>\na b\n<D-narr>\nc\n</top>".encode("latin-1")),
    "direct": ("41-AH", f'<?xml version="1.0" encoding="UTF-8"?>\n{DIRECT}'),
    "undeclared": ("41-AH", DIRECT),
    "trec": (
        "51",
        "\n<TOP><head> x\n<num> Number: 051\n<dom> Domain: x\n<title> Topic: &Ouml;l & Gas\n"
        "<desc> Description:\na b\n<smry> x\n<narr> Narrative:\nc\n<con> x\n<fac><nat> x</fac></TOP>",
    ),
    "topics.csv": ("C041", "qid,title,desc,narr\nC041,Öl & Gas,a b,c\n"),
    "topics.jsonl": ("007", '{"id": "007", "title": "Öl & Gas", "description": "a b", "narrative": "c"}'),
}


@pytest.mark.parametrize("form", FORMS)
def test_ids_and_fields(tmp_path, form):
    topic, content = FORMS[form]
    path = write(tmp_path / (form if "." in form else "Top-de01.txt"), content)
    assert read_topics(path) == {topic: "Öl & Gas\na b"}
    assert read_topics(path, fields=["title"]) == {topic: "Öl & Gas"}
    assert read_topics(path, fields=["desc", "narr", "description"]) == {topic: "a b\nc"}


def test_encodings(tmp_path):
    russian = write(tmp_path / "ru.txt", "<top><num>C143</num><RU-title>дом</RU-title></top>")
    assert read_topics(russian) == read_topics(russian, language="ru") == {"143": "дом"}
    assert read_topics(write(tmp_path / "de.txt", CLEF.encode("utf-16")), "utf-16") == {"41": "Öl & Gas\na b"}
    with pytest.raises(InputError, match=r"de\.txt:3: .*--encoding utf-8"):
        read_topics(write(tmp_path / "de.txt", CLEF))


def test_language_chooses_among_translations(tmp_path):
    content = '<topic><identifier>1</identifier><title lang="en">dog</title><title lang="de">Hund</title></topic>'
    path = write(tmp_path / "topics.xml", content)
    assert read_topics(path, language="de") == {"1": "Hund"}
    with pytest.raises(InputError, match="several languages"):
        read_topics(path)


def test_tsv_that_starts_with_a_bracket_is_not_markup(tmp_path):
    assert read_topics(write(tmp_path / "topics.tsv", "<a>\tdog\n")) == {"<a>": "dog"}


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        ("<top><num>1<title>a</top>", ["title", "narr"], "no topic has a narrative"),
        ("1\ta\n", ["title"], "no topic has a title"),
        ("1\ta\n", ["titel"], "unknown topic field 'titel'"),
        ("1\ta\n", [], "unknown topic field"),
        ("<top><num>C001<title>a</top>\n<top><num>1<title>b</top>", None, ":2: .*repeated"),
        ("<top><num>1<title>a</top>\n<top><num>2", None, ":2: .*cut short"),
        ("<top><title>a</top>", None, ":1: .*no <num>"),
        ("<top><num>1</top>", None, ":1: no text"),
    ],
)
def test_faults(tmp_path, content, fields, cause):
    with pytest.raises(InputError, match=cause):
        read_topics(write(tmp_path / "topics.txt", content), fields=fields)


def test_run_scores_under_trec_eval_with_the_accompanying_judgments(tmp_path):
    topics = read_topics(write(tmp_path / "Top-de01.txt", FORMS["clef"][1]))
    run = pytrec_eval.parse_run(f"{topic} Q0 {hit} x" for topic in topics for hit in ("a 1 2", "b 2 1"))
    qrels = pytrec_eval.parse_qrel(["41 0 a 0", "41 0 b 1"])
    assert pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate(run) == {"41": {"map": 0.5}}


@needs_data
@pytest.mark.parametrize(
    ("language", "count", "title"),
    [("de", 155, "Pestizide in Babykost"), ("ru", 62, "Конференция по положению Женщин в Пекине")],
)
def test_real_topics_match_their_judgments(language, count, title):
    topics = read_topics(DATA / "clef" / f"{language}_topics.xml", fields=["title", "description", "narrative"])
    assert len(topics) == count and all(text.count("\n") == 2 for text in topics.values())
    assert next(iter(topics.values())).startswith(title + "\n")
    assert topics.keys() == read_qrels(DATA / "clef" / f"{language}_qrels.txt.gz").keys()
