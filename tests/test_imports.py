"""What `lint-imports` cannot see: modules named in strings, and the names that modules once had."""

import ast
import re
from configparser import ConfigParser
from importlib import import_module
from pathlib import Path

import pytest

from annualbert.moved import MOVED

CHECKOUT = Path(__file__).parents[1]
PACKAGE = CHECKOUT / "annualbert"
SOURCES = sorted(PACKAGE.rglob("*.py"))


def heights():
    contracts = ConfigParser()
    contracts.read(CHECKOUT / ".importlinter")
    lines = contracts["importlinter:contract:flow"]["layers"].strip().splitlines()
    return {name: -depth for depth, line in enumerate(lines) for name in line.split(" | ")}


def modules_named_in(file):
    """Those under `__package__` or `__name__` are of the file's own layer."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from re.findall(r"^annualbert\.([a-z_.]+)(?::\w+)?$", node.value)


def test_a_module_named_in_a_string_exists_and_is_no_later_in_the_flow():
    height = heights()
    named = [(file, module) for file in SOURCES for module in modules_named_in(file)]
    assert len(named) > 5
    for file, module in named:
        path = PACKAGE.joinpath(*module.split("."))
        assert path.is_dir() or path.with_suffix(".py").is_file(), f"{file} names {module}"
        own, other = file.relative_to(PACKAGE).parts[0].removesuffix(".py"), module.split(".")[0]
        assert own == other or height[own] > height[other], f"{file} names {module}"


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_a_released_name_still_gives_the_module_and_only_users_need_it(old, new):
    assert import_module(f"annualbert.{old}") is import_module(f"annualbert.{new}")
    package, name = old.split(".")
    use = re.compile(rf"annualbert\.{package}(\.| import (\w+, )*){name}\b")
    files = [*SOURCES, *CHECKOUT.glob("workflow/rules/*.smk")]
    assert not [file for file in files if use.search(file.read_text(encoding="utf-8"))]
