"""What a section of the report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from matplotlib.figure import Figure as Canvas
from pandas import DataFrame

from annualbert.report.originals import Original


@dataclass(frozen=True)
class Caption:
    name: str  # of its files and its anchor; users' manuscripts refer to it, so it never changes
    title: str
    reading: str  # how to read it
    after: Original | None = None


@dataclass(frozen=True)
class Figure:
    caption: Caption
    data: DataFrame
    drawing: Canvas
    wide: bool = False


@dataclass(frozen=True)
class Table:
    caption: Caption
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    data: DataFrame | None = None  # the numbers to download, where the rows hold them as text
    folded: bool = False
    quoted: bool = False  # the paper's figures, not this run's

    @property
    def cells(self) -> list[list[str]]:
        return [[f"{c:,}" if type(c) is int else str(c) for c in row] for row in self.rows]

    @property
    def prose_columns(self) -> set[int]:
        """Those that are set left and may wrap."""
        cells = (each for row in self.rows for each in enumerate(row))
        return {column for column, cell in cells if column and len(str(cell)) > 20}


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    notes: Sequence[str] = ()
    finding: str = ""  # its sentence in the summary
    methods: str = ""  # a paragraph for the reader's own paper
    lookup: bool = False  # whether the search for a word stands here


def from_the_paper(
    name: str,
    original: Original,
    reading: str,
    header: Sequence[str],
    rows: Sequence[Sequence[object]],
) -> Table:
    label = original.citation.partition(" of ")[0]
    title = f"The paper's figures (its {label}), not this run's."
    caption = Caption(f"{name}-in-the-paper", title, reading, original)
    return Table(caption, header, rows, folded=True, quoted=True)


def over_seeds(seeds: DataFrame) -> str:
    """In percent, with the standard deviation if there are several."""
    values = 100 * seeds["value"]
    return f"{values.mean():.1f}" + (f" ± {values.std():.1f}" if len(values) > 1 else "")


def in_points(value: float, low: float, high: float) -> str:
    return f"{100 * value:.1f} [{100 * low:.1f}, {100 * high:.1f}]"


def in_brief(count: float) -> str:
    """Three digits at most, as in 41.2k."""
    rounded = float(f"{count:.3g}")
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if rounded >= size:
            return f"{rounded / size:g}{suffix}"
    return f"{rounded:g}"
