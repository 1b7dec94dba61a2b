"""Objects that hold an index open."""

from abc import ABC, abstractmethod
from typing import Self


class Closable(ABC):
    """Closed on leaving a `with` block."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def forget(owner: object, *attributes: str) -> None:
    """A mapped file has no `close`. It goes with the last reference to it, so a closed owner must keep none."""
    for name in attributes:
        vars(owner).pop(name, None)
