"""Output that appears whole or not at all: it is built beside its target and then swapped in."""

import ctypes
import errno
import os
import re
import shutil
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from clesearch.support.checksums.seal import State, seal, state_of
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.interrupts import about_to_publish

_LOCK_NAME = re.compile(r"\.(?P<target>.+)\.clesearch-[0-9a-f]{12}\.lock", re.DOTALL)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def staged_file(target: AnyPath) -> Iterator[BinaryIO]:
    path = Path(target)
    if path.is_dir():
        raise InputError("is a folder; name a file to write", target)
    if (path.exists() and not path.is_file()) or path.parent in (Path("/dev"), Path("/dev/fd")):
        with path.open("ab") as stream:  # a pipe or /dev/stdout must not be replaced
            yield stream
        return
    path = path.resolve()
    with _workshop(path) as new:
        with new.open("wb") as stream:
            yield stream
        flush_to_disk(new)
        about_to_publish(path)
        new.replace(path)
        flush_to_disk(path.parent)


@contextmanager
def staged_folder(
    target: AnyPath, *, is_ours: Callable[[Path], bool], own_names: Callable[[Path], Collection[str]], overwrite: bool
) -> Iterator[Path]:
    """An empty folder that becomes `target`. Only a folder that `is_ours` is ever replaced.

    Of the old folder only its `own_names` go. Whatever else the user has put there moves to the new one.
    """
    if target == "":
        raise InputError("the name of the folder to write is empty")
    path = Path(target).resolve()

    def check() -> bool:
        if path.exists() and not (path.is_dir() and not any(path.iterdir())):
            if not is_ours(path):
                raise InputError("exists and was not made by this command, so it is left alone; name another", target)
            if not overwrite:
                raise InputError("exists already; pass --overwrite (overwrite=True) to replace it", target)
        return True

    clear_leftovers(path.parent)
    check()
    with _workshop(path) as new:
        new.mkdir()
        yield new
        if check() and is_ours(path):
            _keep_foreign_files(path, new, own_names(path))
        _publish(new, path, may_replace=check)


def build_once(target: Path, build: Callable[[Path], None], basis: str | None = None) -> Path:
    """`target`, filled by `build` unless it is there and undamaged. Of several builders, the first to finish wins.

    `basis` identifies what it is made from. One that was made from something else is built again.
    """

    def is_sound() -> bool:
        return state_of(target, basis) is State.SOUND

    clear_leftovers(target.parent)
    if is_sound():
        return target
    if target.exists() and not os.access(target.parent, os.W_OK):
        raise InputError("is damaged, and cannot be built again where it is read-only", target)
    with _workshop(target) as new:
        new.mkdir()
        build(new)
        seal(new, basis)
        _publish(new, target, may_replace=lambda: not is_sound())
    return target


@contextmanager
def sole_writer(target: Path) -> Iterator[Path]:
    """Waits until no other is in this context for `target`, and gives a scratch folder beside it."""
    with _workshop(target, token="0" * 12) as place:
        yield place.parent


def clear_leftovers(folder: Path) -> None:
    """Remove what writers that have died left in this folder."""
    for lock in folder.glob(".*.clesearch-*.lock"):
        if name := _LOCK_NAME.fullmatch(lock.name):
            with suppress(OSError), FileLock(lock, timeout=0):  # a living owner makes this time out
                _dismantle(lock, folder / name["target"])


def link_or_copy(source: AnyPath, target: AnyPath) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system without hard links
        shutil.copyfile(source, target)


def _keep_foreign_files(old: Path, new: Path, own_names: Collection[str]) -> None:
    foreign = {path.name for path in old.iterdir() if path.name not in own_names and ".clesearch-" not in path.name}
    if taken := sorted(name for name in foreign if (new / name).exists()):
        raise InputError("this file of yours has a name that the output needs; move it away", old / taken[0])

    def ours(folder: str, names: list[str]) -> set[str]:
        return set(names) - foreign if Path(folder) == old else set()

    shutil.copytree(old, new, symlinks=True, ignore=ours, copy_function=link_or_copy, dirs_exist_ok=True)


@contextmanager
def _workshop(target: Path, token: str | None = None) -> Iterator[Path]:
    """A free path in a folder beside `target`. Its lock comes first and goes last, so no leftover is without one."""
    clear_leftovers(target.parent)
    lock = target.with_name(f".{target.name}.clesearch-{token or os.urandom(6).hex()}.lock")
    held = FileLock(lock)
    try:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            held.acquire()
            while not lock.exists():  # another writer took it for a leftover before it was held
                held.release()
                held.acquire()
            lock.with_suffix("").mkdir(exist_ok=True)
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise
            raise InputError(f"cannot write beside it, in {target.parent}: {error.strerror}", target) from None
        yield lock.with_suffix("") / "new"
    except OSError as error:
        if error.errno in _NO_ROOM:
            error.filename = str(target)  # a failed write names no file, or one that is about to go
        raise
    finally:
        try:
            with suppress(OSError):
                _dismantle(lock, target)
        finally:
            held.release()


def _dismantle(lock: Path, target: Path) -> None:
    folder = lock.with_suffix("")
    if (folder / "old").exists() and (folder / "new").exists() and not target.exists():
        (folder / "old").rename(target)  # the writer stopped between its two renames
    if folder.exists():
        shutil.rmtree(folder)
    lock.unlink()


def _publish(new: Path, target: Path, may_replace: Callable[[], bool]) -> None:
    for path in [*new.rglob("*"), new]:
        if not path.is_symlink() and (path.is_file() or path.is_dir()):
            flush_to_disk(path)
    about_to_publish(target)
    try:
        new.rename(target)  # fails on a folder with content, even one that another writer has only just put there
    except OSError:
        if not target.exists():
            raise
        if may_replace() and not _exchange(new, target):
            target.rename(new.with_name("old"))
            new.rename(target)
    flush_to_disk(target.parent)


def flush_to_disk(path: Path) -> None:
    """Without this, a power cut can keep the rename and lose the data."""
    try:
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    except PermissionError:  # Windows opens no folders
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some file systems cannot
            raise
    finally:
        os.close(descriptor)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "renameat2"):
        return False
    current_folder, exchange = -100, 2  # AT_FDCWD, RENAME_EXCHANGE
    return bool(libc.renameat2(current_folder, os.fsencode(first), current_folder, os.fsencode(second), exchange) == 0)
