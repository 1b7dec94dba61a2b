"""Finding a model's files: in a folder, or on Hugging Face."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import orjson
import xxhash

from clesearch.space import PINNED_REVISIONS
from clesearch.support.errors import InputError, first_line

_MODEL_FILES = ["*.json", "*.txt", "*.model", "*.spm", "*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]


def model_folder(model: str, revision: str | None = None, needed: Collection[str] = ()) -> Path:
    """A local folder with the model. One that is whole on disk is used without asking the hub.

    So is a commit that has the `needed` files, and even without the hub's client, which is slow to import.
    """
    if Path(model).is_dir():
        return Path(model).resolve()
    if Path(model).exists() or Path(model).is_absolute() or model.startswith("."):
        raise InputError("not a folder with a space or a model", model)
    revision = revision or PINNED_REVISIONS.get(model)
    if revision and needed and all((_cached_commit(model, revision) / name).is_file() for name in needed):
        return _cached_commit(model, revision)
    with suppress(OSError, ValueError):
        if has_safetensors(folder := _snapshot(model, revision, local_only=True)):
            return folder
    try:
        return _snapshot(model, revision, local_only=False)
    except Exception as error:  # the client raises its own errors, and those of its HTTP library
        if cached := _cached_by_another_library(model, revision):
            return cached
        raise InputError(
            f"no such folder, and Hugging Face did not give such a model ({first_line(error)})", model
        ) from None


def has_safetensors(folder: Path) -> bool:
    return any(folder.glob("*.safetensors")) or any(folder.glob("0_*/*.safetensors"))


def _cached_commit(model: str, revision: str) -> Path:
    """By the documented layout of the hub's cache."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, "--".join(["models", *model.split("/")]), "snapshots", revision)


def _snapshot(model: str, revision: str | None, local_only: bool) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # as in `clesearch.support.progress`

    return Path(
        snapshot_download(
            model,
            revision=revision,
            allow_patterns=_MODEL_FILES,
            ignore_patterns=_OTHER_RUNTIMES,
            local_files_only=local_only,
            tqdm_class=Bar,
        )
    )


def _cached_by_another_library(model: str, revision: str | None) -> Path | None:
    """transformers and sentence-transformers fetch only the files that they read, which are enough."""
    from huggingface_hub import try_to_load_from_cache

    for name in ("modules.json", "config.json"):
        with suppress(ValueError):  # not a name that the hub allows
            path = try_to_load_from_cache(model, name, revision=revision)
            if isinstance(path, str) and has_safetensors(Path(path).parent):
                return Path(path).parent
    return None


def folder_fingerprint(folder: Path) -> str:
    """A hash of the weights, the vocabulary and the settings."""
    digest = xxhash.xxh3_64()
    for path in sorted({path for pattern in _MODEL_FILES for path in folder.rglob(pattern)}):
        if not any(path.relative_to(folder).match(pattern) for pattern in [*_OTHER_RUNTIMES, ".*/*"]):
            with path.open("rb") as stream:
                while block := stream.read(1 << 22):
                    digest.update(block)
    return digest.hexdigest()


def default_prompt(folder: Path) -> str:
    """What sentence-transformers puts before each text that it encodes with this model."""
    path = folder / "config_sentence_transformers.json"
    if not path.is_file():
        return ""
    try:
        config = orjson.loads(path.read_bytes())
        name = config.get("default_prompt_name")
        return "" if name is None else str(config["prompts"][name] or "")
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError("cannot be read, or names a default prompt that it does not have", path) from None


def quiet_transformers() -> None:
    from transformers.utils import logging

    logging.disable_progress_bar()
