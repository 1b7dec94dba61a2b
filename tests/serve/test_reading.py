"""Glosses, translations, and searching for words as they were typed."""

import json

from support import T5, write_jsonl

from clesearch import build_index


def post(server, route, **body):
    return server.request("POST", f"/api/{route}", json.dumps(body))


def test_hits_are_glossed_on_request(server):
    [plain] = server.get("/api/search", q="moon horse", k=1).json["hits"]
    assert plain["gloss"] is plain["title_gloss"] is None
    for reply in (
        server.get("/api/search", q="moon horse", k=1, gloss="true"),
        server.post(q="moon horse", k=1, gloss=True),
    ):
        assert reply.json["hits"] == [plain | {"gloss": "moon horse", "title_gloss": ""}]


def test_texts_are_glossed_in_order(server):
    texts = [
        {"text": "hund zorblax", "language": "de"},
        {"text": "cat!", "language": "en"},
        {"text": "", "language": "de"},
    ]
    assert post(server, "gloss", language="en", texts=texts).json["glosses"] == [
        {"text": "dog zorblax", "words": [{"text": "hund", "gloss": "dog"}, {"text": "zorblax", "gloss": None}]},
        {"text": "cat!", "words": [{"text": "cat", "gloss": "cat"}]},
        {"text": "", "words": []},
    ]


def test_bad_requests_for_glosses(server):
    text = {"text": "hund", "language": "de"}
    assert post(server, "gloss", texts=[text] * 101).failed(400, "100")
    assert post(server, "gloss", texts=[text | {"text": "a" * 5_001}]).failed(400, "5000")
    assert post(server, "gloss", texts=[text | {"text": "\ud800"}]).failed(400)
    assert post(server, "gloss", texts=[text | {"language": "fi"}]).failed(400, "no documents in fi")
    assert post(server, "gloss", texts=[text | {"language": "?"}]).failed(400, "unknown language")
    assert post(server, "gloss", texts=[text], language="fi").failed(400, "must be one of")


def test_a_correction_can_be_undone(server):
    corrected = server.get("/api/search", q="hosre").json
    assert corrected["corrections"] == {"hosre": "horse"} and corrected["hits"]
    for reply in (server.get("/api/search", q="hosre", correct="false"), server.post(q="hosre", correct=False)):
        assert reply.json["corrections"] == {} and reply.json["hits"] == []
        assert reply.json["words"] == [{"word": "hosre", "translations": {"de": []}, "ignored_edits": []}]
    assert server.ranking("dog", correct="false") == server.ranking("dog")


def test_an_edit_of_two_words_is_one_entry(server):
    for weight in (1, 0):
        [word] = server.post(q="dog", edits={"dog": {"Mond Pferd": weight}}).json["words"]
        edited = [entry for entry in word["translations"]["de"] if entry["edit"]]
        assert edited == [{"word": "Mond Pferd", "weight": weight, "suggested": 0, "edit": "Mond Pferd"}]


def test_nothing_is_translated_without_a_translator(server):
    assert server.get("/api/info").json["translates_from"] == []
    assert post(server, "translate", text="Hund", source="de").failed(400, "--translator")


def test_translation_by_a_real_model(start, tmp_path, space):
    flags = ["--translator", T5, "--topic-language", "de"]
    for code, text in (("en", "The house is small."), ("de", "Haus")):
        build_index(write_jsonl(tmp_path / "docs.jsonl", {code: text}), tmp_path / code, code, space=space)
        flags += ["--index", tmp_path / code]
    server = start(*flags)
    assert server.get("/api/info").json["translates_from"] == ["de", "en"]
    reply = post(server, "translate", text="The house is small.", source="en", language="de")
    assert reply.json == {"text": "Das Haus ist klein."}
    assert post(server, "translate", text="Haus", source="de", language="en").failed(400, "not translate de to en")
    assert post(server, "translate", text="talo", source="fi").failed(400, "one of de, en")
    assert post(server, "translate", text="a" * 5_001, source="en").failed(400, "5000")
