"""What is indexed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    title: str = ""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """JSON values by name. They are stored, returned and filtered by, but not searched."""
    language: str | None = None
    """An ISO 639 code. Without one it is detected. A language that is given for the whole index overrides it."""
    pages: Sequence[int] = ()
    """Where in `text` each page starts, if the document has pages."""

    @property
    def contents(self) -> str:
        """What is searched: the text, below the title unless it starts with that line already."""
        if not self.title or self.text.partition("\n")[0] == self.title:
            return self.text
        return f"{self.title}\n{self.text}" if self.text else self.title
