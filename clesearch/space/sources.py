"""Opening a space from what the user names, or from what an index recorded."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clesearch.space import DEFAULT_ENCODER, SHORT_NAMES
from clesearch.space.base import Space
from clesearch.space.combined import CombinedSpace, combined_fingerprint
from clesearch.space.encoded import EncodedSpace, encoder_fingerprint
from clesearch.space.stored import MANIFEST, StoredSpace
from clesearch.support.errors import AnyPath, InputError

SpaceSource = Space | AnyPath | Sequence[Space | AnyPath] | None


def open_space(source: SpaceSource = None) -> Space:
    """A folder that `align` wrote, an encoder's folder, Hugging Face name or short name, or a list to combine."""
    if isinstance(source, Sequence) and not isinstance(source, str):
        return CombinedSpace(list(map(open_space, source))) if len(source) > 1 else open_space(next(iter(source), None))
    if source is None:
        source = DEFAULT_ENCODER
    elif isinstance(source, str) and not Path(source).is_dir():
        source = SHORT_NAMES.get(source, source)
    if not isinstance(source, str | os.PathLike):
        return source
    path = Path(source)
    if (path / MANIFEST.name).exists():
        return StoredSpace.load(path)
    if path.is_file():
        raise InputError("a space is a folder; `clesearch align` makes one from vector files", source)
    if not path.exists() and (isinstance(source, os.PathLike) or (len(path.parts) > 1 and path.parent.is_dir())):
        raise InputError("no such space", source)
    return EncodedSpace.from_model(str(source))


def reference_to(space: Space, index_folder: Path) -> dict[str, Any]:
    """What an index at that place records of its space."""
    reference = space.reference
    for part in reference.get("parts", [reference]):
        if "path" in part:
            if Path(part["path"]).is_relative_to(index_folder):
                raise InputError("the space lies inside the index folder, which is replaced whole", part["path"])
            part["relative_path"] = os.path.relpath(part["path"], index_folder)
    return reference


def reopen_space(reference: dict[str, Any], index_folder: Path) -> Space:
    """The space that an index was built with: where it was, or where it lay relative to the index."""
    if reference["kind"] == "combined":
        return CombinedSpace([reopen_space(part, index_folder) for part in reference["parts"]])
    if reference["kind"] == "encoder":
        # An index that records no prompt or head was built without one, whatever the model asks for.
        prompt, head = reference.get("prompt", ""), reference.get("head", "")
        return EncodedSpace(reference["model"], reference["revision"], reference["fingerprint"], prompt, head)
    places = [Path(reference["path"]), index_folder.resolve() / reference["relative_path"]]
    existing = [place for place in places if (place / MANIFEST.name).exists()]
    for place in existing:
        if (space := StoredSpace.load(place)).fingerprint == reference["fingerprint"]:
            return space
    if existing:
        raise InputError(
            "this is no longer the space that was indexed; index again, or name it with --space", existing[0]
        )
    raise InputError("the space that was indexed is gone; name its new place with --space", places[0])


def fingerprints_of(reference: dict[str, Any] | None) -> set[str]:
    """Those under which an index's space may come: as recorded, and as the same space has it when named afresh.

    They differ where the index knows a model on the hub by a hash of the files that were cached.
    """
    return {reference["fingerprint"], _fresh_fingerprint(reference)} if reference else set()


def _fresh_fingerprint(reference: dict[str, Any]) -> str:
    if reference["kind"] == "combined":
        return combined_fingerprint([_fresh_fingerprint(part) for part in reference["parts"]])
    if reference["kind"] == "encoder" and reference["revision"]:
        prompt, head = reference.get("prompt", ""), reference.get("head", "")
        return encoder_fingerprint(reference["model"], reference["revision"], prompt, head)
    return str(reference["fingerprint"])
