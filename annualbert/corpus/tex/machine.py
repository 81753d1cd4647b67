"""The state of one paper's reading, and the expansion of macros."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from annualbert.corpus.fulltext.eprint import Unusable
from annualbert.corpus.tex.stream import Stream

MAX_OPEN_GROUPS = 1000
MAX_EXPANSION_DEPTH = 100

PARAMETERS = {f"#{number}": number - 1 for number in range(1, 10)}


@dataclass(frozen=True, slots=True)
class Parameter:
    """Kinds: `m` mandatory, `o` optional, `s` star, `g` only if in braces, `u` up to a delimiter,
    `d` between two marks, `e` after a mark, `b` the environment's body.

    `tokens` is the default of an optional kind and the delimiter of a `u`.
    """

    kind: str
    tokens: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Macro:
    body: tuple[str, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()
    # A locked macro tells what a part of the paper is, which outlives an author's restyling of it.
    locked: bool = False


Primitive = Callable[["Machine"], object]
Meaning = Macro | Primitive
NOTHING = Macro()


class OpenFile(NamedTuple):
    name: str
    folder: str  # Where the files that it names are looked for first.


def opening(environment: str) -> str:
    """The name under which an environment's opening code is kept, which no source can spell."""
    return f"\\begin {environment.rstrip('*')}"


def closing(environment: str) -> str:
    return f"\\end {environment.rstrip('*')}"


class Machine(Stream):
    def __init__(self, files: dict[str, bytes], meanings: dict[str, Meaning]) -> None:
        super().__init__()
        self.files = files
        self.home = ""  # The main file's folder.
        self.built_in = meanings
        self.meanings = dict(meanings)
        self.packages: dict[str, dict[str, Meaning]] = {}  # What loading each one adds.
        self.options: dict[str, list[str]] = {}  # Of each package loaded.
        self.terms: dict[str, dict[str, list[str]]] = {}
        self.expandable: frozenset[Primitive] = frozenset()
        self.registers: dict[str, int] = {}
        self.labels: dict[str, str] = {}
        self.environments: list[str] = []
        self.section_level = 0  # How many environments were open at the last heading.
        self.groups: list[str] = []  # What each open group prints when it closes.
        self.open_files: list[OpenFile] = []
        self.styles_read: set[str] = set()
        self.structural: dict[str, bool] = {}  # A cache, of the macros that open or close things.
        self.at_end: list[str] = []  # Tokens to read after the document.
        self.printed: list[str] = []
        self.preamble_start = 0  # In `printed`, of the latest file that has a preamble.
        self.source_bytes = 0
        self.is_latex = False
        self.in_style = False
        self._depth = 0

    def define(self, name: str, meaning: Meaning) -> None:
        self.meanings[name] = meaning
        self.structural.clear()

    def is_locked(self, name: str) -> bool:
        meaning = self.meanings.get(name)
        return isinstance(meaning, Macro) and meaning.locked

    @property
    def environment(self) -> str:
        return self.environments[-1] if self.environments else ""

    def enter(self, environment: str) -> None:
        self.environments.append(environment)
        if len(self.environments) > MAX_OPEN_GROUPS:
            raise Unusable("nested too deeply")

    def leave(self, environment: str) -> None:
        if environment in self.environments:
            del self.environments[-1 - self.environments[::-1].index(environment)]

    def open_group(self) -> None:
        self.groups.append("")
        if len(self.groups) > MAX_OPEN_GROUPS:
            raise Unusable("nested too deeply")

    def close_group(self) -> None:
        if self.groups:
            self.printed.append(self.groups.pop())

    def call(self, macro: Macro) -> None:
        """Takes the macro's arguments and puts its body in their place."""
        for token in macro.prefix:
            self.take(token)
        if not macro.parameters and "##" not in macro.body:
            self.push(list(macro.body))
            return
        arguments = [self._argument(parameter) for parameter in macro.parameters]
        tokens: list[str] = []
        for index, token in enumerate(macro.body):
            if token[0] != "#":
                tokens.append(token)
            elif token == "##":
                tokens.append("#")
            elif (number := PARAMETERS.get(token, 9)) < len(arguments):
                self.spend(len(arguments[number]) * (1 + index // 100))
                tokens += arguments[number]
        self.push(_rejoin_parameters(tokens) if "##" in macro.body else tokens)

    def expand_next(self) -> bool:
        """Expands the next token once, if TeX would."""
        meaning = self.meanings.get(self.peek())
        if isinstance(meaning, Macro):
            self.stack.pop()
            self.call(meaning)
        elif meaning is not None and meaning in self.expandable:
            self._depth += 1
            if self._depth > MAX_EXPANSION_DEPTH:
                raise Unusable("nested too deeply")
            self.stack.pop()
            meaning(self)
            self._depth -= 1
        else:
            return False
        return True

    def expanded(self, tokens: list[str]) -> list[str]:
        """The tokens as `\\edef` would store them."""
        result = []
        with self.reading(tokens):
            while self.stack:
                if self.take("\\noexpand") or self.take("\\protect"):
                    result += self.stack[-1:]
                    del self.stack[-1:]
                elif self.is_locked(self.peek()) or not self.expand_next():
                    result.append(self.stack.pop())
        return result

    def name(self) -> str:
        """An argument that names something: a file, a label or an environment."""
        tokens = self.argument()
        return "".join(
            tokens if len(tokens) == 1 and tokens[0][0] != "\\" else self.expanded(tokens)
        ).strip()

    def names(self) -> list[str]:
        """An argument that lists names, with commas."""
        return [name.strip() for name in self.name().split(",") if name.strip()]

    def _argument(self, parameter: Parameter) -> list[str]:
        match parameter.kind:
            case "m":
                return self.argument()
            case "o":
                option = self.option()
                return list(parameter.tokens) if option is None else option
            case "g":
                return self.group() or list(parameter.tokens)
            case "s":
                return ["*"] if self.take("".join(parameter.marks) or "*") else []
            case "b":
                return self.body(self.environment) or []
            case "u":
                return self.until(parameter.tokens)
        if not (all(parameter.marks) and self.take(parameter.marks[0])):
            return list(parameter.tokens)
        return self.until(parameter.marks[1:]) if parameter.kind == "d" else self.argument()


def _rejoin_parameters(tokens: list[str]) -> list[str]:
    """An inner definition's `##1` has become `#` and `1...`: makes it `#1`."""
    joined: list[str] = []
    for token in tokens:
        if joined and joined[-1] == "#" and token[0] in "#123456789":
            joined[-1] += token[0]
            joined += [token[1:]] if token[1:] else []
        else:
            joined.append(token)
    return joined
