"""Which indexes in a cluster are ours, and how one build takes another's place.

A build is two indexes, of documents and of files, and the user's name is an alias of the first. While it loads, each
has a loading alias. Publishing needs those and removes them, so a build that has lost them can never go live.
"""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from clesearch.opensearch import ClusterError
from clesearch.opensearch.connection import Connection, Incomplete, Json, Missing, whole
from clesearch.support.errors import InputError

FORMAT = 2
_OLDEST_VERSION = (2, 17)  # which brought the setting search.concurrent_segment_search.mode
_MARK = ".clesearch-"
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,149}")
_ID = re.compile(r"[0-9a-f]{32}")


class Build(NamedTuple):
    name: str
    id: str
    lineage: str
    """The id of the first build under this name. With `generation`, it tells which cached builds are obsolete."""
    generation: int
    format: int = FORMAT

    @property
    def documents(self) -> str:
        return f"{self.name}{_MARK}{self.id}"

    @property
    def files(self) -> str:
        return f"{self.documents}.files"


def loading(index: str) -> str:
    return f"{index}.loading"


def checked_name(name: object) -> str:
    """OpenSearch would read commas, stars, a leading - or _, colons and angle brackets as naming other indexes."""
    if not isinstance(name, str) or not _NAME.fullmatch(name) or _MARK in name:
        rule = f"up to 150 of a-z, 0-9, '.', '_' and '-', starting with a letter or digit and without {_MARK!r}"
        raise InputError(f"{name!r} cannot name an index in a cluster; use {rule}")
    return name


def live_build(connection: Connection, name: str) -> Build:
    """As the node that answers knows it, so that searches go on while the cluster has no manager."""
    if not (found := _describe(connection, name, local=True)):
        raise InputError("no such index in the cluster", name)
    if not (build := _sole_build(name, found)):
        raise InputError("not a clesearch index", name)
    if build.format > FORMAT:
        raise InputError(f"has format {build.format}, but this version reads up to {FORMAT}; upgrade clesearch", name)
    return build


def is_live(connection: Connection, build: Build) -> bool:
    """One short try, since a server asks before each request. If the cluster is down, the search will say so."""
    try:
        found = connection.call(
            "look up the index",
            lambda client: client.indices.get_alias(name=build.name, local=True, request_timeout=2),
            retry=False,
        )
    except ClusterError as error:
        return not isinstance(error, Missing)
    return build.documents in found


def build_to_replace(connection: Connection, name: str, overwrite: bool) -> Build | None:
    if not (found := _describe(connection, name)):
        return None
    if not (build := _sole_build(name, found)):
        raise InputError("exists and was not made by this command, so it is left alone; name another", name)
    if not overwrite:
        raise InputError("exists already; pass --overwrite (overwrite=True) to replace it", name)
    if others := sorted(found[build.documents]["aliases"].keys() - {name}):
        raise InputError(f"replacing it would delete your alias {others[0]!r} of it; remove that first", name)
    return build


def layout_of(connection: Connection, build: Build) -> tuple[int, int]:
    """Its numbers of shards and of replicas."""

    def attempt(client: Any) -> tuple[int, int]:
        settings = client.indices.get_settings(index=build.documents)[build.documents]["settings"]["index"]
        return int(settings["number_of_shards"]), int(settings["number_of_replicas"])

    return connection.call("look up the index", attempt)


def create(connection: Connection, build: Build, index: str, layout: Json) -> None:
    _require_version(connection)
    body: Json = layout | {
        "mappings": layout["mappings"] | {"_meta": {"clesearch": build._asdict()}},
        "aliases": {loading(index): {}},
    }

    def attempt(client: Any) -> None:
        if not client.indices.exists(index=index):  # an earlier try may have worked, though its answer was lost
            client.indices.create(index=index, body=body)

    connection.call("create the index", attempt)


def _require_version(connection: Connection) -> None:
    def attempt(client: Any) -> tuple[int, int]:
        major, minor, *_ = client.info()["version"]["number"].split(".")
        return int(major), int(minor)

    try:
        version = connection.call("read the version", attempt, retry=False)
    except ClusterError:
        return  # a user may have the right to build but not to ask this; an old cluster then refuses the settings
    if version < _OLDEST_VERSION:
        found, oldest = (f"{major}.{minor}" for major, minor in (version, _OLDEST_VERSION))
        raise InputError(f"the cluster runs OpenSearch {found}, but an index needs {oldest} or later")


def require_count(connection: Connection, index: str, expected: int, *, refresh: bool = False) -> None:
    def attempt(client: Any) -> None:
        if refresh and client.indices.refresh(index=index)["_shards"]["failed"]:
            raise Incomplete("a shard could not be refreshed")
        if (count := whole(client.count(index=index))["count"]) != expected:
            raise Incomplete(f"{index} holds {count:,} documents, not {expected:,}")

    connection.call("verify the index", attempt)


def publish(connection: Connection, build: Build, old: Build | None) -> None:
    """All actions take effect together, or none does."""
    actions: list[Json] = [
        {"remove": {"index": index, "alias": loading(index), "must_exist": True}}
        for index in (build.documents, build.files)
    ]
    actions.append({"add": {"index": build.documents, "alias": build.name}})
    if old:
        actions.append({"remove": {"index": old.documents, "alias": build.name, "must_exist": True}})

    def attempt(client: Any) -> None:
        if not client.indices.update_aliases(body={"actions": actions})["acknowledged"]:
            raise Incomplete("not every node has confirmed it")

    try:
        connection.call("swap the alias", attempt)
    except ClusterError:
        if build.documents not in _describe(connection, build.name):  # or else only the answer was lost
            raise


def other_builds(connection: Connection, build: Build) -> list[str]:
    return [index for index in _own_indexes(connection, build.name) if index not in (build.documents, build.files)]


def discard(connection: Connection, name: str, indexes: list[str]) -> None:
    """Delete those of these indexes that are ours and not in use."""
    own = _own_indexes(connection, name)
    for index in own.keys() & indexes:
        if loading(index) in own[index][1]:
            _unless_gone(connection, "delete_alias", index=index, name=loading(index))
    own = _own_indexes(connection, name)  # read again: only now can none of them go live any more
    in_use = {build for build, aliases in own.values() if any(_MARK not in alias for alias in aliases)}
    for index in sorted(own.keys() & indexes):
        if own[index][0] not in in_use:
            _unless_gone(connection, "delete", index=index)


def _unless_gone(connection: Connection, method: str, **names: str) -> None:
    with suppress(Missing):
        connection.call("delete an unused index", lambda client: getattr(client.indices, method)(**names))


def _own_indexes(connection: Connection, name: str) -> dict[str, tuple[Build, list[str]]]:
    """With the build that each belongs to, and its aliases."""
    found = _describe(connection, f"{name}{_MARK}*")
    builds = {index: _build_of(name, index, description) for index, description in found.items()}
    return {index: (build, list(found[index]["aliases"])) for index, build in builds.items() if build}


def _describe(connection: Connection, pattern: str, local: bool = False) -> dict[str, Json]:
    def attempt(client: Any) -> dict[str, Json]:
        found = client.indices.get(index=pattern, local=local, expand_wildcards="all", ignore_unavailable=True)
        return {index: {part: dict(each[part]) for part in ("aliases", "mappings")} for index, each in found.items()}

    return connection.call("look up the index", attempt)


def _sole_build(name: str, found: dict[str, Json]) -> Build | None:
    index, *others = found
    build = _build_of(name, index, found[index])
    return build if build and not others and index == build.documents else None


def _build_of(name: str, index: str, description: Json) -> Build | None:
    """The ids become folder names, so they are not taken on trust."""
    try:
        meta = description["mappings"]["_meta"]["clesearch"]
        build = Build(*(meta[field] for field in Build._fields))
        is_sound = _ID.fullmatch(build.id) and _ID.fullmatch(build.lineage) and build.generation > 0 < build.format
    except (KeyError, TypeError):
        return None
    return build if is_sound and build.name == name and index in (build.documents, build.files) else None
