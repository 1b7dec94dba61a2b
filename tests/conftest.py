import logging
from importlib import import_module
from typing import NamedTuple

import pytest
from support import DOCUMENTS, save_space, write_jsonl
from tiny_model import save_tiny_model

from clesearch import build_index


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLESEARCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def space(tmp_path_factory):
    return save_space(tmp_path_factory.mktemp("planted") / "space")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """An encoder's folder, for tests that need one of the default's kind but no good translations."""
    return save_tiny_model(tmp_path_factory.mktemp("tiny") / "model")


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("planted") / "docs.jsonl", DOCUMENTS)


@pytest.fixture(scope="session")
def index(tmp_path_factory, collection, space):
    """The planted collection, unstemmed, so that its terms are its words."""
    folder = tmp_path_factory.mktemp("planted") / "index"
    build_index(collection, folder, "de", space=space, stemmer="none")
    return folder


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    def refused(self, *parts):
        """Whether the command exited with 2, and printed only one line, which holds all of `parts`."""
        is_one_line = self.err.startswith("error: ") and self.err.count("\n") == 1 and not self.out
        return self.code == 2 and is_one_line and all(str(part) in self.err for part in parts)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process. `topic_language="en"` is `--topic-language en`, and True is a bare flag."""

    def run(command, *arguments, **flags):
        argv = list(map(str, arguments))
        for name, value in flags.items():
            argv += ["--" + name.strip("_").replace("_", "-"), *([] if value is True else [str(value)])]
        capsys.readouterr()
        try:
            import_module(f"clesearch.{command}.__main__").main(argv)
            code = 0
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        # Progress bars appear only when the machine is slow.
        return Outcome(code, out, "\n".join(line for line in err.split("\n") if "\r" not in line))

    yield run
    log = logging.getLogger("clesearch")
    log.handlers, log.propagate = [], True
