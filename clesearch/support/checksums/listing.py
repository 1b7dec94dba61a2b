"""The checksums of a folder's files."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from clesearch.support.checksums.files import is_large, lucene_checksum, lucene_footer, sampled_checksum, whole_checksum
from clesearch.support.checksums.verified import noted, passes

SEAL = "checksums.json"
"""A subfolder with this file answers for itself, and can be built again."""


class Listing(NamedTuple):
    sampled: dict[str, str]
    """By relative path. These are checked at every opening."""
    whole: dict[str, str]
    """Of the large files, but for Lucene's, whose own no update can renew. Empty if only samples were stored."""

    @classmethod
    def of(cls, folder: Path, but: str = "") -> Self:
        """Empty files, such as Lucene's lock, are left out."""
        paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.stat().st_size]
        listing = cls({}, {})
        for name in outside_seals(path.relative_to(folder).as_posix() for path in paths if path != folder / but):
            path = folder / name
            listing.sampled[name] = sampled_checksum(path)
            if not is_large(path):
                continue
            if lucene_footer(path) is None:
                listing.whole[name] = noted([path], partial(whole_checksum, path))
            elif path.stat().st_nlink == 1:  # the stamp of a shared file changes again when its other name goes
                noted([path], partial(lucene_checksum, path))
        return listing

    def first_changed(self, folder: Path, reread: str = "") -> str | None:
        """Files whose names fit the pattern `reread` are read whole even if they are on record as verified."""
        for name in outside_seals(self.sampled):
            if not (folder / name).is_file() or not self._is_intact(folder / name, name, fnmatchcase(name, reread)):
                return name
        return None

    def first_against_its_footer(self, folder: Path) -> str | None:
        """Of Lucene's small files, for which a new sampled checksum is all that an opening checks."""
        for name in self.sampled:
            path = folder / name
            if not is_large(path) and (footer := lucene_footer(path)) is not None and footer != lucene_checksum(path):
                return name
        return None

    def only_sampled(self, folder: Path) -> list[str]:
        """The files with bytes that no checksum covers."""
        names = [name for name in outside_seals(self.sampled) if name not in self.whole]
        return [name for name in names if is_large(folder / name) and lucene_footer(folder / name) is None]

    def _is_intact(self, path: Path, name: str, reread: bool) -> bool:
        if sampled_checksum(path) != self.sampled[name]:
            return False
        if name in self.whole:
            return passes([path], self.whole[name], partial(whole_checksum, path), reread)
        return not is_large(path) or fits_lucene_footer(path, reread)


def fits_lucene_footer(path: Path, reread: bool = False) -> bool:
    """True also of a file that has none."""
    footer = lucene_footer(path)
    return footer is None or passes([path], footer, partial(lucene_checksum, path), reread)


def outside_seals(names: Iterable[str]) -> list[str]:
    names = list(names)
    sealed = tuple(name.removesuffix(SEAL) for name in names if name.endswith(f"/{SEAL}"))
    return [name for name in names if not name.startswith(sealed)]
