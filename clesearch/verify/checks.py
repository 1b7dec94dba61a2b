"""Checks that trust no record of what was verified before."""

import logging
import shutil
from contextlib import closing
from itertools import product
from pathlib import Path

from clesearch.formats.manifest import listing_in
from clesearch.index.adopted import reopen_adopted
from clesearch.index.collection import shard_folders
from clesearch.index.dense import Weighting
from clesearch.index.local import LocalIndex
from clesearch.index.recount import TOKENS
from clesearch.index.store import AFFIXES
from clesearch.space.base import Space
from clesearch.space.cache import WordCache
from clesearch.space.stored import StoredSpace
from clesearch.support.checksums.seal import State, basis_of, state_of
from clesearch.support.errors import AnyPath, InputError
from clesearch.text.languages import find_language

log = logging.getLogger(__name__)

_WEIGHTINGS = [Weighting(idf, stored_lengths) for idf, stored_lengths in product([True, False], repeat=2)]


def verify_space(space: Space) -> None:
    parts = space.reference.get("parts", [space.reference])
    for part in parts:
        if part["kind"] == "stored":
            StoredSpace.load(part["path"], reread=True)
    if any(part["kind"] == "encoder" for part in parts):
        for cache in WordCache.of_all_encoders():
            if not cache.verify():
                log.warning("%s: was damaged; the words that were lost are encoded again on next need", cache.path)


def verify_index(folder: AnyPath, named: Space | None) -> list[str]:
    """Returns what could only be sampled. `named` has been verified, and may be the indexed space in a new place."""
    sampled, verified = [], {named.fingerprint: named} if named else {}
    for shard in shard_folders(folder):
        place = shard.relative_to(folder)
        sampled += [(place / name).as_posix() for name in _verify_shard(shard, named, verified)]
    return sampled


def _verify_shard(folder: Path, named: Space | None, verified: dict[str, Space]) -> list[str]:
    """`verified` has the spaces that need not be read again, by fingerprint."""
    with closing(LocalIndex(folder)) as index:
        index.reread()
        if adopted := index.manifest.get("adopted"):
            reopen_adopted(adopted, index.folder, reread=True).close()
        spaces = [named] if named else []
        if (recorded := index.manifest["space"]) and recorded["fingerprint"] != (named and named.fingerprint):
            if recorded["fingerprint"] not in verified:
                verified[recorded["fingerprint"]] = index.indexed_space()
                verify_space(verified[recorded["fingerprint"]])
            spaces.append(verified[recorded["fingerprint"]])
        sampled = [name for name in listing_in(index.manifest).only_sampled(index.folder) if name != TOKENS]
        if not index.is_writable:
            return sampled + _verify_read_only_parts(index)
        if spaces or (index.folder / "forms").exists():
            _ = index.forms
        if (index.folder / AFFIXES).exists():
            _ = index.affixes
        for space in spaces:
            _mend_parts(index, space)
        _drop_damaged_parts(index, but=[index.folder / index.place(space, "") for space in spaces])
        return sampled


def _mend_parts(index: LocalIndex, space: Space) -> None:
    """Asking for a part verifies it and what it was made from, and builds them again if need be."""
    folder = index.folder / index.place(space, "")
    getters = {
        "centred": index.centred_words,
        "whitening": index.whitening,
        "whitened": index.whitened,
        "words": index.lexicon,
        "phrases": index.phrases,
    }
    for name, get in getters.items():
        if (folder / name).exists():
            get(space)
    for weighting in _WEIGHTINGS:
        if (folder / weighting.name).exists():
            index.dense(space, weighting)
    for prefix, get_for in (("from-", index.query_side), ("handicaps-", index.handicaps)):
        for part in sorted(folder.glob(f"{prefix}*")):
            get_for(space, find_language(part.name.removeprefix(prefix)))


def _drop_damaged_parts(index: LocalIndex, but: list[Path]) -> None:
    """Those of spaces that are not at hand."""
    for part in _parts(index):
        if part.parent not in [*but, index.folder] and (state := _state(part)) is not State.SOUND:
            log.warning("%s: %s, so the next search that needs it builds it again", part, state.value)
            index.prepare_to_replace(part.relative_to(index.folder))
            shutil.rmtree(part)


def _verify_read_only_parts(index: LocalIndex) -> list[str]:
    states = {part: _state(part) for part in _parts(index)}
    for part, state in states.items():
        if state is State.DAMAGED:
            raise InputError("is damaged, and cannot be built again where it is read-only", part)
    return [part.relative_to(index.folder).as_posix() for part, state in states.items() if state is not State.SOUND]


def _parts(index: LocalIndex) -> list[Path]:
    of_spaces = index.folder.glob("dense/[!.]*/[!.]*")
    return sorted(filter(Path.is_dir, [index.folder / "forms", index.folder / AFFIXES, *of_spaces]))


def _state(part: Path) -> State:
    return state_of(part, basis_of(part), reread=True)
