"""Progress bars, on standard error."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(
    label: str, unit: str, items: Iterable[Any] | None = None, total: float | None = None, hidden: bool = False
) -> "tqdm[Any]":
    """A bar that appears once the work has taken two seconds."""
    return tqdm(items, label, total, unit=f" {unit}", delay=2, mininterval=1, position=0, disable=hidden)
