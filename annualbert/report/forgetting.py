"""What the models of different years do differently: weights, probes, mixes and losses."""

import math

from pandas import DataFrame

from annualbert.mining.pca import NULL
from annualbert.report.section import COLOURS, Facts, Figure, Section, Table, canvas, chart, heatmap

PROBE_TITLES = {
    "major": "Major category",
    "major_second_half": "Major category, from second halves",
    "sub": "Subcategory",
    "cross_field": "Cross-field",
    "sub_largest": "The largest subcategories",
}
MEASURES = {
    "learned": "Learned: how far a year's training lowered the loss on that year's papers.",
    "forgot": "Forgot: how far it raised the loss on earlier years. Below zero, they gained too.",
    "specialised": "Specialised: the gain on its own year beyond the gain on earlier years.",
}
PANELS_A_ROW = 4


def pca_section(facts: Facts) -> Section | None:
    if not (found := facts.found("pca")):
        return None
    layers = found.tables["pca"].groupby("layer", sort=False)
    figures: list[Figure] = []
    rows = math.ceil(len(layers) / PANELS_A_ROW)
    caption = "Each layer's first two components, with the share of the variance that they explain."
    with canvas(figures, caption, height=2.8 * rows, wide=True) as drawing:
        for index, (layer, points) in enumerate(layers, start=1):
            share = points[["explained_1", "explained_2"]].iloc[0].sum()
            axes = drawing.add_subplot(
                rows, PANELS_A_ROW, index, title=f"{layer}: {share:.0%}", xticks=[], yticks=[]
            )
            axes.plot(points["pc1"], points["pc2"], marker="o", color=COLOURS[-(layer == NULL)])
            axes.margins(0.15)
            for point in points.iloc[[0, len(points) // 2, -1]].itertuples():
                axes.annotate(
                    str(point.year), (point.pc1, point.pc2), (5, 5), textcoords="offset points"
                )
    return Section(
        "Weights over the years",
        "The paper's Fig. 6. A random walk draws the same arch, as the last panel shows, so the "
        "shape alone is no sign of a trend. Only the words that every year has are compared.",
        figures,
    )


def probes_section(facts: Facts) -> Section | None:
    if not (found := facts.found("probes")):
        return None
    figures: list[Figure] = []
    tables = []
    for probe, cells in found.tables["probes"].groupby("probe", sort=False):
        raw = _matrix(cells, "f1")
        caption = (
            f"{PROBE_TITLES[probe]}: red beats the data year's own model. A column's colours span "
            f"{100 * (raw.max() - raw.min()).median():.1f} points of F1 at the median"
        )
        errors = cells[cells["model_year"] != cells["data_year"]]["error_of_difference"].dropna()
        noise = (
            f", and a difference has a standard error of {100 * errors.median():.1f}."
            if len(errors)
            else "."
        )
        heatmap(
            figures,
            caption + noise,
            _matrix(cells, "normalised"),
            "data year",
            "model year",
            signed=True,
        )
        tables.append(_grid(f"{PROBE_TITLES[probe]}: weighted F1 in percent", 100 * raw, 1))
        if probe == "major":
            unknown = 100 * _matrix(cells, "unknown_share")
    if any(found.tables["probes"]["probe"] == "major"):
        caption = "Percent of the words that are [UNK]: early models lack later words."
        heatmap(figures, caption, unknown, "data year", "model year")
    return Section(
        "Probes",
        "The paper's Fig. 7: random forests on each model's [CLS] vectors of each year's papers. "
        "Its normalisation stretches every column to the same range, however small the differences "
        "are, so read the colours with the figures under them.",
        figures,
        tables,
        found.notes,
    )


def interpolation_section(facts: Facts) -> Section | None:
    if not (found := facts.found("interpolation")):
        return None
    table = found.tables["interpolation"]
    figures: list[Figure] = []
    for probe, models in table.groupby("probe", sort=False):
        caption = f"{PROBE_TITLES[probe]}: weighted F1, with its standard deviation over the runs."
        with canvas(figures, caption) as drawing:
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
            axes.margins(x=0.2)
            axes.grid(False)
    return Section(
        "Interpolated models",
        f"The paper's Fig. 8: the probes on papers of {found.about['year']}, with that year's "
        "model and with averages of two years around it. The last bar is the control, in which "
        "noise stands for the earlier model. p is of a two-sided Mann-Whitney U test against the "
        "real model. A large p does not show that two models are equal.",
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
        caption = f"{name}: loss above that of the data year's own model, in nats."
        heatmap(figures, caption, losses - own, "data year", "model year", signed=True)
        caption = f"{name}, less each row's and column's mean. Blue is a fit to that year alone."
        heatmap(figures, caption, rest, "data year", "model year", signed=True)
        tables.append(_grid(f"{name}: loss in nats", losses, 3))
    for measure, rows in found.tables["forgetting"].groupby("measure", sort=False):
        with chart(
            figures, f"{MEASURES[measure]} Bars are two standard errors.", "year", "nats"
        ) as axes:
            axes.axhline(0, color=COLOURS[-1], lw=1)
            for chain, years in rows.groupby("chain", sort=False):
                axes.errorbar(
                    years["year"],
                    years["value"],
                    2 * years["error"].fillna(0),
                    marker="o",
                    capsize=3,
                    label=chain,
                )
            if rows["chain"].nunique() > 1:
                axes.legend()
    return Section(
        "Learning and forgetting",
        "Every model on every year's held-out papers, with the same masks and over the "
        f"{found.about['shared_words']:,} words that all the models share. Later models have also "
        "trained longer; `mining.shuffled_control` separates the two. A change in the corpus's mix "
        "of fields shows here just as a change in science does.",
        figures,
        tables,
        found.notes,
    )


def _matrix(cells: DataFrame, column: str) -> DataFrame:
    return cells.pivot(index="model_year", columns="data_year", values=column)


def _grid(caption: str, matrix: DataFrame, digits: int) -> Table:
    rows = [
        [f"M_{year}", *(f"{value:.{digits}f}" for value in row)] for year, row in matrix.iterrows()
    ]
    return Table(caption, ["model", *map(str, matrix.columns)], rows, folded=True)


SECTIONS = (pca_section, probes_section, interpolation_section, losses_section)
