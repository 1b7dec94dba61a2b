"""The files of a folder, and their ids."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize
from urllib.parse import quote

from clesearch.support.errors import InputError

_HIDDEN_STARTS = (".", "~$")  # the second marks Office's lock files
_HIDDEN_NAMES = {"__MACOSX", "Thumbs.db", "desktop.ini", "$RECYCLE.BIN", "System Volume Information", "lost+found"}
_LOOKS_ENCODED = re.compile(r"%(?=[0-9A-F]{2})")


def files_below(root: Path) -> Iterator[Path]:
    """Every file that is not hidden, by name. A link is followed unless it leads to what is listed anyway."""
    yield from _files_in(root, [root.resolve()])


def path_below(path: Path, root: Path) -> str:
    """With `/` and composed accents, so that it is the same on every system."""
    return normalize("NFC", path.name if path == root else path.relative_to(root).as_posix())


def file_id(path: Path, root: Path) -> str:
    """The path below the folder, with what a TREC run cannot carry percent-encoded."""
    # `a b.txt` and `a%20b.txt` must not share an id.
    name = _LOOKS_ENCODED.sub("%25", path_below(path, root)).replace(" ", "%20")
    if name.isprintable():
        return name
    return "".join(letter if letter.isprintable() else quote(os.fsencode(letter)) for letter in name)


def _is_hidden(name: str) -> bool:
    return name.startswith(_HIDDEN_STARTS) or name in _HIDDEN_NAMES


def _files_in(folder: Path, listed: list[Path]) -> Iterator[Path]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:  # passing over it would make a sync delete its documents
        raise InputError(f"cannot be read: {error.strerror}", folder) from None
    for entry in entries:
        if _is_hidden(entry.name):
            continue
        path = folder / entry.name
        if entry.is_symlink():
            target = Path(os.path.realpath(path))
            if _overlaps(target, listed):
                continue
            is_folder = os.path.isdir(target)  # noqa: PTH112  (Path.is_dir raises where access is denied)
            if is_folder:
                listed.append(target)
        else:
            is_folder = entry.is_dir()
        if is_folder:
            yield from _files_in(path, listed)
        else:
            yield path


def _overlaps(target: Path, listed: list[Path]) -> bool:
    for place in listed:
        if place.is_relative_to(target):
            return True
        if target.is_relative_to(place) and not any(map(_is_hidden, target.relative_to(place).parts)):
            return True
    return False
