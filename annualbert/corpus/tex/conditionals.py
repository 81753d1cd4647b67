"""Conditionals, and the other commands that steer expansion."""

import re
from collections.abc import Callable

from annualbert.corpus.tex.machine import Machine, Macro, Primitive
from annualbert.corpus.tex.quantities import length, number

_RELATION = re.compile(r" *[<=>]")
_EQUAL = re.compile(r"\\equal\{(.*)\}\{(.*)\}")
_BOOLEAN = re.compile(r"\\boolean\{(.*)\}")


def is_unknown_conditional(machine: Machine, token: str, following: str) -> bool:
    """A switch of some class or package. Those that take braces are macros, and have no `\\fi`."""
    return token.startswith("\\if") and token not in machine.meanings and following != "{"


def _skip_branch(machine: Machine, ends: tuple[str, ...]) -> str:
    """Skips past the first of these that is not nested. With no end in sight, skips nothing."""
    stack, meanings, depth = machine.stack, machine.meanings, 0
    for index in range(len(stack) - 1, -1, -1):
        token = stack[index]
        if token in ends and not depth:
            del stack[index:]
            return token
        if token == "\\fi":
            depth -= 1
        elif token[0] == "\\" and stack[index + 1 : index + 2] != ["\\newif"]:
            meaning = meanings.get(token)
            depth += (callable(meaning) and meaning in _TESTS) or is_unknown_conditional(
                machine, token, stack[index - 1]
            )
    machine.spend(16 * len(stack))
    return ""


def _conditional(test: Callable[[Machine], object]) -> Primitive:
    def branch(machine: Machine) -> None:
        if not test(machine):
            _skip_branch(machine, ("\\else", "\\fi"))

    return branch


if_true = _conditional(lambda machine: True)
if_false = _conditional(lambda machine: False)


def _same_meaning(machine: Machine) -> bool:
    first, second = (
        machine.meanings.get(token, machine.meanings["\\relax"]) if token[:1] == "\\" else token
        for token in (machine.single(), machine.single())
    )
    return first == second


def _same_character(machine: Machine) -> bool:
    tokens = []
    for _ in range(2):
        while machine.expand_next():
            pass
        token = machine.single()
        tokens.append(token[:1])
    return tokens[0] == tokens[1]


def _compare(machine: Machine) -> bool:
    left, relation, right = length(machine), machine.match(_RELATION).strip(), length(machine)
    return {"<": left < right, ">": left > right}.get(relation, left == right)


def _if_case(machine: Machine) -> None:
    for _ in range(number(machine)):
        if _skip_branch(machine, ("\\or", "\\else", "\\fi")) != "\\or":
            break


def _control_name(machine: Machine) -> str:
    parts = ["\\"]
    while machine.stack and not machine.take("\\endcsname") and machine.peek() != "\\par":
        if not machine.expand_next():
            parts.append(machine.stack.pop())
    return "".join(parts)


def _expand_after(machine: Machine) -> None:
    token = machine.single()
    machine.expand_next()
    machine.push([token] if token else [])


def _string(machine: Machine) -> None:
    name = machine.single().strip("\\{}$#&~[]")
    machine.push([name] if name else [])


def _choose(machine: Machine, is_first: object) -> None:
    first, second = machine.argument(), machine.argument()
    machine.push(first if is_first else second)


def _if_next(machine: Machine) -> None:
    wanted, first, second = "".join(machine.argument()), machine.argument(), machine.argument()
    if wanted == "*" and first[:1] == ["\\@@star"]:
        machine.push(first[1:] if machine.take("*") else second)
    else:
        wanted = "{" if wanted == "\\bgroup" else wanted
        machine.push(first if machine.skip_spaces().startswith(wanted) else second)


def _if_then_else(machine: Machine) -> None:
    test = machine.name()
    if equal := _EQUAL.fullmatch(test[:500]):
        _choose(machine, equal[1] == equal[2])
    elif boolean := _BOOLEAN.fullmatch(test):
        _choose(machine, machine.meanings.get(f"\\if{boolean[1]}") is if_true)
    else:
        _choose(machine, test == "\\isempty{}")


def _set_switch(machine: Machine) -> None:
    name, value = machine.name(), machine.name()
    machine.define(f"\\if{name}", if_true if value.lower() == "true" else if_false)


def _new_if(machine: Machine) -> None:
    name = machine.single()[3:]
    if name:
        machine.define(f"\\if{name}", if_false)
        for value in ("true", "false"):
            setter = ("\\setboolean", "{", name, "}", "{", value, "}")
            machine.define(f"\\{name}{value}", Macro(setter))


_CONDITIONALS: dict[str, Primitive] = {
    **dict.fromkeys(("\\iftrue", "\\ifhmode", "\\ifpdf"), if_true),
    **dict.fromkeys(("\\iffalse", "\\ifmmode", "\\ifvmode", "\\ifinner"), if_false),
    **dict.fromkeys(("\\if", "\\ifcat"), _conditional(_same_character)),
    **dict.fromkeys(("\\ifnum", "\\ifdim"), _conditional(_compare)),
    **dict.fromkeys(("\\ifeof", "\\ifvoid"), _conditional(lambda m: number(m) is not None)),
    "\\ifx": _conditional(_same_meaning),
    "\\ifodd": _conditional(lambda machine: number(machine) % 2),
    "\\ifdefined": _conditional(lambda machine: machine.single() in machine.meanings),
    "\\ifcsname": _conditional(lambda machine: _control_name(machine) in machine.meanings),
    "\\ifcase": _if_case,
}
_TESTS = frozenset(_CONDITIONALS.values())

EXPANDABLE: dict[str, Primitive] = _CONDITIONALS | {
    "\\else": lambda machine: _skip_branch(machine, ("\\fi",)),
    "\\or": lambda machine: _skip_branch(machine, ("\\fi",)),
    "\\csname": lambda machine: machine.push([_control_name(machine)]),
    "\\expandafter": _expand_after,
    "\\string": _string,
}
PRIMITIVES: dict[str, Primitive] = {
    "\\newif": _new_if,
    "\\setboolean": _set_switch,
    "\\ifthenelse": _if_then_else,
    "\\@ifnextchar": _if_next,
    "\\@ifundefined": lambda m: _choose(m, f"\\{m.name()}" not in m.meanings),
    "\\relax": lambda machine: None,
}
