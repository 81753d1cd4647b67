"""What a section of the report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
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

    @property
    def key(self) -> dict[str, str]:
        """The colour of each entry in its legends, for a page too narrow to show them."""
        legends = [*self.drawing.legends, *(axes.get_legend() for axes in self.drawing.axes)]
        return {
            text.get_text(): _colour(handle)
            for legend in legends
            if legend
            for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True)
        }

    @property
    def scrolls(self) -> bool:
        """A heat map is shown whole, or its rows would lose their names."""
        return self.wide and not any(axes.images for axes in self.drawing.axes)


def _colour(handle: Any) -> str:
    colour = handle.get_color() if isinstance(handle, Line2D) else handle.get_facecolor()
    return to_hex(to_rgba_array(colour)[0])


@dataclass(frozen=True)
class Table:
    caption: Caption
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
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
    # Its sentences in the summary: how good the models are, what changed, and what was done.
    quality: str = ""
    finding: str = ""
    background: str = ""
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
