"""The page of errors quotes messages that a reader can really meet."""

import ast
import re
from pathlib import Path

import snakemake.exceptions

from tests.docs.manual import CHECKOUT

SOURCES = [
    *CHECKOUT.glob("annualbert/**/*.py"),
    Path(snakemake.exceptions.__file__),  # for its locked directory
]


def strings_of(file):
    """Without docstrings. The parser joins adjacent literals and cuts f-strings at fields."""
    nodes = list(ast.walk(ast.parse(file.read_bytes())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant))
    return [n.value for n in constants if isinstance(n.value, str) and n not in docstrings]


def test_every_quoted_piece_occurs_in_a_message():
    page = (CHECKOUT / "docs/reference/errors.md").read_text(encoding="utf-8")
    pieces = re.findall(r'"([^"\n]+)"', page)
    strings = "\n".join(string for file in SOURCES for string in strings_of(file))
    assert pieces and not [piece for piece in pieces if piece not in strings]
