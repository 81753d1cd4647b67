"""Number the figures and tables, and give each its files."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from textwrap import fill

from annualbert.report.drawing import svg_and_pdf
from annualbert.report.latex import as_latex
from annualbert.report.section import Figure, Section, Table
from annualbert.storage import layout
from annualbert.storage.tables import as_csv


@dataclass(frozen=True)
class Exhibit:
    item: Figure | Table
    label: str  # such as "Figure 3"
    part: str
    remark: str  # what follows the caption wherever it is shown
    files: dict[str, bytes]  # by suffix

    @property
    def name(self) -> str:
        return self.item.caption.name

    def path(self, suffix: str, folder: Path = layout.REPORT_FILES) -> Path:
        return folder / self.part / f"{self.name}.{suffix}"

    def save(self, folder: Path) -> None:
        (folder / self.part).mkdir(parents=True, exist_ok=True)
        for suffix, content in self.files.items():
            self.path(suffix, folder).write_bytes(content)


def exhibits_of(parts: dict[str, list[Section]], generated: bool) -> dict[str, Exhibit]:
    """By name, in the order of the page."""
    numbers = {Figure: count(1), Table: count(1)}
    return {
        item.caption.name: _exhibit(item, next(numbers[type(item)]), part, generated)
        for part, sections in parts.items()
        for section in sections
        for item in _items(section)
    }


def _items(section: Section) -> list[Figure | Table]:
    return [*section.figures, *section.tables]


def _exhibit(item: Figure | Table, number: int, part: str, generated: bool) -> Exhibit:
    caption, quoted = item.caption, isinstance(item, Table) and item.quoted
    remarks = ["Generated data."] * (generated and not quoted)
    if caption.after:
        remarks.insert(0, f"{'From' if quoted else 'After'} {caption.after.citation}")
    remark = " ".join(remarks)
    text = " ".join(filter(None, [caption.title, caption.reading, remark]))
    files = {"txt": (fill(text, 80) + "\n").encode(), "csv": _csv(item).encode()}
    if isinstance(item, Figure):
        files["svg"], files["pdf"] = svg_and_pdf(item, generated)
    else:
        files["tex"] = as_latex(item, text).encode()
    return Exhibit(item, f"{type(item).__name__} {number}", part, remark, files)


def _csv(item: Figure | Table) -> str:
    if isinstance(item, Table):
        return as_csv(item.header, item.rows)
    values = item.data.astype(object).where(item.data.notna(), None)
    return as_csv([*map(str, item.data.columns)], values.to_numpy().tolist())
