"""Whether torch is installed. `scripts/setup` leaves it out where pip has only the CUDA build."""

from importlib.util import find_spec

from clesearch.support.errors import InputError


class MissingTorch(InputError):
    def __init__(self, feature: str) -> None:
        super().__init__(
            f"{feature} needs torch, which is not installed; "
            "install PyTorch's CPU build with pip, or run scripts/setup --cuda for the CUDA build (several GB)"
        )


def has_torch() -> bool:
    return find_spec("torch") is not None


def require_torch(feature: str) -> None:
    if not has_torch():
        raise MissingTorch(feature)
