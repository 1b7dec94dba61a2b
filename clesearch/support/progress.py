"""Progress bars, on standard error."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


class _Bar(tqdm):  # type: ignore[type-arg]
    # No monitor: tqdm wakes that daemon thread at exit without joining it, so it runs while Python is torn down.
    monitor_interval = 0


def progress(
    label: str, unit: str, items: Iterable[Any] | None = None, total: float | None = None, hidden: bool = False
) -> "tqdm[Any]":
    """A bar that appears once the work has taken two seconds."""
    return _Bar(items, label, total, unit=f" {unit}", delay=2, mininterval=1, miniters=1, position=0, disable=hidden)
