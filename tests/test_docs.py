"""The manual: its examples run, its flags exist and its links lead somewhere.

Each page runs from top to bottom in a folder of its own. What cannot run here is in a `text` block. A `toml` block is
saved under the name in its first line, for a later command to use.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from itertools import islice, permutations
from pathlib import Path
from unittest import mock

import pytest
import uvicorn
from support import DOCUMENTS, GERMAN, ROOT, VECTORS, write, write_jsonl, write_tsv, write_vec

from clesearch.__main__ import COMMANDS
from clesearch.index import centred
from clesearch.space import published

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)
SHELL_COMMAND = re.compile(r"^(?:.*<<'(\w+)'\n(?s:.*?)^\1$|(?:.*\\\n)*.+)", re.M)
OURS = re.compile(r"(?:clesearch |python -m clesearch\.)([a-z]+)(?: |$)(.*)")
FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
DOCUMENTED_ADDRESS = "http://127.0.0.1:8000"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=name_of)


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return FENCE.sub("", text_of(page))


def examples_of(page):
    """The kind, code and first line's number of each block that runs."""
    text = text_of(page)
    blocks = (block for block in FENCE.finditer(text) if block[1] != "text")
    return [(block[1], block[2], text.count("\n", 0, block.start(2)) + 1) for block in blocks]


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """The sample, and stand-ins for the files that the pages take to be the reader's."""
    home = tmp_path_factory.mktemp("manual")
    for name in ("collections", "topics", "qrels"):
        shutil.copytree(ROOT / name, home / name)
    words = {"en": list(GERMAN), "de": list(GERMAN.values())}
    words |= {"it": [f"{word}o" for word in GERMAN], "fi": [f"{word}nen" for word in GERMAN]}
    for code, vectors in (VECTORS | {"it": VECTORS["en"]}).items():
        write_vec(home / f"wiki.{code}.vec", dict(zip(words[code], vectors.values(), strict=True)))
    for name in ("en-de", "de-en", "en-de.test", "de-it.test"):
        write_tsv(home / f"{name}.tsv", dict(zip(words[name[:2]], words[name[3:5]], strict=True)))
    meanings = list(islice(permutations(range(len(GERMAN)), 3), 0, 5000, 25))
    lines = {code: [" ".join(side[place] for place in line) for line in meanings] for code, side in words.items()}
    for code in ("de", "fi"):
        for side in (code, "en"):
            write(home / "europarl" / f"europarl-v7.{code}-en.{side}", "\n".join(lines[side]) + "\n")
    for code in ("en", "de"):
        write_jsonl(home / f"docs.{code}.jsonl", dict(enumerate(lines[code])))
    write_jsonl(home / "news.de.jsonl", DOCUMENTS)
    write(home / "documents" / "notiz.txt", "Das Hochwasser hat die Altstadt und viele Keller überflutet.")
    return home


@contextmanager
def serving(arguments):
    """Runs `clesearch serve` on a free port, and gives its address."""
    started, run = Future(), uvicorn.Server.run

    def announce(server, sockets):
        started.set_result((server, sockets[0].getsockname()[1]))
        run(server, sockets)

    def main():
        try:
            import_module("clesearch.serve.__main__").main([*arguments, "--port", "0"])
        except BaseException as error:
            started.set_exception(AssertionError(f"serve stopped: {error!r}"))

    thread = threading.Thread(target=main, daemon=True)
    with mock.patch.object(uvicorn.Server, "run", announce):
        thread.start()
        server, port = started.result(timeout=600)
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.should_exit = True
        thread.join()


class Reader:
    """Follows a page. A server that it starts runs until the page ends, as in another terminal."""

    def __init__(self, cli, stack):
        self.cli, self.stack = cli, stack
        self.address = None
        self.names = {"__name__": "__main__"}
        self.unused = set()

    def sh(self, code):
        for command in (match[0] for match in SHELL_COMMAND.finditer(code)):
            if ours := OURS.fullmatch(command.replace("\\\n", " ")):
                self.clesearch(ours[1], shlex.split(ours[2], comments=True))
            else:
                self.bash(command)

    def clesearch(self, command, arguments):
        self.unused -= set(arguments)
        if command == "serve":
            self.address = self.stack.enter_context(serving(arguments))
            return
        if command == "lucene":  # Java stays in the folder that it started in
            arguments = [str(Path(word).resolve()) if "/" in word else word for word in arguments]
        if command == "europarl":  # the stand-in has fewer lines than the default needs
            arguments += ["--queries", "20"]
        outcome = self.cli(command, *arguments)
        assert not outcome.code, f"clesearch {command} {shlex.join(arguments)}\n{outcome.err}"
        assert outcome.out or "--query" not in arguments, f"no hits for {shlex.join(arguments)}"

    def bash(self, command):
        if command.startswith("curl "):
            assert self.address and DOCUMENTED_ADDRESS in command, "curl may ask only the page's own server"
            if not shutil.which("curl"):
                pytest.skip("curl is not installed")
            command = command.replace(DOCUMENTED_ADDRESS, self.address) + " --fail --noproxy '*'"
        else:
            assert command.split()[0] in ("cat", "cp", "echo", "mkdir", "printf"), f"mark it as text: {command}"
        done = subprocess.run(["bash", "-ec", command], capture_output=True, encoding="utf-8", timeout=600)
        assert done.returncode == 0, f"{command}\n{done.stderr}"

    def toml(self, code):
        name = re.match(r"# (\S+\.toml)\n", code)
        assert name, "a toml block starts with its file's name, as a comment"
        self.bash(f"cat > {name[1]} <<'END'\n{code}END")
        self.unused.add(name[1])


@each([page for page in PAGES if examples_of(page)])
def test_examples_run(page, users_files, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(users_files, tmp_path / "clone"))
    monkeypatch.setattr(centred, "FREQUENT_WORDS", 200)
    monkeypatch.setattr(published, "_download", lambda url, _: pytest.fail(f"mark it as text: it fetches {url}"))
    monkeypatch.setattr(sys, "argv", sys.argv[:])  # `lucene` replaces it
    with ExitStack() as stack:
        reader = Reader(cli, stack)
        for kind, code, line in examples_of(page):
            assert kind in ("sh", "python", "toml"), f"line {line}: a block is sh, python, toml or text"
            assert not re.search(r"--cluster|cluster=|build_cluster_index", code), (
                f"line {line}: it needs a cluster, so mark it as text"
            )
            if kind == "python":
                exec(compile("\n" * (line - 1) + code, page, "exec"), reader.names)
            else:
                getattr(reader, kind)(code)
    assert not reader.unused, "no command uses these files"


@cache
def flags_of(command):
    """By action for a command that has several, and otherwise under ''."""
    with (
        mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit) as parse,
        pytest.raises(SystemExit),
    ):
        import_module(f"clesearch.{command}.__main__").main([])
    parsers = {"": parse.call_args.args[0]}
    for action in parsers[""]._actions:
        if isinstance(action, argparse._SubParsersAction):
            parsers |= action.choices
    return {
        name: {flag for flag, action in parser._option_string_actions.items() if action.help != argparse.SUPPRESS}
        for name, parser in parsers.items()
    }


@each(PAGES)
def test_commands_that_are_shown_have_those_flags(page):
    blocks = "\n".join(code for _, code in FENCE.findall(text_of(page)))
    lines = re.sub(r"\\\n|\n +(?=\[?-)", " ", blocks).splitlines() + re.findall(r"`([^`]+)`", prose_of(page))
    for ours in filter(None, (OURS.fullmatch(line.strip()) for line in lines)):
        command, words = ours[1], shlex.split(ours[2], comments=True)
        assert command in COMMANDS, ours[0]
        if command != "lucene":  # whose flags are Pyserini's
            flags = flags_of(command)
            known = flags.get(words[0] if words else "", flags[""])
            assert set(FLAG.findall(" ".join(words))) <= known, ours[0]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_on_a_page_about_its_command(command):
    sections = re.split(r"^## ", text_of(ROOT / "docs" / "commands.md"), flags=re.M)
    section = next(part for part in sections[1:] if command in re.findall(r"\w+", part.partition("\n")[0]))
    linked = (
        {ROOT / "docs" / name for name in re.findall(r"\]\(([\w/]+\.md)", section)} if "| Flag |" not in section else ()
    )
    mentioned = set(FLAG.findall(" ".join([section, *map(text_of, linked)])))
    assert set().union(*flags_of(command).values()) - mentioned <= {"-h", "--help"}


def anchors_of(page):
    """As GitHub makes them."""
    titles = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@each([*PAGES, ROOT / "CHANGELOG.md"])
def test_links_resolve(page):
    def resolves(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    assert [link for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)) if not resolves(link)] == []


def test_the_readme_lists_every_page():
    assert [name for name in map(name_of, PAGES[1:]) if f"]({name}) |" not in text_of(PAGES[0])] == []
