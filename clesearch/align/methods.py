"""The alignment methods by name, and their options."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from clesearch.align.auto import Auto
from clesearch.align.cca import Cca
from clesearch.align.cl_cd import ClCd
from clesearch.align.icp import Icp
from clesearch.align.method import Method
from clesearch.align.muse import Muse
from clesearch.align.proc import Aligned, ClWt, Proc
from clesearch.align.proc_b import ProcB
from clesearch.align.rcsls import Rcsls
from clesearch.align.vecmap import VecMap
from clesearch.support.errors import InputError
from clesearch.support.options import parse_options

METHODS: dict[str, type[Method]] = {
    "auto": Auto,
    "proc": Proc,
    "proc-b": ProcB,
    "cca": Cca,
    "rcsls": Rcsls,
    "vecmap": VecMap,
    "muse": Muse,
    "icp": Icp,
    "cl-wt": ClWt,
    "cl-unsup": Muse,
    "cl-cd": ClCd,
    "aligned": Aligned,
}


def make_method(name: str, preset: str = "default", options: Mapping[str, Any] | None = None) -> Method:
    """`seed` and `device` may be given to any method; one that has no use for them ignores them."""
    if name not in METHODS:
        raise InputError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    if preset not in ("default", "authors"):
        raise InputError(f"unknown preset {preset!r}; choose from default, authors")
    method = METHODS[name]
    unused = {"seed", "device"} - {field.name for field in fields(method)}
    given = {key: value for key, value in (options or {}).items() if key not in unused}
    return method(**(method.authors if preset == "authors" else {}) | parse_options(method, given, name))


def method_name(method: Method) -> str:
    return next((name for name, kind in METHODS.items() if kind is type(method)), type(method).__name__)
