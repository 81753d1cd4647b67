"""A picture of each answer of `Series`, for `--plot` and the report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from annualbert.errors import UserError

MOST_LINES = 10
ONE_CHAIN = "One chain: a rise or fall may come from its seed."
_STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # labels are the user's text
}


def save(draw: Callable[[Figure, DataFrame], None], table: DataFrame, file: Path) -> None:
    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=(9, 5.5), layout="constrained")
        draw(figure, table)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            figure.savefig(file, dpi=150)
        except OSError as error:
            raise UserError(f"{file} cannot be written ({error.strerror}).") from error


def fill(figure: Figure, table: DataFrame) -> None:
    _word_grid(figure, table, "word", "probability")


def neighbors(figure: Figure, table: DataFrame) -> None:
    single = (
        "\nOne chain: another seed gives partly other words." if table["low"].isna().all() else ""
    )
    figure.suptitle(f"Nearest to “{table['word'].iloc[0]}”{single}")
    _word_grid(figure, table, "neighbor", "similarity")


def trend(figure: Figure, table: DataFrame) -> None:
    counted = table["per_million"].notna().any()
    panels = figure.subplots(1 + counted, sharex=True, squeeze=False)[:, 0]
    lines(panels[0], table, "probability")
    panels[0].set_ylabel("probability at the [MASK]")
    panels[0].set_title(_trust(table))
    figure.legend(loc="outside right upper")
    if counted:
        lines(panels[1], table, "per_million")
        panels[1].set_ylabel("uses in a million words")


def _trust(table: DataFrame) -> str:
    return ONE_CHAIN if table["low"].isna().all() else "With 95% intervals."


def lines(axes: Axes, table: DataFrame, value: str) -> None:
    """A line for each word, which starts in the year that the word enters."""
    for word, rows in table.groupby("word", sort=False):
        known, label = rows["status"] != "absent", f"“{word}”"
        if not known.all():
            last = rows["status"].iloc[-1]
            label += f", from {rows['year'][known].min()}" if known.any() else f", {last}"
        _line(axes, rows, value, label)
    axes.set_xlim(table["year"].min() - 0.3, table["year"].max() + 0.3)
    # A wide interval must not flatten the lines.
    highest = table[value].astype(float).max()
    axes.set_ylim(0, min(axes.get_ylim()[1], 2 * highest) if highest > 0 else None)
    _years_along(axes)


def _line(axes: Axes, rows: DataFrame, value: str, label: str) -> None:
    [line] = axes.plot(
        rows["year"], rows[value].astype(float), marker="o", markersize=4, label=label
    )
    if "low" in rows and value != "per_million":
        band = rows["low"].astype(float), rows["high"].astype(float)
        axes.fill_between(rows["year"], *band, color=line.get_color(), alpha=0.15, lw=0)


def change(figure: Figure, table: DataFrame) -> None:
    axes = figure.add_subplot(ylabel="change", title=_trust(table))
    change_line(axes, table)
    figure.legend(loc="outside right upper")


def change_line(axes: Axes, table: DataFrame) -> None:
    _line(axes, table, "change", "change")
    axes.plot(table["year"], table["floor"].astype(float), ":", color="grey", label="noise floor")
    _years_along(axes)


def surprise(figure: Figure, table: DataFrame) -> None:
    measure = "surprise" if "surprise" in table else "prescience"
    rows = table.dropna(subset=measure).nlargest(3 * MOST_LINES, measure)
    axes = figure.add_subplot(xlabel=f"{measure}, in nats a word", title=_trust(table))
    axes.barh(range(len(rows)), rows[measure], xerr=(rows["high"] - rows[measure]).fillna(0))
    axes.set_yticks(range(len(rows)), rows["word" if "word" in rows else "text"].str[:40])
    axes.invert_yaxis()


prescience = surprise


def date(figure: Figure, table: DataFrame) -> None:
    chances = table.filter(regex=r"^p_\d+$")
    values = table.filter(regex=r"^loss_\d+$") if chances.empty else chances
    axes = figure.add_subplot(ylabel="loss, not calibrated" if chances.empty else "probability")
    years = [int(name.partition("_")[2]) for name in values.columns]
    for text, row in zip(table["text"][:MOST_LINES], values.to_numpy(), strict=False):
        axes.plot(years, row, marker="o", markersize=4, label=f"“{text[:30]}”")
    _years_along(axes)
    title = f"the first {MOST_LINES} texts" if len(table) > MOST_LINES else None
    figure.legend(loc="outside right upper", title=title)


def embed(figure: Figure, table: DataFrame) -> None:
    vectors = table.filter(regex=r"^v\d+$").to_numpy(float)
    vectors = vectors - vectors.mean(axis=0)
    points = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, [-1, -2]]
    axes = figure.add_subplot(xlabel="first principal component", ylabel="second")
    axes.set_aspect("equal", adjustable="datalim")
    dots = axes.scatter(points[:, 0], points[:, 1], c=table["model"], s=18)
    figure.colorbar(dots, label="year of the model", ticks=table["model"].unique(), format="%d")


def _word_grid(figure: Figure, table: DataFrame, word: str, value: str) -> None:
    years, ranks = table["year"].unique().tolist(), int(table["rank"].fillna(1).max())
    figure.set_size_inches(max(5, 1.5 + 1.2 * ranks), 1.5 + 0.35 * len(years))
    axes, grid = figure.add_subplot(xlabel="rank"), np.full((len(years), ranks), np.nan)
    for row in table.fillna({"rank": 1, word: table.get("status", "")}).to_dict("records"):
        place = years.index(row["year"]), row["rank"] - 1
        grid[place] = row[value]
        dark = row[value] > 0.6 * table[value].max()
        colour = "white" if dark else "black"
        axes.text(*place[::-1], row[word], ha="center", va="center", size=8, color=colour)
    figure.colorbar(axes.imshow(grid, aspect="auto", cmap="Blues", vmin=0), label=value)
    axes.set_xticks(range(ranks), map(str, range(1, ranks + 1)))
    axes.set_yticks(range(len(years)), map(str, years))


def _years_along(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.ticklabel_format(axis="x", useOffset=False)
