"""The authors' own macros and environments. Every definition is global."""

import re
from dataclasses import replace
from functools import partial

from annualbert.corpus.tex.machine import (
    NOTHING,
    PARAMETERS,
    Machine,
    Macro,
    Meaning,
    Parameter,
    Primitive,
)
from annualbert.corpus.tex.tokens import PAR

_EQUALS = re.compile(r" *= ?")
_XPARSE = re.compile(r"([ms])|o|O\{([^{}]*)\}")


def opening(environment: str) -> str:
    """The name under which an environment's opening code is kept, which no source can spell."""
    return f"\\begin {environment.rstrip('*')}"


def closing(environment: str) -> str:
    return f"\\end {environment.rstrip('*')}"


def _store(machine: Machine, name: str, meaning: Meaning, *, is_new: bool = False) -> None:
    """`is_new` says that the name was free for the author, whatever it means in other papers."""
    old = machine.meanings.get(name)
    if not name.startswith("\\") or name in _RESERVED:
        return
    if machine.in_style:
        # A style's machinery needs a real TeX; its plain abbreviations do not.
        body = meaning.body if isinstance(meaning, Macro) else ()
        if old is not None or any("@" in token and token[0] == "\\" for token in body):
            return
    if isinstance(old, Macro) and old.locked:
        if not isinstance(meaning, Macro) or (machine.is_latex and not is_new):
            return
        if meaning.parameters and not name.startswith(("\\begin ", "\\end ")):
            last = f"#{len(meaning.parameters)}"
            body = tuple(last if token in PARAMETERS else token for token in old.body)
            # The author's parameters with our body: the text is taken to be the last argument.
            meaning = replace(meaning, body=old.body if "\\@@name" in body else body, locked=True)
        elif not is_new or " " in name:
            return
    machine.define(name, meaning)


def _def(machine: Machine, *, expand: bool = False) -> None:
    name = machine.single()
    delimiters: list[list[str]] = [[]]
    while machine.peek() not in ("{", "}", ""):
        token = machine.stack.pop()
        if token in PARAMETERS:
            delimiters.append([])
        else:
            delimiters[-1].append("{" if token == "#" else token)
    body = machine.group()
    parameters = tuple(Parameter("u" if d else "m", tuple(d)) for d in delimiters[1:])
    if expand and not machine.in_style:
        body = machine.expanded(body)
    _store(machine, name, Macro(tuple(body), parameters, tuple(delimiters[0])))


def _let(machine: Machine) -> None:
    name = machine.single()
    machine.match(_EQUALS)
    target = machine.single()
    if machine.is_locked(name) or not target:
        return
    if target[0] != "\\" or target in _RESERVED or machine.is_locked(target):
        _store(machine, name, Macro(({"{": "\\bgroup", "}": "\\egroup"}.get(target, target),)))
    else:
        _store(machine, name, machine.meanings.get(target, NOTHING))


def _signature(machine: Machine) -> tuple[Parameter, ...]:
    count = "".join(machine.option() or []).strip()
    default = machine.option()
    parameters = [Parameter("m")] * (int(count) if count in tuple("123456789") else 0)
    if default is not None and parameters:
        parameters[0] = Parameter("o", tuple(default))
    return tuple(parameters)


def _defined_name(machine: Machine) -> str:
    machine.take("*")
    return "".join(machine.argument()).strip()


def _new_command(machine: Machine, *, is_new: bool = False, if_free: bool = False) -> None:
    name, parameters = _defined_name(machine), _signature(machine)
    macro = Macro(tuple(machine.argument()), parameters)
    if not (if_free and name in machine.meanings):
        _store(machine, name, macro, is_new=is_new)


def _document_command(machine: Machine) -> None:
    name = _defined_name(machine)
    parameters = tuple(
        Parameter(kind or "o", (default,) if default and "\\" not in default else ())
        for kind, default in _XPARSE.findall("".join(machine.argument()))
    )
    _store(machine, name, Macro(tuple(machine.argument()), parameters))


def _new_environment(machine: Machine) -> None:
    name, parameters = _defined_name(machine), _signature(machine)
    begin, end = Macro(tuple(machine.argument()), parameters), Macro(tuple(machine.argument()))
    if not machine.is_locked(opening(name)):
        _store(machine, opening(name), begin)
        if machine.meanings.get(opening(name)) is begin:
            machine.define(closing(name), end)


def _new_theorem(machine: Machine) -> None:
    name = _defined_name(machine)
    machine.option()
    title = "".join(machine.argument()).lower()
    machine.option()
    model = "acknowledgments" if "acknowledg" in title else "theorem"
    if not machine.is_locked(opening(name)):
        machine.define(opening(name), replace(_macro(machine, opening(model)), locked=False))
        machine.define(closing(name), _macro(machine, closing(model)))


def _macro(machine: Machine, name: str) -> Macro:
    meaning = machine.meanings.get(name)
    return meaning if isinstance(meaning, Macro) else Macro((PAR,))


PRIMITIVES: dict[str, Primitive] = {
    **dict.fromkeys(("\\def", "\\gdef"), _def),
    **dict.fromkeys(("\\edef", "\\xdef"), partial(_def, expand=True)),
    **dict.fromkeys(("\\renewcommand", "\\DeclareRobustCommand", "\\newrobustcmd"), _new_command),
    **dict.fromkeys(("\\NewDocumentCommand", "\\DeclareDocumentCommand"), _document_command),
    **dict.fromkeys(("\\newenvironment", "\\renewenvironment"), _new_environment),
    "\\newcommand": partial(_new_command, is_new=True),
    "\\providecommand": partial(_new_command, if_free=True),
    "\\newtheorem": _new_theorem,
    "\\let": _let,
}
_RESERVED = frozenset(
    {PAR, "\\begin", "\\end", "\\label", "\\input", "\\relax"}
    | {"\\else", "\\fi", "\\bf", "\\xspace", "\\ensuremath", "\\csname", *PRIMITIVES}
)
