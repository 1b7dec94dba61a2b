"""A step of an experiment is one of the commands, so what a table prints for a cell is what was run."""

import argparse
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from clesearch.experiment.inputs import Source, digest_of, shown
from clesearch.support.errors import InputError

_WITHOUT_EFFECT = ("threads", "batch-size")


@dataclass(frozen=True)
class Step:
    command: str
    argv: tuple[str, ...]
    key: str
    """Changes with anything that could change the output."""
    output: Path
    needs: tuple["Step", ...] = ()

    def product(self, name: str = "") -> Source:
        return Source(shown(self.output / name), f"{self.key}/{name}")

    def commands(self) -> list[str]:
        """With those that it builds on first."""
        earlier = [line for step in self.needs for line in step.commands()]
        return list(dict.fromkeys([*earlier, shell_line(self.command, self.argv)]))

    def run(self) -> None:
        arguments = parse(self.command, self.argv)
        if "overwrite" in arguments:  # only a damaged folder, not one that another experiment finishes meanwhile
            arguments.overwrite = self.output.exists()
        module_of(self.command).run(arguments)


def module_of(command: str) -> ModuleType:
    return import_module(f"clesearch.{command}.__main__")


def shell_line(command: str, argv: Iterable[str]) -> str:
    return shlex.join(["python", "-m", f"clesearch.{command}", *argv])


def parse(command: str, argv: Iterable[str]) -> argparse.Namespace:
    def refuse(message: str) -> NoReturn:
        raise InputError(message)

    parser = module_of(command).make_parser()
    parser.allow_abbrev, parser.error = False, refuse
    arguments: argparse.Namespace = parser.parse_args(list(argv))
    return arguments


def as_argv(flags: Mapping[str, Any]) -> tuple[str, ...]:
    """True is a bare flag, a list repeats its flag, and None and False are left out."""
    argv: list[str] = []
    for name, values in flags.items():
        for value in values if isinstance(values, list) else [values]:
            text = value.text if isinstance(value, Source) else str(value)
            if value is True:
                argv.append(f"--{name}")
            elif value is not None and value is not False:
                argv += [f"--{name}={text}"] if text.startswith("-") else [f"--{name}", text]
    return tuple(argv)


def key_of(command: str, flags: Mapping[str, Any]) -> str:
    def content(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(content, value))
        return value.digest if isinstance(value, Source) else str(value)

    settings = {name: content(value) for name, value in flags.items() if name not in _WITHOUT_EFFECT}
    return digest_of([version("clesearch"), command, settings])
