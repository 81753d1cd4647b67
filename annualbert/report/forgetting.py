"""What the models of different years do differently: weights, probes, mixes and losses."""

import math

import numpy as np
from pandas import DataFrame, Series

from annualbert.analyses.mining.pca import NULL
from annualbert.report.claims import over
from annualbert.report.drawing import COLOURS, canvas, chart, heatmap
from annualbert.report.facts import Facts
from annualbert.report.originals import Original
from annualbert.report.section import Caption, Figure, Section, Table
from annualbert.series.plots import ONE_CHAIN
from annualbert.vocabulary.reserved import FIRST_WORD

PROBE_TITLES = {
    "major": "Major category",
    "major_second_half": "Major category, from second halves",
    "sub": "Subcategory",
    "cross_field": "Cross-field",
    "sub_largest": "The largest subcategories",
}
MEASURES = {
    "learned": "How far a year's training lowered the loss on that year's text.",
    "forgot": "How far a year's training raised the loss on earlier years. Below zero, it fell.",
    "specialised": "The gain on its own year beyond the gain on earlier years.",
}
OWN_LABELS = {"sub": "Label", "sub_largest": "The commonest labels"}
PANELS_A_ROW = 5
WEIGHTS = Caption(
    "weights-pca",
    "Each layer's weights over the years, in their first two principal components.",
    "A point is a year's model, and the percentage is the variance that the two explain.",
    Original.WEIGHTS,
)
UNKNOWN = Caption(
    "probes-unknown",
    "Percent of the probes' words that are [UNK].",
    "Early models lack later words, which alone can lower their scores above the diagonal.",
)


def pca_section(facts: Facts) -> Section | None:
    if not (found := facts.found("pca")):
        return None
    layers = found.tables["pca"].groupby("layer", sort=False)
    figures: list[Figure] = []
    rows = math.ceil(len(layers) / PANELS_A_ROW)
    columns = math.ceil(len(layers) / rows)
    with canvas(figures, WEIGHTS, found.tables["pca"], height=2.2 * rows, wide=True) as drawing:
        for index, (layer, points) in enumerate(layers, start=1):
            share = points[["explained_1", "explained_2"]].iloc[0].sum()
            axes = drawing.add_subplot(
                rows, columns, index, title=f"{layer}: {share:.0%}", xticks=[], yticks=[]
            )
            axes.plot(points["pc1"], points["pc2"], marker="o", color=COLOURS[-(layer == NULL)])
            axes.margins(0.25, 0.15)
            for point in points.iloc[[0, len(points) // 2, -1]].itertuples():
                axes.annotate(
                    str(point.year), (point.pc1, point.pc2), (5, 5), textcoords="offset points"
                )
    return Section(
        "Weights over the years",
        "The last panel shows that a random walk also gives an arch, so an arch is not evidence of "
        "a trend. Only the words that every year has are compared.",
        figures,
    )


def probes_section(facts: Facts) -> Section | None:
    if not (found := facts.found("probes")) or not facts.has_labels:
        return None
    figures: list[Figure] = []
    tables = []
    for probe, cells in found.tables["probes"].groupby("probe", sort=False):
        raw = _matrix(cells, "f1")
        reading = (
            "Red beats the data year's own model, on the dashed line. A column's colours span "
            f"{100 * (raw.max() - raw.min()).median():.1f} points of F1 at the median"
        )
        errors = cells[cells["model_year"] != cells["data_year"]]["error_of_difference"].dropna()
        noise = (
            f", and a difference has a standard error of {100 * errors.median():.1f}."
            if len(errors)
            else "."
        )
        if "majority" in cells:  # the tables of 0.2.0 lack it
            noise += (
                f" The mean F1 is {100 * cells['f1'].mean():.1f}, and always guessing the "
                f"commonest label gives {100 * cells['majority'].mean():.1f}."
            )
        name, title = f"probe-{_slug(probe)}", _title(probe, facts)
        caption = Caption(name, f"{title}: relative F1.", reading + noise, Original.PROBES)
        normalised = _matrix(cells, "normalised")
        heatmap(figures, caption, normalised, "data year", "model year", signed=True)
        reading = "Before any normalisation. Compare down a column, which is one year's text."
        caption = Caption(f"{name}-f1", f"{title}: weighted F1 in percent.", reading)
        majority = (
            {"majority": 100 * _matrix(cells, "majority").iloc[0]} if "majority" in cells else {}
        )
        tables.append(_grid(caption, 100 * raw, 1, **majority))
    for _, cells in list(found.tables["probes"].groupby("probe", sort=False))[:1]:
        unknown = 100 * _matrix(cells, "unknown_share")
        heatmap(figures, UNKNOWN, unknown, "data year", "model year")
    return Section(
        "Probes",
        "Random forests learn labels from each model's vectors of each year's "
        f"{facts.terms.samples}. Every column is stretched to the same range, however small the "
        "differences are, so read the colours with the figures under them.",
        figures,
        tables,
        found.notes,
    )


def interpolation_section(facts: Facts) -> Section | None:
    if not (found := facts.found("interpolation")) or not facts.has_labels:
        return None
    table = found.tables["interpolation"]
    figures: list[Figure] = []
    for probe, models in table.groupby("probe", sort=False):
        caption = Caption(
            f"interpolation-{_slug(probe)}",
            f"{_title(probe, facts)}: weighted F1 of interpolated models.",
            "Orange is the real model and grey the control; lines are standard deviations over "
            "the runs.",
            Original.INTERPOLATION,
        )
        with canvas(figures, caption, models) as drawing:
            axes = drawing.add_subplot(xlabel="F1")
            colours = [COLOURS[1], *[COLOURS[0]] * (len(models) - 2), COLOURS[-1]]
            bars = axes.barh(
                models["model"], models["f1"], xerr=models["sd"].fillna(0), color=colours
            )
            axes.bar_label(
                bars,
                ["" if math.isnan(p) else f"p = {p:.2g}" for p in models["p_value"]],
                padding=4,
            )
            axes.invert_yaxis()
            axes.margins(x=0.4)
            reach = min(1, axes.get_xlim()[1])
            axes.set_xticks([tick for tick in axes.get_xticks() if 0 <= tick <= reach])
            axes.grid(False)
    return Section(
        "Interpolated models",
        f"The probes on the {facts.terms.samples} of {found.about['year']}, with that year's "
        "model and with averages of two years around it. The last bar is the control, in which "
        "noise stands for the earlier model. p is against the real model: the larger of a "
        "Mann-Whitney U test over the runs and a z-test that also covers the choice of test "
        "texts. A large p does not show that two models are equal.",
        figures,
        notes=found.notes,
    )


def losses_section(facts: Facts) -> Section | None:
    if not (found := facts.found("losses")):
        return None
    figures: list[Figure] = []
    tables = []
    for chain, cells in found.tables["losses"].groupby("chain", sort=False):
        losses = _matrix(cells, "loss")
        name = "The series" if chain == "series" else "The control with shuffled years"
        # Later models have trained longer, and some years are harder.
        rest = losses.sub(losses.mean(axis=1), axis=0) - losses.mean() + losses.mean().mean()
        own = [losses.loc[year, year] for year in losses.columns]
        caption = Caption(
            f"loss-{_slug(chain)}",
            f"{name}: loss above that of the data year's own model, in nats.",
            "Red below the diagonal is forgetting; above it is text yet to come.",
        )
        heatmap(figures, caption, losses - own, "data year", "model year", signed=True)
        caption = Caption(
            f"loss-{_slug(chain)}-residual",
            f"{name}: the loss less each row's and column's mean.",
            "Blue is where a model fits a year better than its length of training and that "
            "year's difficulty would explain.",
        )
        heatmap(figures, caption, rest, "data year", "model year", signed=True)
        reading = "Lower is better. Compare down a column, which is one year's text."
        caption = Caption(f"loss-{_slug(chain)}-nats", f"{name}: loss in nats.", reading)
        tables.append(_grid(caption, losses, 3))
    replicated = facts.config.replicates > 1
    for measure, rows in found.tables["forgetting"].groupby("measure", sort=False):
        title, reading = f"What each year {measure}.", MEASURES[measure]
        bars = " Bars are 95% intervals over the {papers} and the replicates."
        bars += " A year with one {paper} has none." * bool(rows["error"].isna().any())
        bars = bars if replicated else f" {ONE_CHAIN}"
        title = "How far each year specialised." if measure == "specialised" else title
        caption = Caption(
            str(measure),
            title,
            facts.terms.fill(reading + bars),
        )
        with chart(figures, caption, rows, "year", "nats") as axes:
            axes.axhline(0, color=COLOURS[-1], lw=1)
            for chain, years in rows.groupby("chain", sort=False):
                axes.errorbar(
                    years["year"],
                    years["value"],
                    years["high"].astype(float) - years["value"] if replicated else None,
                    marker="o",
                    capsize=3,
                    label=chain,
                )
            if rows["chain"].nunique() > 1:
                axes.legend()
    first = facts.prepared.vocabularies[facts.config.years.modelled[0]]
    shared = f"the {first['size'] - FIRST_WORD:,} words that all the models share"
    return Section(
        "Learning and forgetting",
        f"Every model on every year's held-out {facts.terms.rows}, with the same masks and over "
        f"{'all tokens' if facts.borrows_tokenizer else shared}. Later models have "
        "also trained longer; `mining.shuffled_control` separates the two. A change in what the "
        "corpus collects shows here just as a change in language does.",
        figures,
        tables,
        found.notes,
        finding=_specialising(found.tables["forgetting"]) if replicated else "",
    )


def _specialising(table: DataFrame) -> str:
    """Longer training helps every year alike, so only this measure is about time."""
    own = table[(table["chain"] == "series") & (table["measure"] == "specialised")].dropna()
    if len(own) < 2:
        return ""
    # The years may agree by chance more closely than their own intervals allow.
    reach = max(
        over(own["value"]).high - own["value"].mean(),
        np.linalg.norm(own["high"] - own["value"]) / len(own),
    )
    if (mean := own["value"].mean()) <= reach:
        return ""
    return (
        f"A year's training fits its own text better than earlier years', by {mean:.3f} "
        f"[{mean - reach:.3f}, {mean + reach:.3f}] nats on average."
    )


def _title(probe: str, facts: Facts) -> str:
    return (PROBE_TITLES if facts.terms.of_arxiv else PROBE_TITLES | OWN_LABELS)[probe]


def _slug(name: object) -> str:
    return str(name).replace("_", "-").replace(" ", "-")


def _matrix(cells: DataFrame, column: str) -> DataFrame:
    return cells.pivot(index="model_year", columns="data_year", values=column)


def _grid(caption: Caption, matrix: DataFrame, digits: int, **more: Series) -> Table:
    named = {f"M_{year}": row for year, row in matrix.iterrows()} | more
    rows = [[name, *(f"{value:.{digits}f}" for value in row)] for name, row in named.items()]
    return Table(caption, ["model", *map(str, matrix.columns)], rows, folded=True)


SECTIONS = (pca_section, probes_section, interpolation_section, losses_section)
