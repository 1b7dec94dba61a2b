"""Word boundaries in scripts without spaces, from ICU's dictionaries."""

import threading
from itertools import pairwise

_local = threading.local()  # an iterator holds the text that it is working on


def icu_segments(text: str) -> list[str]:
    """The words and what stands between them: together they are the text."""
    import icu

    if not hasattr(_local, "breaks"):
        _local.breaks = icu.BreakIterator.createWordInstance(icu.Locale.getRoot())
    units = icu.UnicodeString(text)  # ICU counts in UTF-16
    _local.breaks.setText(units)
    return [str(units[start:stop]) for start, stop in pairwise([0, *_local.breaks])]
