"""One line of a check's table."""

from typing import NamedTuple


class Result(NamedTuple):
    measure: str
    ours: str
    simple: str = ""
    target: str = ""
    reached: bool | None = None

    def cells(self) -> list[str]:
        verdict = "" if self.reached is None else "reached" if self.reached else "MISSED"
        return [self.measure, self.ours, self.simple, self.target, verdict]
