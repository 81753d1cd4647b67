"""What a section of the report is made of, and what it is made from."""

import base64
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import EngFormatter, MaxNLocator
from pandas import DataFrame

from annualbert import layout
from annualbert.chain.jobs import Prepared
from annualbert.config.schema import Config
from annualbert.run import read_manifest
from annualbert.tables import read_csv
from annualbert.tracks.catalogue import ANALYSES
from annualbert.tracks.records import read_record
from annualbert.training.provenance import read_provenance

COLOURS = [
    *("#2f6db5", "#e08a1e", "#2e9c78", "#c8503c", "#8466b8"),
    *("#5ab4dc", "#c9679f", "#8a6a3f", "#9aa0a8"),
]
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e6e8eb",
    "font.size": 10,
    "legend.frameon": False,
    "svg.hashsalt": "annualbert",  # the same run gives the same page
    "text.parse_math": False,  # labels are the user's text
}


class Found(NamedTuple):
    tables: dict[str, DataFrame]
    notes: list[str]
    about: dict[str, Any]


@dataclass(frozen=True)
class Facts:
    config: Config

    @cached_property
    def prepared(self) -> Prepared:
        return Prepared.load()

    @cached_property
    def intake(self) -> dict[str, Any]:
        return read_manifest("corpus")

    @cached_property
    def models(self) -> dict[str, dict[str, Any]]:
        """The provenance of each published model."""
        return {name: read_provenance(layout.model(name)) for name in layout.published_names()}

    def found(self, name: str, text: Sequence[str] = ()) -> Found | None:
        """An analysis's tables, if it has run. `text` names columns that only look like numbers."""
        analysis = next(each for each in ANALYSES if each.name == name)
        record = read_record(analysis)
        if record is None or not all(file.exists() for file in analysis.tables.values()):
            return None
        tables = {table: read_csv(file, text) for table, file in analysis.tables.items()}
        return Found(tables, record["notes"], record["about"])


@dataclass
class Figure:
    caption: str
    image: str = ""  # a data: address
    wide: bool = False


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    folded: bool = False
    quoted: bool = False  # the paper's figures, not this run's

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


def over_seeds(seeds: DataFrame) -> str:
    """In percent, with the standard deviation if there are several."""
    values = 100 * seeds["value"]
    return f"{values.mean():.1f}" + (f" ± {values.std():.1f}" if len(values) > 1 else "")


@contextmanager
def canvas(
    figures: list[Figure], caption: str, height: float = 3.6, wide: bool = False
) -> Iterator[Canvas]:
    """Draw on the canvas; the finished figure is added to `figures`."""
    with mpl.rc_context(_STYLE):
        drawing = Canvas(figsize=(12.8 if wide else 6.4, height), layout="constrained")
        yield drawing
        svg = io.BytesIO()
        drawing.savefig(svg, format="svg", metadata={"Date": None})
    image = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    figures.append(Figure(caption, image, wide))


@contextmanager
def chart(figures: list[Figure], caption: str, x: str, y: str) -> Iterator[Axes]:
    """A canvas with one pair of axes, and whole numbers along x."""
    with canvas(figures, caption) as drawing:
        axes = drawing.add_subplot(xlabel=x, ylabel=y)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.ticklabel_format(useOffset=False)
        yield axes
        if axes.get_ylim()[1] >= 10_000:
            axes.yaxis.set_major_formatter(EngFormatter(sep=""))


def heatmap(
    figures: list[Figure],
    caption: str,
    matrix: DataFrame,
    x: str = "",
    y: str = "",
    signed: bool = False,
    digits: int | None = None,
) -> None:
    """`signed` centres the colours on zero, and `digits` writes each value in its cell."""
    values = matrix.to_numpy(float)
    reach = float(np.abs(np.nan_to_num(values)).max(initial=0)) or 1.0
    scale: dict[str, Any] = (
        {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach} if signed else {"cmap": "Blues"}
    )
    with canvas(figures, caption, height=5.0) as drawing:
        axes = drawing.add_subplot(xlabel=x, ylabel=y)
        axes.grid(False)
        image = axes.imshow(values, aspect="auto", interpolation="none", **scale)
        drawing.colorbar(image)
        axes.set_xticks(
            range(len(matrix.columns)),
            map(str, matrix.columns),
            rotation=45,
            ha="right",
            rotation_mode="anchor",
        )
        axes.set_yticks(range(len(matrix.index)), map(str, matrix.index))
        for (row, column), value in np.ndenumerate(values) if digits is not None else ():
            if not np.isnan(value):
                dark = sum(image.cmap(image.norm(value))[:3]) < 1.5
                axes.text(
                    column,
                    row,
                    f"{value:.{digits}f}",
                    ha="center",
                    va="center",
                    color="white" if dark else "black",
                    size=8,
                )
