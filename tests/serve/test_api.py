"""The real server, in a process of its own."""

import asyncio
import json
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import DOCUMENTS, ROOT, VECTORS, python, run_lines, save_space, write, write_jsonl, write_tsv

from clesearch import Searcher, build_index
from clesearch.serve.catalogue import Catalogue
from clesearch.serve.guard import Guard
from clesearch.text.languages import LANGUAGES

TOPICS = {"1": "dog moon", "2": "snow bird", "3": "water in the city", "4": "the", "5": "horse"}


@pytest.mark.parametrize("model", ["hybrid", "psq", "ensemble", "agg-idf", "agg-add", "tbt-qt", "lm-un"])
def test_hits_are_the_searchers(server, served, model):
    query = "dog snow zorblax"
    with Searcher(served, "en", model=model) as searcher:
        assert server.ranking(query, language="en", k=30, model=model) == searcher.search(query, 30) != []


def test_hit_says_why_it_was_found(server):
    found = server.get("/api/search", q="fire milk", k=1000).json
    assert found == server.post(q="fire milk", k=1000).json
    assert [hit["rank"] for hit in found["hits"]] == list(range(1, len(found["hits"]) + 1))
    hit = next(hit for hit in found["hits"] if hit["docid"] == "long")
    assert [part["text"] for part in hit["snippet"]["segments"] if part["matched"]] == ["Feuer", "Milch"]
    assert {("fire", "feuer"), ("milk", "milch")} <= {(m["query_word"], m["document_word"]) for m in hit["matches"]}
    assert sum(hit["parts"].values()) == pytest.approx(hit["score"], abs=1e-5) and hit["language"] == "de"
    assert [word["translations"]["de"][0]["word"] for word in found["words"]] == ["feuer", "milch"]
    assert server.get("/api/search", q="fire", model="tbt-qt").json["words"] is None
    assert server.ranking("") == server.ranking("the \0 🙂") == []


def test_edits_change_one_search(server, served):
    edits = {"Dog": {"Hund": 0, "Katzen": 0.5}}
    before, found = server.ranking("dog"), server.post(q="dog", edits=edits).json
    with Searcher(served, "en") as searcher:
        assert [(hit["docid"], hit["score"]) for hit in found["hits"]] == searcher.search("dog", edits=edits) != before
    listed = {entry["word"]: entry for entry in found["words"][0]["translations"]["de"]}
    assert listed["hund"] == {"word": "hund", "weight": 0, "suggested": 1, "edit": "Hund"}
    assert (listed["katze"]["weight"], listed["katze"]["edit"]) == (0.5, "Katzen")
    assert server.ranking("dog") == before


def test_word_that_the_collection_lacks_has_no_effect(server):
    found = server.post(q="dog", edits={"dog": {"welpe": 1, "?": 1}}).json
    assert found["words"][0]["ignored_edits"] == ["welpe", "?"]
    assert found["hits"] == server.post(q="dog").json["hits"]


def test_edit_counts_inside_compounds(server):
    found = server.post(q="dog", edits={"dog": {"Nahrung": 1}}, k=1000).json
    listed = {entry["word"]: entry for entry in found["words"][0]["translations"]["de"]}
    assert listed["babynahrung"]["edit"] == "Nahrung" and listed["babynahrung"]["weight"] > 0
    assert found["words"][0]["ignored_edits"] == []


def test_typos_are_reported(server):
    assert server.get("/api/search", q="dog waetr").json["corrections"] == {"waetr": "water"}
    assert server.get("/api/search", q="dog water").json["corrections"] == {}
    assert server.get("/api/search", q="waetr", model="lm-un").json["corrections"] == {}


def test_document_and_offer(server, odd_documents):
    for docid, text in odd_documents.items():
        found = server.get("/api/document", docid=docid, mark=["schnee", "feuer"]).json
        assert found["text"] == "".join(part["text"] for part in found["segments"]) == text
    offer = server.get("/api/info").json
    assert offer["indexes"] == [{"name": "news", "language": "de", "languages": {"de": 124}, "documents": 124}]
    assert offer["languages"] == ["de", "en"] and "mt-ir" not in offer["models"]


def test_hit_leads_to_its_own_text_when_indexes_share_its_id(twins):
    for number, word in enumerate(["Hund", "Katze"]):
        [hit] = twins.get("/api/search", q=word).json["hits"]
        assert (hit["docid"], hit["index"]) == ("same", number)
        assert twins.get("/api/document", docid="same", index=number).json["text"].endswith(f"Ende-{word}")
    assert twins.get("/api/document", docid="Hund", index=1).failed(404)
    assert twins.get("/api/document", docid="same", index=2).failed(404)
    assert twins.get("/api/document", docid="same", index=-1).failed(400, "index")


def test_openapi_types_every_response(server):
    paths = server.get("/openapi.json").json["paths"]
    assert set(paths) == {"/api/search", "/api/document", "/api/info", "/api/gloss", "/api/translate"}
    for responses in (operation["responses"] for path in paths.values() for operation in path.values()):
        assert set(responses) == {"200", "default"}
        assert all("$ref" in response["content"]["application/json"]["schema"] for response in responses.values())


@pytest.mark.parametrize(
    ("path", "status", "part"),
    [
        ("/api/search", 400, "q: "),
        ("/api/search?q=" + "a" * 1001, 400, "1000"),
        *((f"/api/search?q=dog&k={k}", 400, "k: ") for k in ("0", "1001", "ten")),
        ("/api/search?q=hund&lang=de", 400, "lang: "),
        ("/api/document?docid=long&marks=hund", 400, "marks: "),
        ("/api/search?q=dog&language=fi", 400, "de, en"),
        ("/api/search?q=dog&language=../x", 400, "unknown language"),
        ("/api/search?q=dog&model=mt-ir", 400, "hybrid"),
        ("/api/document?docid=nothing", 404, "no document"),
        ("/api/document?docid=long&language=?", 400, "unknown language"),
        *((path, 404, "not found") for path in ("/docs", "/redoc", "/../app.py", "/api/search/")),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_address_is_refused(server, path, status, part):
    assert server.request("GET", path).failed(status, part)


def test_bad_body_is_refused(server):
    many = {word: {f"w{number}": 1 for number in range(101)} for word in ("dog", "cat")}
    for edits in (many, [], {"\ud800": {}}, *({"dog": {"hund": weight}} for weight in (2, -1, float("nan"), None))):
        assert server.post(q="dog", edits=edits).failed(400)
    assert server.post(q="dog", model="tbt-qt", edits={"dog": {"hund": 0}}).failed(400, "psq")
    assert server.post(q="dog", edit={}).failed(400, "edit")
    assert server.post(q="\ud800").failed(400)
    for body in (b"", b"{", b"[]", b"\xff\xfe\xff", b"[" * 50_000):
        assert server.request("POST", "/api/search", body).failed(400)
    assert server.request("DELETE", "/api/search").failed(405)


def test_size_is_bounded_with_and_without_a_declared_length(server):
    pieces = [b'{"q": "dog"', *[b" " * 10_000] * 7, b"}"]
    assert server.request("POST", "/api/search", b"".join(pieces)).failed(413)
    assert server.request("POST", "/api/search", iter(pieces)).failed(413)
    assert server.request("POST", "/api/search", iter([pieces[0], b"}"])).status == 200


def test_only_loopback_names_are_answered(server):
    for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org:80", "localhost:80@example.org", ""):
        assert server.request("GET", "/api/info", Host=host).failed(403)
    for host in ("localhost", "LOCALHOST:9", "[::1]:80", "127.0.0.1"):
        assert "default-src 'none'" in server.request("GET", "/", Host=host).headers["Content-Security-Policy"]
        assert server.request("GET", "/", Host=host).status == 200


def test_unexpected_error_is_json_without_its_cause():
    sent = []

    async def broken(*_):
        raise RuntimeError("/some/path")

    async def send(message):
        sent.append(message)

    asyncio.run(Guard(broken, is_local=False)({"type": "http", "headers": []}, None, send))
    assert sent[0]["status"] == json.loads(sent[1]["body"])["error"]["status"] == 500
    assert b"path" not in sent[1]["body"]


def test_bad_start_is_one_line(cli, tmp_path, index):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert cli("serve", index=index, port=port).refused(port, "in use")
    assert cli("serve", index=tmp_path / "nothing", port=0).refused("nothing")
    assert cli("serve", index=index, port=0, topic_language="fi").refused("no fi")


def test_index_without_a_space_offers_what_needs_none(tmp_path, index):
    manifest = shutil.copytree(index, tmp_path / "index") / "manifest.json"
    write(manifest, json.dumps(json.loads(manifest.read_text()) | {"space": None}))
    catalogue = Catalogue([manifest.parent], model="lm-un")
    assert (catalogue.models, catalogue.languages) == (["lm-un"], sorted(LANGUAGES))
    assert "mt-ir" in Catalogue([index], model="mt-ir").models


def test_several_indexes_with_a_glossary(start, tmp_path):
    space = save_space(tmp_path / "space", VECTORS | {"it": {f"{word}ino": row for word, row in VECTORS["en"].items()}})
    for code, texts in (("de", {"a": "hund", "b": "katze"}), ("it", {"a": "dogino", "b": "catino"})):
        build_index(write_jsonl(tmp_path / f"{code}.jsonl", texts), tmp_path / code, code, space=space)
    both, glossary = [tmp_path / "de", tmp_path / "it"], write_tsv(tmp_path / "glossary.tsv", {"tom": "katze"})
    server = start("--index", both[0], "--index", both[1], "--prefix-ids", "--glossary", glossary, "--model", "psq")
    with Searcher(both, "en", model="psq", prefix_ids=True, glossary=[("tom", "katze")]) as searcher:
        assert server.ranking("dog tom") == searcher.search("dog tom")
    assert server.ranking("tom", model="hybrid")[0][0] == "de:b" and server.ranking("tom", language="it") == []
    assert server.ranking("dog", model="tbt-qt")
    assert list(server.post(q="dog").json["words"][0]["translations"]) == ["de", "it"]
    assert server.get("/api/document", docid="it:a").json["text"] == "dogino"

    both[0].rename(tmp_path / "away")
    reply = server.get("/api/search", q="dog")
    assert reply.failed(503) and str(tmp_path) not in reply.text
    (tmp_path / "away").rename(both[0])
    assert server.ranking("dog")


def test_eight_clients_get_the_command_lines_results_across_an_update(cli, start, tmp_path, space):
    index, topics = tmp_path / "index", write_tsv(tmp_path / "topics.tsv", TOPICS)
    build_index(write_jsonl(tmp_path / "docs.jsonl", DOCUMENTS), index, "de", space=space)

    def command_line():
        assert (
            cli("search", index=index, topics=topics, topic_language="en", hits=10, output=tmp_path / "run").code == 0
        )
        run = run_lines(tmp_path / "run")
        return {topic: [(docid, np.float32(score)) for docid, _, score in run.get(topic, [])] for topic in TOPICS}

    def client():
        seen = []
        while not stop.is_set():
            for topic, query in TOPICS.items():
                is_late = updated.is_set()
                seen.append((topic, is_late, [(docid, np.float32(score)) for docid, score in server.ranking(query)]))
        return seen

    before, server, updated, stop = command_line(), start("--index", index), threading.Event(), threading.Event()
    with ThreadPoolExecutor(8) as pool:
        clients = [pool.submit(client) for _ in range(8)]
        try:
            time.sleep(1.5)
            assert cli("update", index=index, input=write_jsonl(tmp_path / "new.jsonl", {"new": "hund mond"})).code == 0
            updated.set()
            time.sleep(2)
        finally:
            stop.set()
    after, seen = command_line(), [entry for done in clients for entry in done.result()]
    assert before != after and {is_late for _, is_late, _ in seen} == {False, True}
    assert all(hits == after[topic] or (hits == before[topic] and not is_late) for topic, is_late, hits in seen)


def test_load_test_script(tmp_path, index):
    topics = write_tsv(tmp_path / "topics.tsv", TOPICS)
    printed = python(ROOT / "scripts" / "load_test.py", "--index", index, "--topics", topics, "--seconds", 1)
    assert "errors\t0\nmismatches\t0\n" in printed


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_server_holds_no_more_files_after_many_models_and_updates(tmp_path, index):
    flags = "--index", index, "--topics", write_tsv(tmp_path / "topics.tsv", TOPICS), "--requests", 25, "--updates", 5
    done = subprocess.run(
        [sys.executable, ROOT / "scripts" / "load_test.py", "--leaks", *map(str, flags)], capture_output=True, text=True
    )
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()[2:]]
    assert len(rows) == 10, done.stderr
    # Memory is still warming up in so short a run, so the script's own verdict is not asked for.
    for samples in (rows[:5], rows[5:]):
        [(_, _, deleted)] = {tuple(row[1:4]) for row in samples}
        assert deleted == "0"
