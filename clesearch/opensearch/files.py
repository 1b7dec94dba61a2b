"""The index's folder, kept in the cluster in chunks so that any machine can search, and cached on each."""

import base64
import hashlib
import re
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from clesearch.opensearch.builds import Build, loading, require_count
from clesearch.opensearch.bulk import bulk_loader
from clesearch.opensearch.connection import Connection, Json
from clesearch.support.cache_folder import cache_folder
from clesearch.support.errors import InputError
from clesearch.support.progress import progress

_CHUNK = 1 << 20
_LISTING = "listing"
_PLAIN_PATH = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)


def files_layout(replicas: int) -> Json:
    settings = {"number_of_shards": 1, "number_of_replicas": replicas, "refresh_interval": -1}
    return {"settings": settings, "mappings": {"enabled": False}}


def cached_folder(build: Build) -> Path:
    """It ends in the index's name, which is shown as a local index's is."""
    return cache_folder().resolve() / "clusters" / build.lineage / f"{build.generation:.0f}-{build.id}" / build.name


def forget_earlier(build: Build) -> None:
    """Their documents are gone from the cluster."""
    for folder in cached_folder(build).parent.parent.iterdir():
        generation = folder.name.partition("-")[0]
        if generation.isdecimal() and int(generation) < build.generation:
            shutil.rmtree(folder, ignore_errors=True)


def upload(connection: Connection, build: Build, folder: Path) -> None:
    listing, count = [], 0
    with bulk_loader(connection, loading(build.files)) as loader:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            name, first, digest = path.relative_to(folder).as_posix(), count, hashlib.sha256()
            with path.open("rb") as stream:
                while chunk := stream.read(_CHUNK):
                    loader.add(str(count), {"data": base64.b64encode(chunk).decode()}, name)
                    digest.update(chunk)
                    count += 1
            listing.append({"path": name, "chunks": [first, count], "sha256": digest.hexdigest()})
        loader.add(_LISTING, {"files": listing}, "the list of files")
    require_count(connection, build.files, count + 1, refresh=True)


def download(connection: Connection, build: Build, folder: Path) -> None:
    """Only plain files, and only inside the folder, whatever the cluster says."""

    def listing(client: Any) -> list[tuple[str, range, str]]:
        files = client.get(index=build.files, id=_LISTING)["_source"]["files"]
        return [(str(file["path"]), range(*file["chunks"]), file["sha256"]) for file in files]

    def chunk(number: int, client: Any) -> bytes:
        return base64.b64decode(client.get(index=build.files, id=str(number))["_source"]["data"])

    files = connection.call("fetch the vocabulary", listing)
    if not all(_PLAIN_PATH.fullmatch(name) for name, _, _ in files):
        raise damaged(build, "it lists a file outside its folder")
    with progress("fetching the vocabulary", "MB", total=sum(len(chunks) for _, chunks, _ in files)) as bar:
        for name, chunks, expected in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            digest = hashlib.sha256()
            with (folder / name).open("xb") as stream:
                for number in chunks:
                    data = connection.call("fetch the vocabulary", partial(chunk, number))
                    stream.write(data)
                    digest.update(data)
                    bar.update()
            if digest.hexdigest() != expected:
                raise damaged(build, f"{name} has changed")


def damaged(build: Build, cause: str) -> InputError:
    return InputError(f"the index in the cluster is damaged ({cause}); build it again", build.name)
