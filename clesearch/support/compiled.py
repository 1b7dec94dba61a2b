"""Numba, with one set of options. Importing this module takes a third of a second, so do it on first need."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compiled on first use and kept on disk. It releases the GIL, and may add up in any order."""
    options = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # nowhere to keep it, as in a read-only container
        return cast(F, numba.njit(**options)(function))
