import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from support import write

from clesearch.space import published
from clesearch.space.published import fetch_vectors, resolve_vectors
from clesearch.space.vectors import load_vectors

PLAIN, ALIGNED = "/vectors-wiki/wiki.de.vec", "/vectors-aligned/wiki.de.align.vec"
VECTORS = "4 2\nder 1 2 \n\u00a0 3 4 \nhund 5 6 \ntür 7 8.25 \n".encode()


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """A mirror on loopback. A file that is None never answers."""
    state = SimpleNamespace(files={PLAIN: VECTORS, ALIGNED: b"1 2\nkatze 1 1\n"}, requests=[])
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            if self.path not in state.files:
                self.send_error(404)
            elif state.files[self.path] is None:
                finished.wait()
            else:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(state.files[self.path])

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("CLESEARCH_FASTTEXT_URL", f"http://127.0.0.1:{http.server_port}/")
        monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        finished.set()
        http.shutdown()


def test_head_is_cached_and_serves_shorter_requests(server):
    head = fetch_vectors("DE", max_words=3)
    assert head.read_bytes() == "3 2\nder 1.0 2.0\n\u00a0 3.0 4.0\nhund 5.0 6.0\n".encode()
    assert fetch_vectors("de", max_words=2) == head
    whole = fetch_vectors("de", max_words=10)
    assert load_vectors(whole, "de").words == ["der", "hund", "tür"]
    assert fetch_vectors("de") == whole
    assert server.requests == [PLAIN, PLAIN]


def test_nothing_beyond_the_head_is_read(server):
    server.files[PLAIN] = VECTORS[:-4]
    assert load_vectors(fetch_vectors("de", max_words=3), "de").words == ["der", "hund"]


def test_command_prints_the_path_and_output_has_only_the_words_asked_for(tmp_path, cli):
    assert cli("space", "fetch", language="de").out == f"{fetch_vectors('de')}\n"
    output = tmp_path / "de.vec.gz"
    assert cli("space", "fetch", language="de", max_words=1, output=output).out == f"{output}\n"
    assert load_vectors(output, "de").words == ["der"]


@pytest.mark.parametrize(
    ("files", "code", "cause"),
    [
        ({}, 2, "HTTP 404"),
        ({PLAIN: b"<html>Please sign in</html>\n"}, 2, "error page"),
        ({PLAIN: VECTORS[:-3]}, 2, "cut short"),
        ({PLAIN: b"4 2\nder 1 2\n"}, 2, "promises 4"),
        ({PLAIN: None}, 1, "timed out"),
    ],
)
def test_failure_leaves_nothing(tmp_path, monkeypatch, cli, server, files, code, cause):
    server.files = files
    if code == 1:
        monkeypatch.setattr(published, "_TIMEOUT", 0.1)
    outcome = cli("space", "fetch", language="de", output=tmp_path / "de.vec")
    assert (outcome.code, outcome.out) == (code, "")
    assert cause in outcome.err
    assert not list(tmp_path.iterdir())


def test_names_are_resolved_unless_they_are_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_vectors(resolve_vectors("fasttext-aligned", "de", 5), "de").words == ["katze"]
    assert load_vectors(resolve_vectors("fasttext", "de", 1), "de").words == ["der"]
    write(tmp_path / "fasttext", VECTORS)
    assert [resolve_vectors(name, "de", 1) for name in ("fasttext", "other.vec")] == ["fasttext", "other.vec"]


@pytest.mark.parametrize(
    ("tag", "code"),
    [("tl", "tl"), ("fil-PH", "tl"), ("nn", "nn"), ("NNO", "nn"), ("nb", "no"), ("sh", "sh"), ("sr", "sr")],
)
def test_file_is_that_of_the_languages_own_wikipedia(server, tag, code):
    server.files = {f"/vectors-wiki/wiki.{code}.vec": VECTORS, f"/vectors-aligned/wiki.{code}.align.vec": VECTORS}
    fetch_vectors(tag)
    fetch_vectors(tag, aligned=True)
    assert server.requests == list(server.files)
