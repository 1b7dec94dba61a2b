"""What a healthy cluster never answers, from mock servers on loopback."""

import base64
import hashlib
import json
import logging
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from support import modules_loaded_by

from clesearch import ClusterError, InputError
from clesearch.cluster.sample import sampled
from clesearch.index.documents import Documents
from clesearch.opensearch import access, builds, connection, files
from clesearch.opensearch.bulk import bulk_loader
from clesearch.opensearch.connection import Connection, whole

SHARDS = {"total": 4, "successful": 4, "failed": 0}
WHOLE = {"timed_out": False, "_shards": SHARDS}
BUILD = builds.Build("news", "a" * 32, "a" * 32, 1)
SECRET = "s3cret-é€"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(connection, "PAUSES", (0, 0))


@pytest.fixture
def credentials(monkeypatch):
    monkeypatch.setenv(access.USER, "reader")
    monkeypatch.setenv(access.PASSWORD, SECRET)
    return "Basic " + base64.b64encode(f"reader:{SECRET}".encode()).decode()


@pytest.fixture
def mock():
    """Starts a server that gives these replies in turn, and the last for ever: a body, a status and body, or a call."""

    def start(*replies, tls=None):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
                reply = replies[min(len(requests), len(replies)) - 1]
                reply = reply() if callable(reply) else reply
                if reply is None:
                    return
                status, content = reply if isinstance(reply, tuple) else (200, reply)
                self.send_response(status)
                self.send_header("Content-Type", "text/html" if isinstance(content, str) else "application/json")
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

            do_HEAD = do_POST = do_PUT = do_GET

            def log_message(self, *_):
                pass

        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return SimpleNamespace(url=f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}", requests=requests)

    with ExitStack() as stack:
        yield start


@pytest.fixture
def search(cli):
    return lambda cluster, **flags: cli(
        "search", **{"cluster": cluster, "index": "news", "query": "dog", "topic_language": "en", **flags}
    )


def ask(url):
    return Connection(url).call("search", lambda client: whole(client.search(index="news")))


def failed(outcome, part):
    return outcome.code == 1 and outcome.err.count("\n") == 1 and part in outcome.err and "s3cret" not in outcome.err


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (WHOLE | {"timed_out": True}, "timed out"),
        (WHOLE | {"terminated_early": True}, "cut short"),
        ({"_shards": SHARDS | {"successful": 2}}, "only 2 of 4 shards"),
        ({"_shards": SHARDS | {"successful": 3, "failed": 1, "failures": [{"reason": "disk\nfull"}]}}, "disk full"),
        ((429, {"error": {"root_cause": [{"type": "rejected", "reason": "queue"}]}}), "429, rejected: queue"),
        ((503, "<html>\nwait</html>"), "status 503$"),
        (None, "no node can be reached"),
    ],
)
def test_partial_or_failed_answer_is_retried_and_then_reported(mock, reply, cause):
    assert ask(mock(reply, reply, WHOLE).url) == WHOLE
    with pytest.raises(ClusterError, match=cause):
        ask(mock(reply).url)


def test_silent_node_times_out(mock, search, monkeypatch):
    monkeypatch.setenv(access.TIMEOUT, "0.05")
    assert failed(search(mock(lambda: time.sleep(0.2)).url), "no answer within 0.05 s")


def test_dead_node_is_passed_over(mock):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{unused.getsockname()[1]}"
        assert all(ask(f"{dead}, {mock(WHOLE).url}") == WHOLE for _ in range(4))
        with pytest.raises(ClusterError, match="no node can be reached"):
            ask(dead)


@pytest.mark.parametrize("reply", ["<html>hello</html>", [], {"news": 1}])
def test_other_kind_of_server_gets_one_line(mock, search, reply):
    assert failed(search(mock(reply).url), "not one of OpenSearch's")


def items(*statuses):
    return {"items": [{"index": {"status": status, "error": {"type": "no", "reason": "way"}}} for status in statuses]}


def load(url):
    with bulk_loader(Connection(url), "alias") as loader:
        for key in "abc":
            loader.add(key, {}, f"document {key}")


def test_only_rejected_bulk_items_are_sent_again(mock):
    server = mock(items(201, 429, 503), items(429, 429), items(429, 200), items(201))
    load(server.url)
    sent = [[json.loads(line)["index"]["_id"] for line in each.body.splitlines()[::2]] for each in server.requests]
    assert list(map("".join, sent)) == ["abc", "bc", "bc", "b"]


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([items(201, 400, 201)], "document b: no: way"),
        ([items(201, 201, 429), items(429)], "document c is rejected"),
        ([items(201, 201)], "not one of OpenSearch's"),
        ([(413, "")], "status 413"),
    ],
)
def test_lost_bulk_item_fails_the_load(mock, replies, cause):
    with pytest.raises(ClusterError, match=cause):
        load(mock(*replies).url)


def test_swap_whose_answer_is_lost_is_looked_up(mock):
    gone = (404, {"error": "aliases missing"})
    live = {BUILD.documents: {"aliases": {"news": {}}, "mappings": {}}}
    builds.publish(Connection(mock(None, gone, live).url), BUILD, None)
    with pytest.raises(ClusterError, match="swap the alias"):
        builds.publish(Connection(mock(None, gone, {}).url), BUILD, None)


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("../out", b"right", "outside"),
        ("a/../../out", b"right", "outside"),
        ("{}/out", b"right", "outside"),
        ("words", b"wrong", "words has changed"),
    ],
)
def test_bad_file_from_the_cluster_is_refused(tmp_path, mock, path, content, cause):
    listed = {"path": path.format(tmp_path), "chunks": [0, 1], "sha256": hashlib.sha256(b"right").hexdigest()}
    server = mock({"_source": {"files": [listed]}}, {"_source": {"data": base64.b64encode(content).decode()}})
    with pytest.raises(InputError, match=cause):
        files.download(Connection(server.url), BUILD, tmp_path / "folder")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"lineage": "../.."}, "not a clesearch"), ({"generation": "1"}, "not a clesearch"), ({"format": 9}, "upgrade")],
)
def test_odd_record_of_a_build_is_refused(mock, search, change, cause):
    described = {"aliases": {"news": {}}, "mappings": {"_meta": {"clesearch": BUILD._asdict() | change}}}
    assert search(mock({BUILD.documents: described}).url).refused(cause)


def test_credentials_are_sent_but_never_shown(mock, search, credentials, caplog):
    caplog.set_level(logging.INFO)
    for status, cause in ((401, "access is denied"), (400, "***"), (302, "status 302")):
        server = mock((status, {"error": f"{credentials} {SECRET}"}))
        outcome = search(server.url)
        assert failed(outcome, cause) and credentials[6:] not in outcome.err + caplog.text
        assert [request.headers["Authorization"] for request in server.requests] == [credentials]
    assert "s3cret" not in caplog.text + repr(access.Access.of(server.url))


@pytest.mark.parametrize(
    "url", ["http://me:s3cret@{}", "http://me:s3cret,/#@{}", "me:s3cret", "http://{}/?key=s3cret", "http://[s3cret", ""]
)
def test_bad_url_is_refused_without_being_repeated(mock, search, url):
    server = mock({})
    outcome = search(url.format(server.url.removeprefix("http://")))
    assert outcome.refused("URL" if url else "is empty") and "s3cret" not in outcome.err and not server.requests


def test_credentials_go_over_plain_http_to_loopback_only(credentials, monkeypatch):
    access.Access.of("http://localhost:1,http://[::1]:1,https://search.invalid")  # this opens no connection
    for host in ("search.invalid", "127.0.0.1.invalid", "192.0.2.1"):
        with pytest.raises(InputError, match="plain http"):
            access.Access.of(f"http://127.0.0.1:1,http://{host}")
    monkeypatch.delenv(access.USER)
    with pytest.raises(InputError, match="set both"):
        access.Access.of("http://127.0.0.1:1")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
@pytest.mark.parametrize("subject", ["IP:127.0.0.1", "DNS:other.invalid"])
def test_certificate_and_its_name_are_verified(tmp_path, monkeypatch, mock, search, credentials, subject):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    flags = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName={subject}".split()
    subprocess.run(["openssl", *flags, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = mock(WHOLE, tls=tls)
    assert failed(search(server.url), "TLS failed")
    monkeypatch.setenv(access.CA, str(key))
    assert search(server.url).refused(access.CA) and not server.requests
    monkeypatch.setenv(access.CA, str(certificate))
    if subject.startswith("IP"):
        assert ask(server.url) == WHOLE
    else:
        assert failed(search(server.url), "TLS failed") and not server.requests


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        *(({"model": model}, model) for model in ("agg-add", "agg-idf", "ensemble")),
        ({"lambda_": 0}, "lambda 0"),
        ({"depth": "all"}, "depth all"),
        ({"depth": 10_001}, "depth 10001"),
        ({"hits": 10_001}, "10,001 hits"),
    ],
)
def test_what_a_cluster_cannot_serve_is_refused_before_any_request(mock, search, flags, cause):
    server = mock({})
    assert search(server.url, **flags).refused("cannot serve", cause) and not server.requests


@pytest.mark.parametrize(
    "name", ["*", "a,b", "_all", "-a", "a/b", "A", "<a>", "far:a", ".a", "a\n", "a.clesearch-1", ""]
)
def test_patterns_and_lists_are_no_names(mock, cli, search, collection, name):
    server = mock({})
    built = cli("index", f"--index={name}", cluster=server.url, input=collection, language="de", overwrite=True)
    found = cli("search", f"--index={name}", cluster=server.url, query="dog", topic_language="en")
    cause = "cannot name" if name else "is empty"
    assert built.refused(cause) and found.refused(cause) and not server.requests


def test_empty_url_and_name_are_refused_from_python_too():
    with pytest.raises(InputError, match="URL"):
        access.Access.of("")
    with pytest.raises(InputError, match="cannot name"):
        builds.checked_name("")


def test_flags_that_do_not_go_together(tmp_path, mock, cli, collection):
    server, flags = mock({}), {"input": collection, "language": "de"}
    assert cli("index", index=tmp_path / "new", shards=2, **flags).refused("--cluster")
    assert cli("index", index="news", cluster=server.url, replicas=-1, **flags).refused("replicas")
    assert not server.requests


def test_local_work_does_not_load_the_client():
    commands = ", ".join(f"clesearch.{name}.__main__" for name in ("index", "search", "serve", "update"))
    assert "opensearchpy" not in modules_loaded_by(f"import clesearch.search.searcher, {commands}")


def test_sample_is_bounded_uniform_and_keeps_each_documents_words():
    def block(start):
        numbers = np.arange(start, start + 500)
        return Documents(list(map(str, numbers)), numbers, np.arange(501), numbers, np.zeros(500, int))

    [sample] = sampled(map(block, range(0, 10_000, 500)), 1000)
    assert list(map(int, sample.docids)) == sample.tokens.tolist() == sorted(set(sample.tokens.tolist()))
    assert len(sample) == 1000 and np.bincount(sample.tokens // 2500) == pytest.approx([250] * 4, abs=50)


@pytest.mark.parametrize("version", ["1.3.20", "2.9.0", "2.16.0"])
def test_old_cluster_is_refused_before_anything_is_made(mock, cli, collection, version):
    server = mock({}, {"version": {"number": version}}, {})
    outcome = cli("index", index="news", cluster=server.url, input=collection, language="de", space="none")
    assert outcome.refused(version.rpartition(".")[0], "2.17 or later")
    assert not any(request.body for request in server.requests)


@pytest.mark.parametrize(
    "reply", [{"version": {"number": "2.17.0"}}, {"version": {"number": "3.0.0-beta1"}}, (403, {})]
)
def test_cluster_that_is_new_enough_or_does_not_say_gets_the_index(mock, reply):
    server = mock(reply, (404, {}), {"acknowledged": True})
    builds.create(Connection(server.url), BUILD, BUILD.documents, {"mappings": {}})
    assert json.loads(server.requests[-1].body)["mappings"]["_meta"]["clesearch"]["id"] == BUILD.id
