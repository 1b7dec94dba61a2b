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
