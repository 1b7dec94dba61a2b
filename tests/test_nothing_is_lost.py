"""Kills, Ctrl-C, a full disk and second writers, for each command that writes."""

import json
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import faults
import pytest
from faults import at_each_change, finish, start
from support import DOCUMENTS, GERMAN, VECTORS, save_space, scores, snapshot, write, write_jsonl, write_tsv, write_vec

from clesearch import open_space
from clesearch.space.cache import WordCache

resource = pytest.importorskip("resource")

GRID = """
[[pair]]
source = "en"
target = "de"
collection = "docs.jsonl"
topics = "topics.tsv"
qrels = "qrels.txt"

[[space]]
method = "aligned"
source-vectors = "en.vec"
target-vectors = "de.vec"

[[model]]
model = "agg-add"
"""


class Job:
    """A command that has written `home/out` from old inputs, and is about to replace it from new ones."""

    def __init__(self, command, root, cli, index, space):
        self.command, self.home, self._root, self._cli = command, root / "home", root, cli
        self.out = out = self.home / "out"
        self.argv = {
            "index": ["--input", root / "docs.jsonl", "--language=de", "--space", space, "--overwrite", "--index", out],
            "align": [
                *("--source-language=en", "--source-vectors", root / "en.vec", "--method=aligned", "--overwrite"),
                *("--target-language=de", "--target-vectors", root / "de.vec", "--output", out),
            ],
            "search": [
                *("--index", self.home / "index", "--topics", root / "topics.tsv", "--topic-language=en"),
                *("--model=agg-add", "--output", out),
            ],
            "experiment": [write(root / "grid.toml", GRID), "--output", out],
        }[command]
        shutil.copytree(index, self.home / "index")
        self._write_inputs(size=10, query="moon")
        assert self.run(*["--model=agg-idf"] * (command == "search")).code == 0  # agg-add's vectors are yet to derive
        self.old = self.result()
        shutil.copytree(self.home, root / "saved")
        self._write_inputs(size=1000, query="dog")
        steps = []
        with at_each_change(self.home, steps.append):
            assert self.run().code == 0
        self.new, self.steps, self.names = self.result(), len(steps), set(snapshot(self.home))
        assert self.old != self.new
        self.rewind()

    def _write_inputs(self, size, query):
        write_jsonl(self._root / "docs.jsonl", dict(list(DOCUMENTS.items())[:size]))
        write_tsv(self._root / "topics.tsv", {"1": query})
        write(self._root / "qrels.txt", "".join(f"1 0 {key} 1\n" for key, text in DOCUMENTS.items() if "hund" in text))
        for code, vectors in VECTORS.items():
            write_vec(self._root / f"{code}.vec", dict(list(vectors.items())[:size]))

    def run(self, *flags):
        return self._cli(self.command, *self.argv, *flags)

    def rewind(self):
        shutil.rmtree(self.home)
        shutil.copytree(self._root / "saved", self.home)

    def result(self):
        """What a user gets from each output."""
        if self.command == "index":
            return [scores(self.out, "dog", model="ensemble")]
        if self.command == "align":
            return [{code: (side.words, side.matrix.tolist()) for code, side in open_space(self.out).sides.items()}]
        if self.command == "search":
            return [self.out.read_bytes()]
        assert (self.out / "report.html").read_text(encoding="utf-8").rstrip().endswith("</html>")
        paths = [*self.out.glob("runs/*/[!.]*.txt"), self.out / "results.csv", self.out / "tables.md"]
        return [path.read_bytes() for path in paths]

    def assert_whole(self):
        assert all(found in choices for found, *choices in zip(self.result(), self.old, self.new, strict=True))

    def assert_recovers(self):
        self.assert_whole()
        assert self.run().code == 0
        assert self.result() == self.new
        assert set(snapshot(self.home)) == self.names
        self.rewind()

    def points(self, count):
        """Evenly spread, and ending with the very last step."""
        return sorted({(self.steps - 1) * place // count for place in range(1, count + 1)})


@pytest.fixture(params=["index", "align", "search", "experiment"])
def job(request, tmp_path, cli, index, space):
    return Job(request.param, tmp_path, cli, index, space)


def test_kill(job):
    for point in job.points(3):
        code, _, err = finish(start(faults.__file__, job.home, point, job.command, *job.argv))
        assert code == -signal.SIGKILL, err
        job.assert_recovers()


@pytest.mark.parametrize("job", ["experiment"], indirect=True)
def test_experiment_clears_leftovers_beside_steps_that_are_done(job):
    assert job.run().code == 0
    dying = (
        "import os, sys, clesearch.support.staging as s\n"
        "writers = [s.staged_file(folder + '/last') for folder in sys.argv[1:]]\n"
        "for writer in writers: writer.__enter__()\n"
        "os._exit(0)"
    )
    folders = [*job.out.glob("runs/*"), *filter(Path.is_dir, job.out.glob("work/*"))]
    assert finish(start("-c", dying, *folders))[0] == 0
    job.assert_recovers()


def test_align_keeps_the_dictionary_and_other_files_in_the_space_that_it_replaces(tmp_path, cli):
    space = save_space(tmp_path / "space", {"en": VECTORS["en"], "fi": VECTORS["de"]})
    dictionary, array = write_tsv(space / "pairs.tsv", GERMAN), write(space / "it.npy", "mine")
    source, target = (write_vec(tmp_path / f"{code}.vec", VECTORS[code]) for code in ("en", "de"))
    sides = {"source_language": "en", "source_vectors": source, "target_language": "de", "target_vectors": target}
    outcome = cli("align", **sides, method="proc", dictionary=dictionary, output=space, overwrite=True)
    assert outcome.code == 0 and array.read_text() == "mine"
    names = {path.name for path in space.iterdir()}
    assert names == {"space.json", "en.npy", "en.words", "de.npy", "de.words", "pairs.tsv", "it.npy"}


def test_europarl_keeps_other_files_in_the_task_that_it_replaces(tmp_path, cli):
    source, target = (write(tmp_path / code, "\n".join(VECTORS[code])) for code in ("en", "de"))
    flags = {"source": source, "target": target, "queries": 2, "documents": 5, "output": tmp_path / "task"}
    assert cli("europarl", **flags).code == 0
    run = write(tmp_path / "task" / "run.txt", "mine")
    assert cli("europarl", **flags, overwrite=True).code == 0 and run.read_text() == "mine"


def test_ctrl_c(job):
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    try:
        for point in job.points(7):
            with at_each_change(job.home, lambda step, at=point: step == at and signal.raise_signal(signal.SIGINT)):
                outcome = job.run()
            if job.command != "experiment" and job.result() == job.new:
                assert outcome.code == 0 and "interrupted" not in outcome.err
            else:
                assert (outcome.code, outcome.err.splitlines()[-1]) == (1, "interrupted")
            assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
            job.assert_recovers()
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_full_disk(job):
    for size in (0, 200, 1_200):
        with files_limited_to(size):
            outcome = job.run()
        errors = [line for line in outcome.err.splitlines() if line.startswith("error: ")]
        assert outcome.code == 1 and errors == outcome.err.splitlines()[-1:] and "File too large" in outcome.err
        assert job.result() == job.old
        assert not list(job.home.rglob(".*"))
        job.assert_recovers()


def test_disk_that_fills_within_the_last_bytes_of_an_array(tmp_path, cli):
    documents = write_jsonl(tmp_path / "docs.jsonl", {"a": "hund " * 5_000})
    flags = {"input": documents, "language": "de", "space": "none", "index": tmp_path / "index", "overwrite": True}
    assert cli("index", **flags).code == 0
    before = snapshot(tmp_path)
    with files_limited_to(max(path.stat().st_size for path in tmp_path.rglob("*.npy")) - 1):
        outcome = cli("index", **flags)
    assert outcome.code == 1 and outcome.err.count("\n") == 1 and "File too large" in outcome.err
    assert snapshot(tmp_path) == before


def test_second_writer_runs_from_start_to_end_while_the_first_is_at_work(job):
    for point in job.points(3)[:-1]:
        second = []
        with at_each_change(job.home, lambda step, at=point, to=second: step == at and to.append(job.run().code)):
            assert job.run().code == 0
        assert second == [0]
        assert job.result() == job.new
        assert set(snapshot(job.home)) == job.names
        job.rewind()


WRITERS = """
import sys
from pathlib import Path
from clesearch.formats.manifest import ManifestFile
from clesearch.space.cache import WordCache
from clesearch.support.staging import staged_file, staged_folder

home, name, manifest = Path(sys.argv[1]), sys.argv[2], ManifestFile("test", "test.json", 1)
own = [*"abc", manifest.name]
print(flush=True)
sys.stdin.readline()
for turn in range(25):
    WordCache("model").put({f"{name}{turn}": name.encode(), f"shared{turn}": b"same"})
    with staged_file(home / "run") as stream:
        stream.write(name.encode() * 50_000)
    with staged_folder(home / "folder", is_ours=manifest.marks, own_names=lambda _: own, overwrite=True) as new:
        (new / name).write_text(name)
        manifest.write(new, {"by": name})
"""


def test_processes_race_for_one_file_folder_and_word_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path / "cache"))
    home = tmp_path / "home"
    writers = [start("-c", WRITERS, home, name) for name in "abc"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        print(file=writer.stdin, flush=True)
    assert list(map(finish, writers)) == [(0, "", "")] * 3
    assert (home / "run").read_text() in [name * 50_000 for name in "abc"]
    last = json.loads((home / "folder" / "test.json").read_text())["by"]
    assert set(map(str, snapshot(home))) == {"run", "folder", "folder/test.json", f"folder/{last}"}
    stored = {"a": b"a", "b": b"b", "c": b"c", "shared": b"same"}
    expected = {f"{name}{turn}": vector for name, vector in stored.items() for turn in range(25)}
    assert WordCache("model").get(list(expected)) == expected


def test_word_cache_keeps_its_words_on_a_full_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path))
    cache = WordCache("model")
    cache.put({"old": b"vector"})
    with pytest.raises(OSError, match="word cache"), files_limited_to(20_000):
        cache.put(dict.fromkeys(GERMAN, bytes(5_000)))
    assert cache.get(["old", *GERMAN]) == {"old": b"vector"}
