"""Other files of the e-print. Names are looked up among its members, never on a disk."""

import posixpath
import re

from annualbert.corpus.fulltext.eprint import Unusable, decode
from annualbert.corpus.tex import conditionals, definitions
from annualbert.corpus.tex.machine import Machine, Primitive
from annualbert.corpus.tex.tokens import tokenize

MAX_SOURCE_BYTES = 10_000_000
MAX_INPUT_DEPTH = 15

END_OF_FILE = "\\end-of-file"
_DEFINING = definitions.PRIMITIVES | {"\\newif": conditionals.PRIMITIVES["\\newif"]}
_LOADERS = ("\\RequirePackage", "\\usepackage")
_BARE_NAME = re.compile(r"[^ ]+ ?")
# Packages that authors enclose. What matters of them is in the tables of commands.
_PACKAGE = re.compile(
    r"(?:harvmac|lanlmac|phyzzx|amstex|amsppt|amssym|epsf|psfig|epsfig|psbox|boxedeps|(?:pre|post)?pictex"
    r"|xy|xypic|diagrams?|tables|natbib|hyperref|pstricks|axodraw|feynman|tcilatex)(?:\.\w+)?",
    re.I,
)
_INTERNAL = re.compile(rb"\\[A-Za-z]*@[A-Za-z]")
_STRUCTURE = re.compile(rb"^\s*\\(?:begin\{(?:document|abstract)\}|section\*?\{)", re.M)
_PICTURE = (".pstex_t", ".pdf_tex", ".pdf_t", ".pdftex_t", ".eps_tex", ".tikz", ".pgf", ".bbl")


def open_file(machine: Machine, name: str) -> None:
    if len(machine.open_files) >= MAX_INPUT_DEPTH:
        raise Unusable("nested too deeply")
    machine.open_files.append(name)
    machine.stack.append(END_OF_FILE)
    machine.stack += _tokens(machine, name)[::-1]


def _tokens(machine: Machine, name: str) -> list[str]:
    machine.source_bytes += len(machine.files[name]) + 1000
    if machine.source_bytes > MAX_SOURCE_BYTES:
        raise Unusable("too large")
    return tokenize(decode(machine.files[name]) + "\n")


def _find(machine: Machine, name: str, suffix: str) -> str | None:
    """Looks from the root and from the open files, then forgives the case of the letters."""
    folders = ["", *map(posixpath.dirname, machine.open_files)]
    paths = [
        posixpath.normpath(posixpath.join(folder, name.strip('" ') + ending))
        for folder in folders
        for ending in (suffix, "")
    ]
    if found := next((path for path in paths if path in machine.files), None):
        return found
    machine.spend(1000 + 10 * len(machine.files))
    folded = {path.lower() for path in paths}
    return min((file for file in machine.files if file.lower() in folded), default=None)


def may_hold_prose(name: str) -> bool:
    """False of pictures, bibliographies and well-known packages."""
    return not (name.endswith(_PICTURE) or _PACKAGE.fullmatch(posixpath.basename(name)))


def _input(machine: Machine) -> None:
    while machine.expand_next():
        pass
    name = machine.name() if machine.skip_spaces() == "{" else machine.match(_BARE_NAME).strip()
    file = _find(machine, name, ".tex")
    if not file or not may_hold_prose(file):
        return
    data = machine.files[file]
    machine.spend(len(data))
    if file.endswith(".sty") or (
        len(_INTERNAL.findall(data)) > 100 and not _STRUCTURE.search(data)
    ):
        _read_styles(machine, [file])
    else:
        open_file(machine, file)


def _use_package(machine: Machine, suffix: str = ".sty") -> None:
    _read_styles(machine, _packages(machine, suffix))


def _packages(machine: Machine, suffix: str) -> list[str]:
    options = "".join(machine.option() or [])  # LaTeX 2.09 names its styles here.
    names = f"{options},{machine.name()}".split(",")
    machine.option()
    files = (_find(machine, name, suffix) or "" for name in names if name.strip())
    return [f for f in files if f.lower().endswith(suffix) and not _PACKAGE.fullmatch(f)]


def _read_styles(machine: Machine, names: list[str]) -> None:
    """Takes the definitions at the top level of these files and of those that they require."""
    outer, machine.in_style = machine.stack, True
    while names:
        name = names.pop(0)
        machine.stack = [] if name in machine.styles_read else _tokens(machine, name)[::-1]
        machine.styles_read.add(name)
        while machine.stack:
            if machine.peek() == "{":
                names += _packages_within(machine, machine.argument())
            elif (token := machine.stack.pop()) in _LOADERS:
                names += _packages(machine, ".sty")
            elif token in _DEFINING and machine.peek() not in ("\\csname", "\\expandafter"):
                _DEFINING[token](machine)
    machine.stack, machine.in_style = outer, False


def _packages_within(machine: Machine, group: list[str]) -> list[str]:
    """Classes load packages in the branches of their options, which are otherwise not read."""
    outer, names = machine.stack, []
    for start, token in enumerate(group, 1):
        if token in _LOADERS:
            machine.stack = group[start : start + 20][::-1]
            names += _packages(machine, ".sty")
    machine.stack = outer
    return names


def end_input(machine: Machine) -> None:
    while machine.stack and machine.peek() != END_OF_FILE:
        machine.stack.pop()


def _close_file(machine: Machine) -> None:
    del machine.open_files[-1:]


PRIMITIVES: dict[str, Primitive] = {
    "\\input": _input,
    "\\usepackage": _use_package,
    "\\documentclass": lambda machine: _use_package(machine, ".cls"),
    "\\endinput": end_input,
    END_OF_FILE: _close_file,
}
