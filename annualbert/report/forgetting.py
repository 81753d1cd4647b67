from collections.abc import Callable

from annualbert.report.section import Facts, Section

SECTIONS: list[Callable[[Facts], Section | None]] = []
