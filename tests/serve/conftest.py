import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from typing import Any, NamedTuple
from urllib.parse import urlencode

import pytest
from support import DOCUMENTS, write_jsonl

from clesearch import build_index

ODD_DOCUMENTS = {
    "<b>a/b?c#d&e</b>": '<script>window.ran = 1</script> schnee <img src=x onerror="window.ran = 1"> &amp; vogel',
    "long": "Anfang " + "zorblax " * 200 + "Feuer und Milch " + "zorblax " * 200 + "Ende Babynahrung",
}


class Reply(NamedTuple):
    status: int
    headers: Any
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    def failed(self, status, part=""):
        error = self.json["error"]
        assert self.json == {"error": {"status": status, "message": error["message"]}} and self.status == status
        assert (
            self.headers["Content-Type"] == "application/json" and self.headers["X-Content-Type-Options"] == "nosniff"
        )
        return part in error["message"]


class Client(NamedTuple):
    port: int

    def request(self, method, path, body=None, **headers):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, {"Content-Type": "application/json", **headers})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())

    def get(self, path, **parameters):
        return self.request("GET", f"{path}?{urlencode(parameters, doseq=True)}")

    def post(self, **body):
        return self.request("POST", "/api/search", json.dumps(body))

    def ranking(self, q, **parameters):
        return [(hit["docid"], hit["score"]) for hit in self.get("/api/search", q=q, **parameters).json["hits"]]


@contextmanager
def running(log, *flags):
    command = [sys.executable, "-m", "clesearch.serve", "--port", "0", *map(str, flags)]
    with log.open("w") as stream, subprocess.Popen(command, stderr=stream) as process:
        try:
            deadline = time.monotonic() + 300
            while not (ready := re.search(r"ready at http://127\.0\.0\.1:(\d+)/", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield Client(int(ready[1]))
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text()


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(running(tmp_path / "server.log", *flags))


@pytest.fixture(scope="module")
def start_for_module(tmp_path_factory):
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(running(tmp_path_factory.mktemp("log") / "server.log", *flags))


@pytest.fixture(scope="session")
def odd_documents():
    return ODD_DOCUMENTS


@pytest.fixture(scope="session")
def served(tmp_path_factory, space):
    home = tmp_path_factory.mktemp("served")
    build_index(write_jsonl(home / "docs.jsonl", DOCUMENTS | ODD_DOCUMENTS), home / "news", "de", space=space)
    return home / "news"


@pytest.fixture(scope="session")
def twins(tmp_path_factory, space):
    """A server of two German indexes that share an id: a long text on dogs, and one on cats."""
    home, flags = tmp_path_factory.mktemp("twins"), []
    for word in ("Hund", "Katze"):
        texts = {"same": f"{word} " * 100 + f"Ende-{word}", word: "Haus"}
        build_index(write_jsonl(home / "docs.jsonl", texts), home / word, "de", space=space)
        flags += ["--index", home / word]
    with running(home / "server.log", *flags, "--topic-language", "de", "--model", "lm-un") as client:
        yield client


@pytest.fixture(scope="session")
def server(served):
    with running(served.parent / "server.log", "--index", served) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    chromium = os.environ.get("CHROMIUM") or next(found, None)
    if not chromium:
        pytest.skip("no Chromium on PATH, and CHROMIUM does not name one")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    """It must raise nothing, break no policy, and ask no other server."""
    home, faults = f"http://127.0.0.1:{server.port}/", []
    page = browser.new_page(base_url=home, has_touch=True)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
    yield page
    page.close()
    assert not faults
