"""Settings that arrive by name, as text from a command line or as values from a configuration."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from clesearch.support.errors import InputError

_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def parse_options(kind: Any, options: Mapping[str, Any], owner: str) -> dict[str, Any]:
    """Keyword arguments for the dataclass `kind`, whose fields are booleans, numbers or strings."""
    types: dict[str, Any] = {field.name: field.type for field in fields(kind)}
    parsed = {}
    for given, value in options.items():
        name = given.replace("-", "_")
        if name not in types:
            raise InputError(f"{owner} has no option {given!r}; it has {', '.join(types) or 'none'}")
        try:
            parsed[name] = (
                {"true": True, "false": False}[str(value).lower()] if types[name] is bool else types[name](str(value))
            )
        except (KeyError, ValueError):
            raise InputError(f"{owner}: {given} must be {_EXPECTED[types[name]]}, not {value!r}") from None
    return parsed
