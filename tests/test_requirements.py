"""scripts/setup installs the locks without resolving them, so they must agree with pyproject.toml and the code."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NEEDED = [Requirement(line) for line in PROJECT["dependencies"]]
OPTIONAL = [Requirement(line) for extra in PROJECT["optional-dependencies"].values() for line in extra]


def locked(name):
    lines = (ROOT / name).read_text(encoding="utf-8").splitlines()
    pins = [line.split("==") for line in lines if not line.startswith("#")]
    return {canonicalize_name(package): version for package, version in pins}


def imported_packages():
    modules = set()
    for path in (ROOT / "clesearch").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"clesearch"}


def test_the_locks_meet_the_declared_ranges():
    running = locked("requirements.lock")
    for requirements, versions in [(NEEDED, running), (OPTIONAL, running | locked("requirements-dev.lock"))]:
        for requirement in requirements:
            assert versions[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def test_the_locks_name_no_cuda():
    names = locked("requirements.lock") | locked("requirements-dev.lock")
    assert not [name for name in names if name.startswith(("nvidia-", "cuda-", "triton"))]


def test_every_import_is_declared():
    declared = {canonicalize_name(requirement.name) for requirement in NEEDED + OPTIONAL}
    providers = packages_distributions()
    for package in imported_packages():
        assert declared & set(map(canonicalize_name, providers[package])), package
