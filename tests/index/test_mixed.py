"""Indexes of several languages, and keeping an index in step with a folder."""

import csv
import gzip
import json
import shutil
import signal

import faults
import pytest
from support import modules_loaded_by, scores, snapshot, write, write_jsonl

from clesearch import Document, InputError, build_index, update_index
from clesearch.documents import sources
from clesearch.index.collection import shard_folders
from clesearch.index.local import LocalIndex
from clesearch.index.store import build_of

GERMAN = "Der Hund läuft jeden Morgen durch die Stadt und trinkt danach am Fluss ein wenig Wasser. " * 2
ENGLISH = "The cat sleeps in the house all day, and in the evening it drinks some milk by the fire. " * 2
FRENCH = "Le cheval traverse la rivière chaque matin, puis il se repose sous un arbre près de la maison. " * 2


def held(index):
    """The texts by language and id."""
    texts = {}
    for folder in shard_folders(index):
        shard = LocalIndex(folder)
        texts[shard.language.code] = {docid: shard.text(docid).strip() for docid in shard.documents.docids}
        shard.close()
    return texts


def ids(index):
    return {code: set(texts) for code, texts in held(index).items()}


@pytest.fixture
def folder(tmp_path):
    for name, text in {"hund.txt": GERMAN, "more/hund.txt": GERMAN + "Brot.", "cat.txt": ENGLISH}.items():
        write(tmp_path / "folder" / name, text)
    write_jsonl(tmp_path / "folder" / "a.jsonl", {"a1": GERMAN, "a2": ENGLISH})
    write_jsonl(tmp_path / "folder" / "b.jsonl", {"b1": GERMAN})
    return tmp_path / "folder"


@pytest.fixture
def mixed(tmp_path, folder):
    build_index(folder, tmp_path / "index", space="none")
    return tmp_path / "index"


def test_command_counts_languages_and_skipped_files(cli, tmp_path, folder, space):
    write(folder / "=1+1.png", b"\x89PNG")
    write(folder / "note.txt", "Merci bien")
    index = tmp_path / "index"
    outcome = cli("index", input=folder, index=index, space=space)
    assert outcome.code == 0 and "(de: 5, en: 2)" in outcome.err
    assert "skipped 1 file (" in outcome.err and str(index / "skipped-files.csv") in outcome.err
    with (index / "skipped-files.csv").open(encoding="utf-8-sig") as stream:
        assert [row["id"] for row in csv.DictReader(stream)] == ["'=1+1.png"]
    assert cli("verify", index=index) == (0, "", f"{index} is sound\n")
    write(index / "shards/en/corpus/words", "damaged")
    assert cli("verify", index=index).refused("damaged", "corpus/words")


def test_stated_language_wins_over_detection(tmp_path):
    documents = [Document("a", GERMAN), {"id": "b", "text": "chat", "language": "fr-CA"}, Document("c", "")]
    assert build_index(iter(documents), tmp_path / "index", space="none") == 3
    assert ids(tmp_path / "index") == {"de": {"a", "c"}, "fr": {"b"}}


@pytest.mark.parametrize(("language", "is_reported"), [("de", False), ("fr", True)])
def test_language_that_the_text_contradicts_is_reported(cli, tmp_path, folder, language, is_reported):
    outcome = cli("index", input=folder, index=tmp_path / "index", space="none", language=language)
    assert ("seems to be in de" in outcome.err) == is_reported and list(held(tmp_path / "index")) == [language]


def test_language_that_the_space_lacks_is_refused_with_a_document(cli, tmp_path, folder, space):
    write(folder / "cheval.txt", FRENCH)
    assert cli("index", input=folder, index=tmp_path / "index", space=space).refused("has no fr", "cheval.txt")
    assert not (tmp_path / "index").exists()


def test_shards_come_and_go_and_the_space_stays_in_reach(tmp_path, space):
    home = tmp_path / "0"
    build_index([Document("a", GERMAN)], home / "index", space=shutil.copytree(space, home / "space"))
    write(home / "index" / "notes", "mine")
    steps = [
        ({"b": ENGLISH}, [], {"de": {"a"}, "en": {"b"}}),
        ({"c": GERMAN, "a": ENGLISH}, [], {"de": {"c"}, "en": {"a", "b"}}),
        (None, ["a", "b"], {"de": {"c"}}),
    ]
    for number, (add, delete, expected) in enumerate(steps, 1):
        update_index(home / "index", add, delete)
        home = home.rename(tmp_path / str(number))
        assert ids(home / "index") == expected
    assert shard_folders(home / "index") == [home / "index"] and not (home / "index" / "shards").exists()
    assert list(scores(home / "index", "dog")) == ["c"] and (home / "index" / "notes").read_text() == "mine"


def test_unchanged_shard_is_linked(mixed):
    before = (mixed / "shards/en/corpus/words").stat().st_ino
    assert update_index(mixed, {"new": GERMAN, "short": "Hej då"}) == (2, 0, 0, 8)
    assert (mixed / "shards/en/corpus/words").stat().st_ino == before and "short" in held(mixed)["de"]


def test_sync_reads_only_what_changed_and_equals_a_fresh_build(tmp_path, folder, mixed, monkeypatch):
    write(folder / "hund.txt", ENGLISH)
    write(folder / "cheval.txt", FRENCH)
    (folder / "cat.txt").unlink()
    write_jsonl(folder / "a.jsonl", {"a1": GERMAN, "a3": GERMAN})
    read, files, records = [], sources.read_files, sources.file_records
    monkeypatch.setattr(sources, "read_files", lambda paths, *rest: read.extend(paths) or files(paths, *rest))
    monkeypatch.setattr(sources, "file_records", lambda by, path, kind: read.append(path) or records(by, path, kind))
    assert update_index(mixed, folder, sync=True) == (2, 1, 2, 6)
    assert {path.name for path in read} == {"hund.txt", "cheval.txt", "a.jsonl"} and len(read) == 3
    build_index(folder, tmp_path / "fresh", space="none")
    assert held(mixed) == held(tmp_path / "fresh")


def test_sync_with_nothing_changed_writes_nothing_and_starts_no_java(folder, mixed):
    before = snapshot(mixed)
    code = f"import clesearch; assert clesearch.update_index({str(mixed)!r}, {str(folder)!r}, sync=True).documents == 6"
    assert "jnius" not in modules_loaded_by(code)
    assert snapshot(mixed) == before


@pytest.mark.parametrize("ledger", ["kept", "damaged"])
def test_sync_undoes_other_updates(folder, mixed, ledger):
    before = held(mixed)
    update_index(mixed, {"other": GERMAN, "a1": GERMAN + "Mond."}, ["cat.txt"])
    if ledger == "damaged":
        write(mixed / "indexed-files.json", "{")
    assert update_index(mixed, folder, sync=True) == (1, 1, 1, 6) and held(mixed) == before


def test_unreadable_file_keeps_its_text_until_it_goes(folder, mixed):
    write(folder / "page.html.gz", gzip.compress(f"<p>{GERMAN}</p>".encode()))
    update_index(mixed, folder, sync=True)
    before = held(mixed)
    write(folder / "page.html.gz", b"\x1f\x8b broken")
    for _ in range(2):
        assert update_index(mixed, folder, sync=True) == (0, 0, 0, 7) and held(mixed) == before
        assert b"page.html.gz" in (mixed / "skipped-files.csv").read_bytes()
    (folder / "page.html.gz").unlink()
    assert update_index(mixed, folder, sync=True).deleted == 1 and not (mixed / "skipped-files.csv").exists()


def test_sync_remembers_how_records_were_read(tmp_path):
    path = write(tmp_path / "folder" / "a.jsonl", json.dumps({"nr": "1", "inhalt": GERMAN}))
    build_index(path.parent, tmp_path / "index", space="none", id_field="nr", text_field="inhalt")
    write(path, json.dumps({"nr": "2", "inhalt": GERMAN}))
    assert update_index(tmp_path / "index", path.parent, sync=True) == (1, 0, 1, 1)


def test_sync_refuses_what_would_lose_documents(tmp_path, folder, mixed):
    before = held(mixed)
    (tmp_path / "empty").mkdir()
    write(tmp_path / "images" / "a.png", b"\x89PNG")
    write_jsonl(folder / "c.jsonl", {"b1": ENGLISH})
    causes = {"missing": "no such", "empty": "no documents", "images": "no documents", "folder": "'b1' is repeated"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            update_index(mixed, tmp_path / name, sync=True)
    assert held(mixed) == before


@pytest.mark.parametrize("flags", [["index", "--overwrite", "--space=none"], ["update", "--sync"]], ids=str)
def test_kill_leaves_all_shards_old_or_all_new(cli, tmp_path, folder, mixed, flags):
    home, old = tmp_path / "home", held(mixed)
    write(folder / "hund.txt", ENGLISH)
    argv, steps = [*flags, "--input", folder, "--index", home / "index"], []
    shutil.copytree(mixed, home / "index")
    with faults.at_each_change(home, lambda _: steps.append(build_of(home / "index"))):
        assert cli(*argv).code == 0
    new = held(home / "index")
    swap = steps.index(steps[-1])
    for point, expected in ((swap - 1, old), (swap, new)):
        shutil.rmtree(home)
        shutil.copytree(mixed, home / "index")
        assert faults.finish(faults.start(faults.__file__, home, point, *argv))[0] == -signal.SIGKILL
        assert held(home / "index") == expected
        assert cli(*argv).code == 0 and held(home / "index") == new != old
        assert [path.name for path in home.iterdir()] == ["index"]
