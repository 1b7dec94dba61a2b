"""What all commands share: messages on standard error, and exit codes."""

import argparse
import atexit
import errno
import gc
import io
import logging
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from clesearch.support.errors import AlignmentError, InputError
from clesearch.support.interrupts import finishing_once_published

# OpenBLAS's idle threads spin for a while by default, on the cores that our own threads need next.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
# Imports and vocabularies make millions of objects and few cycles, and the last collection only delays the exit.
gc.set_threshold(100_000)
atexit.register(gc.freeze)


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


class Once(argparse.Action):
    """For a flag that names an input: argparse would silently keep only the last of several."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        value: object,
        option_string: str | None = None,
    ) -> None:
        if getattr(namespace, self.dest) not in (None, value):
            parser.error(f"{self.option_strings[0]} can be given only once")
        setattr(namespace, self.dest, value)


def name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def add_encoding(parser: argparse.ArgumentParser, of: str) -> None:
    parser.add_argument("--encoding", help=f"text encoding of {of} (default: utf-8, unless the format says otherwise)")


def _is_own_process() -> bool:
    """As opposed to a program that calls us."""
    module = getattr(sys.modules["__main__"].__spec__, "name", "")
    return module.startswith("clesearch.") or Path(sys.argv[0]).name == "clesearch"


def _leave_ascii_locale() -> None:
    """Start again in UTF-8 mode: in the C locale, accents in queries, paths and configurations would be lost."""
    if sys.getfilesystemencoding() == "ascii" and _is_own_process():
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _refuse_empty_values(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> None:
    """An unset shell variable would otherwise name the current folder, or pass for a flag that was left out."""
    for name, value in vars(arguments).items():
        if name != "query" and "" in (value if isinstance(value, list) else [value]):
            parser.exit(2, f"error: the value of {name.strip('_').replace('_', '-')} is empty\n")


def run_command(
    parser: argparse.ArgumentParser, action: Callable[[argparse.Namespace], None], argv: Sequence[str] | None
) -> None:
    """Exit with 2 on bad input or usage and with 1 on any other failure."""
    _leave_ascii_locale()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = parser.parse_args(argv)
    _refuse_empty_values(parser, arguments)
    log = logging.getLogger("clesearch")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
    outputs = [value for name, value in vars(arguments).items() if name in ("output", "index") and type(value) is str]
    try:
        with finishing_once_published(outputs, restore=not _is_own_process()):
            action(arguments)
            sys.stdout.flush()
    except InputError as error:
        parser.exit(2, f"error: {error}\n")
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        parser.exit(1)
    except (OSError, AlignmentError) as error:
        is_bad_name = isinstance(error, OSError) and error.errno == errno.ENAMETOOLONG
        parser.exit(2 if is_bad_name else 1, f"error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(1, "interrupted\n")
