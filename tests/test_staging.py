import os
import shutil
from pathlib import Path

import pytest
from faults import at_each_change
from support import python, snapshot, write

from clesearch import InputError
from clesearch.support import staging
from clesearch.support.staging import build_once, staged_file, staged_folder


def ours(target):
    marked, own = lambda folder: (folder / "mark").exists(), lambda _: ["mark", "part"]
    return staged_folder(target, is_ours=marked, own_names=own, overwrite=True)


def test_file_appears_only_when_whole(tmp_path):
    target = write(tmp_path / "run", "old")
    with staged_file(target) as stream:
        stream.write(b"new")
        stream.flush()
        assert target.read_text() == "old"
    assert snapshot(tmp_path) == {Path("run"): b"new"}


def test_interrupted_file_leaves_the_old_one(tmp_path):
    with pytest.raises(KeyboardInterrupt), staged_file(write(tmp_path / "run", "old")) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert snapshot(tmp_path) == {Path("run"): b"old"}


def test_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(write(tmp_path / "run", "old"))
    with staged_file(tmp_path / "link") as stream:
        stream.write(b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "run").read_text() == "new"


@pytest.mark.parametrize("can_exchange", [True, False])
def test_folder_is_replaced_whole(tmp_path, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(staging, "_exchange", lambda *_: False)
    write(tmp_path / "out" / "mark", "old")
    with ours(tmp_path / "out") as new:
        write(new / "data", "new")
    assert snapshot(tmp_path) == {Path("out"): False, Path("out/data"): b"new"}


def test_files_links_and_folders_of_the_user_outlive_the_folder(tmp_path):
    write(tmp_path / "out" / "mark", "old")
    notes = write(tmp_path / "out" / "mine" / "mark", "kept")
    (tmp_path / "out" / "dangling").symlink_to("nowhere")
    replace_folder(tmp_path / "out")
    assert notes.read_text() == "kept" and (tmp_path / "out" / "dangling").readlink() == Path("nowhere")
    assert (tmp_path / "out" / "mark").read_text() == "new"


def test_file_of_the_user_with_a_name_that_is_needed_stops_the_replacement(tmp_path):
    write(tmp_path / "out" / "mark", "old")
    write(tmp_path / "out" / "data", "mine")
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=r"data: .* move it away"), ours(tmp_path / "out") as new:
        write(new / "data", "new")
    assert snapshot(tmp_path) == before


def test_foreign_folder_that_appears_during_the_work_is_kept(tmp_path):
    with pytest.raises(InputError, match="left alone"), ours(tmp_path / "out"):
        write(tmp_path / "out" / "thesis", "mine")
    assert snapshot(tmp_path) == {Path("out"): False, Path("out/thesis"): b"mine"}


def test_next_writer_clears_what_a_dead_one_left(tmp_path):
    dying = "import os, sys, clesearch.support.staging as s\nwith s.staged_file(sys.argv[1]): os._exit(0)"
    python("-c", dying, tmp_path / "run")
    assert snapshot(tmp_path)
    assert not (tmp_path / "run").exists()
    with staged_file(tmp_path / "run") as stream:
        stream.write(b"new")
    assert snapshot(tmp_path) == {Path("run"): b"new"}


def test_first_builder_to_finish_wins_and_is_not_repeated(tmp_path):
    target = tmp_path / "out"

    def overtaken(folder):
        write(folder / "data", "slow")
        build_once(target, lambda other: write(other / "data", "fast"))
        assert (folder / "data").exists()

    build_once(target, overtaken)
    build_once(target, lambda _: pytest.fail("built again"))
    assert list(tmp_path.iterdir()) == [target]
    assert (target / "data").read_text() == "fast"


def replace_file(target):
    with staged_file(target) as stream:
        stream.write(b"new")


def replace_folder(target):
    with ours(target) as new:
        write(new / "mark", "new")
        write(new / "part" / "data", "new")


@pytest.fixture(params=["file", "folder", "folder without exchange"])
def replace(request, tmp_path, monkeypatch):
    """Replaces an old `home/out`."""
    write(tmp_path / "home" / ("out" if request.param == "file" else "out/mark"), "old")
    if request.param == "folder without exchange":
        monkeypatch.setattr(staging, "_exchange", lambda *_: False)
    return replace_file if request.param == "file" else replace_folder


def test_death_at_any_step_leaves_what_the_next_writer_can_tidy(tmp_path, replace):
    home, moments = tmp_path / "home", []
    old = snapshot(home)
    with at_each_change(home, lambda step: moments.append(shutil.copytree(home, tmp_path / str(step)))):
        replace(home / "out")
    assert len(moments) > 5
    for moment in moments:
        staging.clear_leftovers(moment)
        assert snapshot(moment) in (old, snapshot(home))


def test_interrupt_between_the_two_renames_puts_the_old_folder_back(tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "_exchange", lambda *_: False)
    write(tmp_path / "out" / "mark", "old")
    before, interrupts = snapshot(tmp_path), [KeyboardInterrupt]

    def interrupt(_):
        if interrupts and not (tmp_path / "out").exists():
            raise interrupts.pop()

    with pytest.raises(KeyboardInterrupt), at_each_change(tmp_path, interrupt):
        replace_folder(tmp_path / "out")
    assert snapshot(tmp_path) == before


def test_data_reaches_the_disk_before_the_rename_and_the_rename_after_it(tmp_path, monkeypatch, replace):
    target, synced = tmp_path / "home" / "out", {}
    old = target.stat().st_ino
    monkeypatch.setattr(os, "fsync", lambda file: synced.update({os.fstat(file).st_ino: target.stat().st_ino == old}))
    replace(target)
    before_the_rename = {path.stat().st_ino: True for path in [target, *target.rglob("*")]}
    assert synced == before_the_rename | {target.parent.stat().st_ino: False}


def test_folder_that_another_writer_finishes_first_is_replaced_only_with_overwrite(tmp_path):
    def overtake(_):
        if not (tmp_path / "out").exists():
            replace_folder(tmp_path / "out")

    writer = staged_folder(tmp_path / "out", is_ours=Path.exists, own_names=lambda _: ["mark"], overwrite=False)
    write(writer.__enter__() / "mark", "late")
    with pytest.raises(InputError, match="--overwrite"), at_each_change(tmp_path, overtake):
        writer.__exit__(None, None, None)
    assert (tmp_path / "out" / "mark").read_text() == "new"
