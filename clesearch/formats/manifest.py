"""The JSON file that marks a folder as an index or a space, and says which version of the format it has."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from clesearch.support.checksums.listing import Listing, outside_seals
from clesearch.support.errors import InputError

_OWN_FIELDS = ("kind", "format", "files", "checksums", "whole", "checksum")


@dataclass(frozen=True)
class ManifestFile:
    kind: str
    name: str
    version: int

    def marks(self, folder: Path) -> bool:
        """Whether this program made the folder, even if the manifest has since been cut short."""
        path = folder / self.name
        return path.is_file() and f'"clesearch {self.kind}"'.encode() in path.read_bytes()

    def write(self, folder: Path, content: dict[str, Any]) -> None:
        """Written last, with checksums of itself and of every file outside sealed folders, so `read` notices damage."""
        listing = Listing.of(folder, but=self.name)
        if changed := listing.first_against_its_footer(folder):
            raise InputError(f"the {self.kind} is damaged ({changed} has changed); build it again")
        (folder / self.name).write_bytes(self._encoded(folder, content, listing, self.version))

    def without_sealed_folders(self, folder: Path, manifest: dict[str, Any]) -> bytes:
        """The manifest, no longer listing what can be built again, as format 1 may. Other checksums stay."""
        sampled, whole = listing_in(manifest)
        kept = Listing({name: sampled[name] for name in outside_seals(sampled)}, whole)
        return self._encoded(folder, manifest, kept, manifest["format"])

    def _encoded(self, folder: Path, content: dict[str, Any], listing: Listing, version: int) -> bytes:
        content = {name: value for name, value in content.items() if name not in _OWN_FIELDS}
        manifest = {"kind": f"clesearch {self.kind}", "format": version, **content}
        manifest["files"] = {name: (folder / name).stat().st_size for name in listing.sampled}
        manifest["checksums"] = listing.sampled
        manifest = json.loads(json.dumps(manifest))
        manifest["whole"] = {"for": _checksum(manifest), "checksums": listing.whole}
        manifest["checksum"] = _checksum(manifest)
        return (json.dumps(manifest, indent=1) + "\n").encode()

    def read(self, folder: Path, reread: str = "") -> dict[str, Any]:
        """Checks the files too. Those that fit the pattern `reread` are read whole even if verified before."""
        if not folder.exists():
            raise InputError(f"no such {self.kind}", folder)
        if not (folder / self.name).is_file():
            raise InputError(f"not a clesearch {self.kind}: it has no {self.name}", folder)
        try:
            manifest: dict[str, Any] = json.loads((folder / self.name).read_bytes())
            if manifest["format"] > self.version:
                cause = (
                    f"has format {manifest['format']}, but this version reads up to {self.version}; upgrade clesearch"
                )
                raise InputError(f"the {self.kind} {cause}", folder)
            sizes = dict(manifest["files"])
            listing = listing_in(manifest)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            raise self.damaged(folder, f"{self.name} cannot be read") from None
        if manifest.get("checksum") != _checksum(manifest, "checksum"):
            raise self.damaged(folder, f"{self.name} has changed")
        for name in outside_seals(sizes):
            if not (folder / name).is_file() or (folder / name).stat().st_size != sizes[name]:
                raise self.damaged(folder, f"{name} is missing or has changed size")
        if changed := listing.first_changed(folder, reread):
            raise self.damaged(folder, f"{changed} has changed")
        return manifest

    def damaged(self, folder: Path, cause: str) -> InputError:
        advice = "build it again" if self.marks(folder) else "build it again under another name, or delete it first"
        return InputError(f"the {self.kind} is damaged ({cause}); {advice}", folder)


def listing_in(manifest: dict[str, Any]) -> Listing:
    whole = manifest.get("whole")
    # A version that does not know this field copies it into the manifest of an updated index, where it is wrong.
    is_valid = isinstance(whole, dict) and whole["for"] == _checksum(manifest, "whole", "checksum")
    return Listing(dict(manifest["checksums"]), dict(manifest["whole"]["checksums"]) if is_valid else {})


def _checksum(manifest: dict[str, Any], *left_out: str) -> str:
    fields = {name: value for name, value in manifest.items() if name not in left_out}
    return xxhash.xxh3_64_hexdigest(json.dumps(fields, sort_keys=True).encode())
