"""The files that an experiment reads: where they are, which are missing, and whether they have changed."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import xxhash

from clesearch.experiment.config import Config, Pair
from clesearch.formats.datasets import Part, check_dataset, is_dataset
from clesearch.support.errors import InputError
from clesearch.support.staging import staged_file
from clesearch.text.languages import find_language

_VARIABLE = re.compile(r"\{([\w-]+)\}")


class Source(NamedTuple):
    """A flag's value that stands for some content."""

    text: str
    digest: str


def shown(path: Path) -> str:
    """Short, if it lies in the current folder."""
    path = Path(os.path.abspath(path))  # noqa: PTH100  (resolve would follow links)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


class Inputs:
    """What one pair's templates name. Whatever is missing is noted in `missing`, by where to get it."""

    def __init__(
        self, config: Config, pair: Pair, base: Path, digest: Callable[[Path], str], missing: dict[str, set[str]]
    ) -> None:
        codes = {"source": find_language(pair.source).code, "target": find_language(pair.target).code}
        self._variables: Mapping[str, Any] = {
            **codes,
            **{name.upper(): code.upper() for name, code in codes.items()},
            **config.variables,
            **pair.variables,
        }
        self._where_to_get, self._base, self._digest, self._missing = config.where_to_get, base, digest, missing

    def fill(self, template: Any) -> Any:
        def value(match: re.Match[str]) -> str:
            if match[1] not in self._variables:
                raise InputError(f"{match[0]} is not defined under [variables]")
            return str(self._variables[match[1]])

        if isinstance(template, list):
            return list(map(self.fill, template))
        return _VARIABLE.sub(value, template) if isinstance(template, str) else template

    def path(self, template: str) -> Path:
        return self._base / Path(self.fill(template)).expanduser()

    def file(self, templates: Sequence[str] | str, key: str, dataset_part: Part | None = None) -> Source:
        """The first of the alternatives that exists."""
        templates = [templates] if isinstance(templates, str) else list(map(str, templates))
        if not templates:
            raise InputError(f"{key} is not set")
        for template in templates:
            if self.path(template).exists():
                return self.found(self.path(template), template, key)
            if dataset_part and is_dataset(name := self.fill(template)):
                check_dataset(name, dataset_part)
                return Source(name, name)
        return self.found(self.path(templates[0]), templates[0], key, *map(self.path, templates[1:]))

    def file_or_name(self, template: str, key: str) -> Source:
        """A file or folder, or else what a hub knows by that name."""
        name = self.fill(template)
        is_path = name.startswith((".", "~")) or Path(name).is_absolute() or name.count("/") > 1
        return self.file(template, key) if is_path or self.path(template).exists() else Source(name, name)

    def found(self, path: Path, template: str, key: str, *others: Path) -> Source:
        if path.exists():
            return Source(shown(path), self._digest(path))
        hints = [
            f"{self._where_to_get[name]} (--set {name}=PATH names another place)"
            for name in _VARIABLE.findall(template)
            if name in self._where_to_get
        ]
        hint = next(iter(hints), f"Your own files, named by `{key}`")
        self._missing.setdefault(hint, set()).add(" or ".join(map(shown, (path, *others))))
        return Source(shown(path), "")


class Digests:
    """Hashes of content, remembered by size and change time. A file that was only touched or moved keeps its hash."""

    def __init__(self, work: Path) -> None:
        self._path = work / "digests.json"
        self._known: dict[str, list[Any]] = read_note(self._path) or {}

    def __call__(self, path: Path) -> str:
        if path.is_dir():
            entries = [entry for entry in sorted(path.iterdir()) if not entry.name.startswith(".")]
            return digest_of([(ascii(entry.name), self(entry)) for entry in entries])
        status, name = path.stat(), ascii(str(path.resolve()))
        state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        if self._known.get(name, [])[1:] != state:
            digest = xxhash.xxh3_64("".join(path.suffixes).encode())  # the extension decides how it is read
            with path.open("rb") as stream:
                while block := stream.read(1 << 22):
                    digest.update(block)
            self._known[name] = [digest.hexdigest(), *state]
        return str(self._known[name][0])

    def save(self) -> None:
        write_note(self._path, self._known)


def digest_of(value: Any) -> str:
    return xxhash.xxh3_64_hexdigest(orjson.dumps(value, option=orjson.OPT_SORT_KEYS))


def read_note(path: Path) -> Any:
    """What `write_note` kept, or None. Nothing is noted that cannot be worked out again."""
    try:
        return orjson.loads(path.read_bytes())
    except (FileNotFoundError, orjson.JSONDecodeError):
        return None


def write_note(path: Path, value: Any) -> None:
    with staged_file(path) as stream:
        stream.write(orjson.dumps(value))
