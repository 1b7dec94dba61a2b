"""Finding a model's files: in a folder, or on Hugging Face."""

from pathlib import Path

import xxhash

from clesearch.errors import InputError, first_line

_MODEL_FILES = ["*.json", "*.txt", "*.model", "*.spm", "*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]


def model_folder(model: str, revision: str | None = None) -> Path:
    """A local folder with the model. One that is on disk already is used without asking the hub."""
    if Path(model).is_dir():
        return Path(model).resolve()
    if Path(model).exists() or Path(model).is_absolute() or model.startswith("."):
        raise InputError("not a folder with a space or a model", model)
    from huggingface_hub import snapshot_download

    def snapshot(local_only: bool) -> Path:
        return Path(
            snapshot_download(
                model,
                revision=revision,
                allow_patterns=_MODEL_FILES,
                ignore_patterns=_OTHER_RUNTIMES,
                local_files_only=local_only,
            )
        )

    try:
        if any((folder := snapshot(local_only=True)).glob("*.safetensors")):
            return folder
    except (OSError, ValueError):
        pass
    try:
        return snapshot(local_only=False)
    except Exception as error:  # the client raises its own errors, and those of its HTTP library
        raise InputError(
            f"no such folder, and Hugging Face did not give such a model ({first_line(error)})", model
        ) from None


def model_fingerprint(folder: Path) -> str:
    """A hash of the weights, the vocabulary and the settings."""
    digest = xxhash.xxh3_64()
    for path in sorted({path for pattern in _MODEL_FILES for path in folder.rglob(pattern)}):
        if not any(path.relative_to(folder).match(pattern) for pattern in [*_OTHER_RUNTIMES, ".*/*"]):
            with path.open("rb") as stream:
                while block := stream.read(1 << 22):
                    digest.update(block)
    return digest.hexdigest()


def quiet_transformers() -> None:
    from transformers.utils import logging

    logging.disable_progress_bar()
