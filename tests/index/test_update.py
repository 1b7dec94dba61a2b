"""Adding, replacing and deleting, against an index built afresh."""

import gc
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import permutations
from pathlib import Path
from random import Random

import numpy as np
import pytest
from support import DOCUMENTS, scores, snapshot, write, write_jsonl

from clesearch import InputError, Searcher, build_index, update_index
from clesearch.index import faiss_files, phrases
from clesearch.index.local import LocalIndex
from clesearch.support import staging

IDS = [docid for docid, text in DOCUMENTS.items() if len(text) > 30]
QUERIES = ["dog moon", "puppy", "snow fire horse", "schneehund", "zorblax"]


@pytest.fixture
def changing(tmp_path, collection, space):
    build_index(collection, tmp_path / "index", "de", space=space)
    scores(tmp_path / "index", "dog")
    return tmp_path / "index"


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(("gone", "tolerance"), [(2, 0.15), (30, 1e-3)], ids=["vectors kept", "vectors renewed"])
def test_result_is_that_of_a_fresh_build(tmp_path, space, monkeypatch, gone, tolerance, compressed):
    if compressed:
        monkeypatch.setattr(faiss_files, "COMPRESSED_FROM", 16)
    documents = {docid: text.replace("vogel", "") for docid, text in DOCUMENTS.items()} | {IDS[1]: "vogel"}
    build_index(write_jsonl(tmp_path / "old.jsonl", documents), tmp_path / "index", "de", space=space)
    scores(tmp_path / "index", "dog")
    new, deleted = {"new": "Welpe und Schneehund", IDS[0]: "Feuer Schnee Pferd"}, IDS[1 : 1 + gone]
    assert update_index(tmp_path / "index", new, deleted) == (1, 1, gone, len(documents) + 1 - gone)
    final = {docid: text for docid, text in (documents | new).items() if docid not in deleted}
    build_index(write_jsonl(tmp_path / "final.jsonl", final), tmp_path / "fresh", "de", space=space)
    for model in ("hybrid", "psq", "agg-idf"):
        with (
            Searcher(tmp_path / "index", "en", model=model) as updated,
            Searcher(tmp_path / "fresh", "en", model=model) as fresh,
        ):
            assert {docid: updated.text(docid) for docid in final} == final
            for query in QUERIES:
                found, expected = dict(updated.search(query, 1000)), dict(fresh.search(query, 1000))
                assert found.keys() <= final.keys() and list(found)[:1] == list(expected)[:1]
                best = dict(list(expected.items())[:5])
                assert {docid: found[docid] for docid in best} == pytest.approx(best, rel=tolerance)
    with Searcher(tmp_path / "index", "en") as searcher:
        assert searcher.search("puppy")[0].docid == "new"
        assert "vogel" not in dict(searcher.translations("bird")["de"]["bird"]), "its only document is gone"


@pytest.mark.parametrize("settings", [{"model": "psq"}, {"model": "tbt-qt"}, {"model": "lm-un"}], ids=str)
@pytest.mark.parametrize("change", ["deleted", "replaced"])
def test_documents_that_are_gone_do_not_count_in_the_scores(tmp_path, space, settings, change):
    adverts = {f"advert{number}": "Tambora Angebot " * 50 for number in range(5)}
    final = DOCUMENTS | {"volcano": "Tambora Feuer"}
    build_index(write_jsonl(tmp_path / "old.jsonl", final | adverts), tmp_path / "index", "de", space=space)
    if change == "deleted":
        update_index(tmp_path / "index", delete=adverts)
    else:
        final |= dict.fromkeys(adverts, "Milch")
        update_index(tmp_path / "index", dict.fromkeys(adverts, "Milch"))
    build_index(write_jsonl(tmp_path / "final.jsonl", final), tmp_path / "fresh", "de", space=space)
    found, expected = (scores(tmp_path / name, "Tambora", **settings) for name in ("index", "fresh"))
    assert list(expected) == ["volcano"] and found == pytest.approx(expected, rel=1e-6)


def test_new_word_splits_an_old_compound(tmp_path, space):
    documents = DOCUMENTS | {"compound": "Hundefutter"}
    build_index(write_jsonl(tmp_path / "old.jsonl", documents), tmp_path / "index", "de", space=space)
    update_index(tmp_path / "index", {"part": "Futter", "other": "Hunde", "again": "Futter Hunde"})
    assert "compound" in scores(tmp_path / "index", "Futter", "de", model="psq")


def test_what_is_carried_over_by_form_is_what_a_fresh_build_finds(tmp_path, space):
    rng, nouns = Random(0), ["hund", "schule", "buch", "eis", "berg", "arbeit", "zeit", "futter", "mond", "haus"]
    compounds = [first.removesuffix("e") + rng.choice(["", "s"]) + head for first, head in permutations(nouns, 2)]
    texts = [*compounds, *nouns[:7] * 2, *(f"füllwort{number}" for number in range(100))]
    documents = {f"d{rng.random()}": text for text in texts}
    build_index(write_jsonl(tmp_path / "old.jsonl", documents), tmp_path / "index", "de", space=space)
    new = {"a": "futter mond", "z": "futter mond eisbergbuch", "d0.5": "schulbuchhaus"}
    deleted = [docid for docid, text in documents.items() if text in ("berg", "hundsbuch", "hundbuch")]
    update_index(tmp_path / "index", new, deleted)
    final = {docid: text for docid, text in (documents | new).items() if docid not in deleted}
    build_index(write_jsonl(tmp_path / "final.jsonl", final), tmp_path / "fresh", "de", space=space)

    def by_form(folder):
        with closing(LocalIndex(folder)) as index:
            words, stems, affixes = index.vocabulary.words, index.vocabulary.stems, index.affixes
            parts = {
                word: {words[n] for n in row if n >= 0} for word, row in zip(words, index.forms.parts, strict=True)
            }
            ids = [index.documents.docids[row] for row in index.documents.tie_order.argsort()]
            held = {stem: {stems[n] for n in affixes.containers(np.array([at]))[0]} for at, stem in enumerate(stems)}
            return parts, ids, held, [stems[n] for n in affixes.by_start], [stems[n] for n in affixes.by_end]

    parts, *others = by_form(tmp_path / "index")
    assert json.loads((tmp_path / "index" / "manifest.json").read_text())["stale"], "it was not built again"
    assert {"schule", "futter"} in parts.values() and {"mond", "eis"} in parts.values()
    assert (parts, *others) == by_form(tmp_path / "fresh")


def test_old_word_gets_a_vector_once_it_is_well_within_the_encoded_words(tmp_path, tiny_model):
    words = [first + second for first in "abcde" for second in "abcdef"]
    documents = {word: f"x{word} " * (100 - 2 * place) for place, word in enumerate(words)}
    build_index(
        write_jsonl(tmp_path / "docs.jsonl", documents), tmp_path / "index", "en", space=tiny_model, encoded_words=20
    )
    update_index(tmp_path / "index", {"new": f"x{words[20]} " * 5 + f"x{words[25]} " * 100})
    with closing(LocalIndex(tmp_path / "index")) as index:
        encoded = {index.vocabulary.words[number] for number in index.centred_words(index.indexed_space()).numbers}
        assert index.vocabulary.numbers[f"x{words[20]}"] == 19
    assert encoded == {f"x{word}" for word in [*words[:20], words[25]]}


def test_sampled_collection_keeps_the_phrases_whose_words_remain(tmp_path, tiny_model, monkeypatch):
    documents = {f"d{number}": "moon bill" if number % 2 else "dog cat" for number in range(40)}
    documents |= {"rare": "red fox red fox red fox"}
    build_index(write_jsonl(tmp_path / "docs.jsonl", documents), tmp_path / "index", "en", space=tiny_model)

    def found():
        with closing(LocalIndex(tmp_path / "index")) as index:
            listed, words = index.phrases(index.indexed_space()), index.vocabulary.words
            hubness = index.handicaps(index.indexed_space(), index.language).phrase_hubness
            pairs = zip(listed.words[:, ::2], np.column_stack([listed.vectors, hubness]).tolist(), strict=True)
            return {(words[first], words[second]): figures for (first, second), figures in pairs}

    before = found()
    monkeypatch.setattr(phrases, "_SAMPLED_WORDS", 10)
    update_index(tmp_path / "index", {"new": "bill bill bill moon"}, ["rare"])
    assert before.pop(("red", "fox")) and found() == before
    assert list(found()) == [("moon", "bill"), ("dog", "cat")], "by stem, and so by the new frequencies"


@pytest.mark.skipif(sys.platform != "linux", reason="it reads what is open from /proc")
@pytest.mark.parametrize("language", ["de", None])
def test_no_file_is_open_in_a_folder_that_is_renamed(tmp_path, space, monkeypatch, language):
    """Windows would refuse the rename."""
    monkeypatch.setattr(faiss_files, "COMPRESSED_FROM", 16)
    publish, held = staging._publish, []

    def checked_publish(new, target, may_replace):
        names = Path("/proc/self/maps").read_text().split() + [
            os.path.realpath(fd) for fd in Path("/proc/self/fd").iterdir()
        ]
        held.append([name for name in names if name.startswith((f"{new}/", f"{target}/"))])
        publish(new, target, may_replace)

    monkeypatch.setattr(staging, "_publish", checked_publish)
    documents = [
        {"id": docid, "text": text, "title": "Titel", "year": 2020, "language": "de"}
        for docid, text in DOCUMENTS.items()
    ]
    documents += [{"id": "english", "text": "The dog and the moon", "language": "en"}]
    gc.disable()
    try:
        build_index(documents, tmp_path / "index", language, space=space)
        Searcher(tmp_path / "index", "en").close()
        update_index(tmp_path / "index", {"new": "Hund"}, IDS[:1])
        update_index(tmp_path / "index", delete=IDS[1:30])
        build_index(documents, tmp_path / "index", language, space=space, overwrite=True)
    finally:
        gc.enable()
    assert held and {name for names in held for name in names} == set()


def test_open_searcher_keeps_its_state_and_says_that_it_is_old(changing):
    with Searcher(changing, "en") as searcher:
        before = searcher.search("dog moon", 1000)
        assert searcher.is_current()
        update_index(changing, {"new": "Hund Mond"}, [before[0].docid])
        assert searcher.search("dog moon", 1000) == before and not searcher.is_current()
        assert searcher.text(before[0].docid) == DOCUMENTS[before[0].docid]
    assert next(iter(scores(changing, "dog moon"))) == "new"


def test_updates_at_once_all_land_and_searchers_see_whole_states(changing):
    done = threading.Event()

    def watch():
        while not done.is_set():
            found = scores(changing, "xylofon", model="psq")
            assert {docid[1:] for docid in found if docid[0] == "a"} == {
                docid[1:] for docid in found if docid[0] == "b"
            }

    with ThreadPoolExecutor(4) as pool:
        watcher = pool.submit(watch)
        try:
            list(pool.map(lambda n: update_index(changing, {f"a{n}": "Xylofon", f"b{n}": "Xylofon"}), range(5)))
        finally:
            done.set()
        watcher.result()
    assert len(scores(changing, "xylofon", model="psq")) == 10


def test_command_counts_what_it_did(cli, tmp_path, changing):
    new = write_jsonl(tmp_path / "new.jsonl", {"new": "Welpe", IDS[0]: "Katze"})
    listed = write(tmp_path / "gone.txt", f"\ufeff{IDS[1]}\r\n\r\nnowhere\r\n")
    outcome = cli("update", index=changing, input=new, delete=IDS[2], delete_from=listed)
    assert outcome.code == 0 and "added 1, replaced 1 and deleted 2" in outcome.err and "'nowhere'" in outcome.err


@pytest.mark.parametrize(
    ("name", "content", "delete", "cause"),
    [
        ("new.jsonl", '{"id": "a", "contents": "Hund"}\n{', [], "new.jsonl:2"),
        ("new.txt", "Hund\n", [], "line numbers"),
        ("new.tsv", f"{IDS[0]}\tHund\n", IDS[:1], "both added and deleted"),
        (None, None, list(DOCUMENTS), "no documents"),
    ],
)
def test_refused_update_changes_nothing(tmp_path, changing, name, content, delete, cause):
    before = snapshot(changing)
    with pytest.raises(InputError, match=cause):
        update_index(changing, name and write(tmp_path / name, content), delete)
    assert snapshot(changing) == before


def test_files_of_the_user_outlive_an_update_and_a_rebuild(cli, changing, collection, space):
    listed, notes = write(changing / "gone.csv", f'id\r\n"{IDS[0]}"\r\n'), write(changing / "mine" / "notes", "kept")
    assert "deleted 1;" in cli("update", index=changing, delete_from=listed).err
    build_index(collection, changing, "de", space=space, overwrite=True)
    assert listed.exists() and notes.read_text() == "kept" and scores(changing, "dog")


def test_second_index_or_wrong_type_is_refused(cli, changing):
    assert "only once" in cli("update", "--index", "other", index=changing, delete=IDS[0]).err
    with pytest.raises(InputError, match="not int"):
        update_index(changing, [7])
