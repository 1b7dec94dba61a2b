"""An experiment's TOML file."""

import os
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from clesearch.experiment import SHIPPED
from clesearch.formats.lines import read_lines
from clesearch.support.errors import InputError

Value = bool | int | float | str
Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
_LISTS = ("pair", "space", "model")
_ADVICE = {
    "\\": "; put a path with backslashes in 'single quotes'",
    "“”„‘’": "; use straight quotation marks",
    "\xa0": "; the line holds a no-break space",
}


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", alias_generator=lambda name: name.replace("_", "-"))


class _WithFlags(_Table):
    """Further keys are flags of a command."""

    model_config = ConfigDict(extra="allow")
    name: str
    pairs: Texts | None = None

    @property
    def flags(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Pair(_Table):
    name: str
    source: str
    target: str
    collection: Texts = []
    format: str | None = None
    encoding: str | None = None
    topics: Texts = []
    topic_fields: Texts = []
    topic_encoding: str | None = None
    translated_topics: Texts = []
    qrels: Texts = []
    europarl: dict[str, Value | list[str]] | None = None
    test_dictionary: Texts = []
    variables: dict[str, Value] = {}


class Space(_WithFlags):
    use: Texts = []
    options: dict[str, Value] = {}


class Model(_WithFlags):
    model: str
    stemmer: str = "default"
    spaces: Texts | None = None


class Published(_Table):
    """Each row has one figure for each of `pairs`."""

    pairs: list[str] = []
    retrieval: dict[str, list[float]] = {}
    lexicon: dict[str, list[float]] = {}


class Config(_Table):
    title: str
    description: str = ""
    measure: str = "map"
    baseline: str | None = None
    output: str
    work: str | None = None
    variables: dict[str, Value] = {}
    where_to_get: dict[str, str] = {}
    pair: list[Pair] = Field(min_length=1)
    space: list[Space] = []
    model: list[Model] = []
    published: Published = Published()


def locate(name: str) -> tuple[Path, Path]:
    """The file that a path or a shipped name means, and the folder that its paths start from."""
    path = Path(name)
    if not path.is_file() and (SHIPPED / f"{name.removesuffix('.toml')}.toml").is_file():
        path = SHIPPED / f"{name.removesuffix('.toml')}.toml"
    if not path.exists():
        shipped = ", ".join(sorted(found.stem for found in SHIPPED.glob("*.toml")))
        raise InputError(f"no such file; the shipped configurations are {shipped}", name)
    return path, Path() if path.resolve().parent == SHIPPED.resolve() else path.parent


def read_config(path: Path, changes: Mapping[str, str], encoding: str | None = None) -> Config:
    """`changes` sets variables by `NAME`, and keys of a pair, space or model by `NAME.KEY`."""
    given = {"title": path.stem, "output": f"results/{path.stem}", **_dashed(_read_toml(path, encoding), path)}
    if not isinstance(given.get("variables", {}), dict):
        raise InputError("write the variables under [variables]", path)
    for kind in _LISTS:
        shared, entries = given.pop(f"every-{kind}", {}), given.get(kind, [])
        entries = [entries] if isinstance(entries, dict) else entries
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in [shared, *entries]):
            raise InputError(f"write each {kind} under [[{kind}]], and what they share under [every-{kind}]", path)
        given[kind] = [_named(kind, _dashed(shared, path) | _dashed(entry, path)) for entry in entries]
    if not given["pair"]:
        raise InputError("names no language pair; add a [[pair]] with a source and a target", path)
    for name, value in changes.items():
        _change(given, name, value, path)
    try:
        config = Config.model_validate(given)
    except ValidationError as error:
        raise InputError("; ".join(dict.fromkeys(map(_fault, error.errors()))), path) from None
    _check_names(config, path)
    return config


def _read_toml(path: Path, encoding: str | None) -> dict[str, Any]:
    lines = [line for _, line in read_lines(path, encoding, keep_blank=True)]
    try:
        return tomllib.loads("\n".join(lines) + "\n")
    except tomllib.TOMLDecodeError as error:
        number = int(match[1]) if (match := re.search(r"at line (\d+)", str(error))) else len(lines)
        advice = next((advice for marks, advice in _ADVICE.items() if set(marks) & set(lines[number - 1])), "")
        raise InputError(f"not valid TOML: {error}{advice}", path, number) from None


def _dashed(table: Mapping[str, Any], path: Path) -> dict[str, Any]:
    keys = [key.lower().replace("_", "-") for key in table]
    for key, count in Counter(keys).items():
        if count > 1:
            raise InputError(f"{key} is set twice, in different spellings", path)
    return dict(zip(keys, table.values(), strict=True))


def _named(kind: str, entry: dict[str, Any]) -> dict[str, Any]:
    if kind == "pair":
        return {"name": f"{entry.get('source')}-{entry.get('target')}".upper(), **entry}
    if kind == "model" and "model" not in entry:
        entry["model"] = str(entry.get("name", "hybrid")).lower()
    return {"name": str(entry.get("model") or entry.get("method") or entry.get("use") or "auto"), **entry}


def _change(given: dict[str, Any], name: str, value: str, path: Path) -> None:
    # A path on the command line starts from the current folder, not from the file's.
    value = str(Path(value).absolute()) if value and os.path.lexists(value) else value
    if name in given.get("variables", {}):
        given["variables"][name] = value
        return
    for entry in (entry for kind in _LISTS for entry in given[kind]):
        if name.lower().startswith(f"{entry['name']}.".lower()):
            key = name[len(f"{entry['name']}.") :].replace("_", "-")
            table, dot, inner = key.partition(".")
            if dot and not isinstance(entry.get(table, {}), dict):
                raise InputError(f"--set {name}: {table} is not a table", path)
            setting = {"true": True, "false": False}.get(value, value)
            entry |= {table: {**entry.get(table, {}), inner: setting}} if dot else {key: setting}
            return
    names = ", ".join(str(entry["name"]) for kind in _LISTS for entry in given[kind])
    variables = ", ".join(given.get("variables", {})) or "none"
    raise InputError(f"--set {name}: no such variable ({variables}), or pair, space or model ({names})", path)


def _fault(error: Any) -> str:
    place = " ".join(str(part + 1) if isinstance(part, int) else part for part in error["loc"])
    return f"{place}: {'unknown key' if error['type'] == 'extra_forbidden' else error['msg'].lower()}"


def _check_names(config: Config, path: Path) -> None:
    names = {kind: [entry.name for entry in getattr(config, kind)] for kind in _LISTS}
    for kind, listed in names.items():
        for name, count in Counter(listed).items():
            if count > 1:
                raise InputError(f"two of [[{kind}]] are called {name!r}; give each its own name", path)
    for entry in [*config.space, *config.model]:
        for kind in ("pair", "space"):
            if unknown := set(getattr(entry, f"{kind}s", None) or ()) - set(names[kind]):
                raise InputError(f"{entry.name} names the {kind} {min(unknown)!r}, which is not defined", path)
    published = config.published
    for row, figures in (published.retrieval | published.lexicon).items():
        if len(figures) != len(published.pairs):
            raise InputError(f"published {row!r} has {len(figures)} figures for {len(published.pairs)} pairs", path)
