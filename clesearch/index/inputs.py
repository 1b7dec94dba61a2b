"""What `index` and `update` are given to read."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from clesearch.documents.sources import Source, names_paths
from clesearch.formats.collection import paths_of
from clesearch.support.errors import AnyPath, InputError


def paths_in(source: Source) -> list[Path]:
    """Empty if it is the documents themselves."""
    return list(map(Path, paths_of(source))) if names_paths(source) else []


def require_apart(sources: Iterable[AnyPath], index: AnyPath) -> None:
    target = Path(index).resolve()
    for source in sources:
        if Path(source).resolve().is_relative_to(target):
            raise InputError("the collection lies inside the index folder, which is replaced whole", source)
        if target.is_relative_to(Path(source).resolve()):
            raise InputError("the index would lie inside the collection's folder, and be read as part of it", index)


def reading_options(**options: str | Sequence[str] | None) -> dict[str, Any]:
    """Those that are given, as they come back from JSON."""
    return {name: value if isinstance(value, str) else list(value) for name, value in options.items() if value}
