"""The JSON file that marks a folder as an index or a space, and says which version of the format it has."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from clesearch.checksums import checksums, first_changed
from clesearch.errors import InputError

_OWN_FIELDS = ("kind", "format", "files", "checksums", "checksum")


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
        """Written last: it has a checksum of itself and of every file that is there, so that `read` notices damage."""
        sums = checksums(folder)
        sums.pop(self.name, None)
        content = {name: value for name, value in content.items() if name not in _OWN_FIELDS}
        manifest = {"kind": f"clesearch {self.kind}", "format": self.version, **content}
        manifest["files"] = {name: (folder / name).stat().st_size for name in sums}
        manifest["checksums"] = sums
        manifest["checksum"] = _own_checksum(json.loads(json.dumps(manifest)))
        (folder / self.name).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")

    def read(self, folder: Path) -> dict[str, Any]:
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
            sums = dict(manifest["checksums"])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            raise self.damaged(folder, f"{self.name} cannot be read") from None
        if manifest.get("checksum") != _own_checksum(manifest):
            raise self.damaged(folder, f"{self.name} has changed")
        for name, size in sizes.items():
            if not (folder / name).is_file() or (folder / name).stat().st_size != size:
                raise self.damaged(folder, f"{name} is missing or has changed size")
        if changed := first_changed(folder, sums):
            raise self.damaged(folder, f"{changed} has changed")
        return manifest

    def damaged(self, folder: Path, cause: str) -> InputError:
        advice = "build it again" if self.marks(folder) else "build it again under another name, or delete it first"
        return InputError(f"the {self.kind} is damaged ({cause}); {advice}", folder)


def _own_checksum(manifest: dict[str, Any]) -> str:
    fields = {name: value for name, value in manifest.items() if name != "checksum"}
    return xxhash.xxh3_64_hexdigest(json.dumps(fields, sort_keys=True).encode())
