"""The checksums inside a folder that can be built again, and its `basis`: the identity of the one it was made from.

`checksums.json` maps names to sampled checksums, and format 1 allows nothing else in it. The rest is in a second file.
"""

import json
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import xxhash

from clesearch.support.checksums.listing import SEAL, Listing

_WHOLE = "checksums-whole.json"


class State(Enum):
    SOUND = "is sound"
    ONLY_SAMPLED = "was stored without checksums of every byte"
    OUTDATED = "was made from data that has been replaced"
    DAMAGED = "is damaged"


class _Seal(NamedTuple):
    listing: Listing
    basis: str | None

    @property
    def checksum(self) -> str:
        return xxhash.xxh3_64_hexdigest(json.dumps(self).encode())


def seal(folder: Path, basis: str | None = None) -> None:
    _write(folder, _Seal(Listing.of(folder), basis))


def rebase(folder: Path, basis: str | None) -> None:
    """Declare that a copied folder fits another basis. Its checksums stay."""
    if found := _read(folder):
        _write(folder, found._replace(basis=basis))


def identity(folder: Path) -> str | None:
    """The same for the same content on the same basis. None for a folder with only `checksums.json`."""
    found = _read(folder)
    return found.checksum if found and (folder / _WHOLE).exists() else None


def basis_of(folder: Path) -> str | None:
    found = _read(folder)
    return found.basis if found else None


def state_of(folder: Path, basis: str | None = None, reread: bool = False) -> State:
    found = _read(folder)
    try:
        if found is None or found.listing.first_changed(folder, "*" if reread else ""):
            return State.DAMAGED
        if found.basis != basis:
            return State.OUTDATED
        return State.ONLY_SAMPLED if found.listing.only_sampled(folder) else State.SOUND
    except FileNotFoundError:  # another process is replacing it
        return State.DAMAGED


def _write(folder: Path, content: _Seal) -> None:
    rest = {"whole": content.listing.whole, "basis": content.basis, "checksum": content.checksum}
    (folder / SEAL).write_bytes(json.dumps(content.listing.sampled).encode())
    (folder / _WHOLE).write_bytes(json.dumps(rest).encode())


def _read(folder: Path) -> _Seal | None:
    try:
        sampled = dict(json.loads((folder / SEAL).read_bytes()))
        if not (folder / _WHOLE).exists():
            return _Seal(Listing(sampled, {}), None)
        rest = json.loads((folder / _WHOLE).read_bytes())
        found = _Seal(Listing(sampled, rest["whole"]), rest["basis"])
        return found if found.checksum == rest["checksum"] else None
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None
