"""What a section of the report is made of, and what it is made from."""

import base64
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import EngFormatter, MaxNLocator

from annualbert.chain.jobs import Prepared
from annualbert.config.schema import Config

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


@dataclass(frozen=True)
class Facts:
    config: Config
    prepared: Prepared
    intake: dict[str, Any]  # the corpus stage's manifest
    models: dict[str, dict[str, Any]]  # the provenance of each published model


@dataclass
class Figure:
    caption: str
    image: str = ""  # a data: address


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    folded: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


@contextmanager
def chart(figures: list[Figure], caption: str, x: str, y: str) -> Iterator[Axes]:
    """Draw on the axes; the finished figure is added to `figures`."""
    with mpl.rc_context(_STYLE):
        canvas = Canvas(figsize=(6.4, 3.6), layout="constrained")
        axes = canvas.add_subplot(xlabel=x, ylabel=y)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.ticklabel_format(useOffset=False)
        yield axes
        if axes.get_ylim()[1] >= 10_000:
            axes.yaxis.set_major_formatter(EngFormatter(sep=""))
        svg = io.BytesIO()
        canvas.savefig(svg, format="svg", metadata={"Date": None})
    image = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    figures.append(Figure(caption, image))
