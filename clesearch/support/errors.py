"""Errors that are reported in one line, without a traceback."""

from os import PathLike

AnyPath = str | PathLike[str]


class InputError(ValueError):
    """Bad input or usage. The message is one line: file, line and cause, as far as they are known."""

    def __init__(self, cause: str, path: AnyPath | None = None, line: int | None = None) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}:{line}: "
        super().__init__(place + cause)


def first_line(error: BaseException) -> str:
    """A library's complaint, short enough for a one-line message."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


class AlignmentError(RuntimeError):
    """The input was sound, but the space that came of it does not bring translations together."""
