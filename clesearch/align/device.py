"""Where the methods that are written in torch run."""

from typing import TYPE_CHECKING

from clesearch.support.errors import InputError, first_line

if TYPE_CHECKING:
    import torch


def find_device(name: str) -> "torch.device":
    """`auto` is a CUDA GPU where there is one, and otherwise the CPU."""
    import torch

    try:
        device = torch.device(name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu")
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:  # a CPU build asserts that it has no CUDA
        raise InputError(f"cannot use the device {name!r}; try cpu or cuda ({first_line(error)[:80]})") from None
    return device
