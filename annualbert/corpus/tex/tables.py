"""The commands that are known before a paper defines any, read from the tables in `commands/`.

A row is `parameters | body | names`, with the parameters as letters (see `Parameter`), or `u` and
the command that ends the argument. A leading `!` locks the names. `{name}` is the opening of an
environment and `{/name}` its end, `%` in a body is the name, and an indented line adds names.
"""

import re
from functools import cache
from importlib import resources

from annualbert.corpus.tex import conditionals, definitions, inputs, quantities, skipping, structure
from annualbert.corpus.tex.machine import Macro, Meaning, Parameter
from annualbert.corpus.tex.symbols import LETTERS, SYMBOLS
from annualbert.corpus.tex.tokens import tokenize

EXPANDABLE = conditionals.EXPANDABLE | quantities.EXPANDABLE

_PARAMETER = re.compile(r"u(\\[A-Za-z]+|\S)|([mosg])")


@cache
def meanings(dialects: tuple[str, ...]) -> dict[str, Meaning]:
    """Shared between papers: copy it."""
    known: dict[str, Meaning] = {
        f"\\{name}": structure.printer(text) for name, text in (SYMBOLS | LETTERS).items()
    }
    for module in (conditionals, definitions, inputs, quantities, skipping, structure):
        known |= module.PRIMITIVES
    known |= EXPANDABLE
    for dialect in ("latex", *dialects):
        known |= _table(dialect)
    return known


@cache
def _table(dialect: str) -> dict[str, Meaning]:
    path = resources.files(__package__) / "commands" / f"{dialect}.txt"
    table: dict[str, Meaning] = {}
    for row in re.sub(r"\n +(?=[^ |])", " ", path.read_text("utf-8")).splitlines():
        if not row or row.startswith("#"):
            continue
        signature, body, names = (cell.strip() for cell in row.split("|"))
        parameters = tuple(
            Parameter(kind or "u", (delimiter,) if delimiter else ())
            for delimiter, kind in _PARAMETER.findall(signature)
        )
        for name in names.split():
            tokens = tuple(tokenize(body.replace("%", name)))
            macro = Macro(tokens, parameters, locked=signature.startswith("!"))
            table[_command(name)] = quantities.variable if signature == "=" else macro
    return table


def _command(name: str) -> str:
    if name.startswith("{/"):
        return definitions.closing(name[2:-1])
    if name.startswith("{") and name.endswith("}"):
        return definitions.opening(name[1:-1])
    return "\\ " if name == "SPACE" else f"\\{name}"
