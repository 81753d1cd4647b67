"""Table 3 and Fig. 4: citation link prediction."""

from collections.abc import Callable

import pandas as pd
from pandas import DataFrame

from annualbert.report.section import COLOURS, Facts, Figure, Section, Table, canvas

METRICS = {
    "auc": "AUC",
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
}
NAMES = {
    "common_neighbors": "Common neighbours",
    "jaccard": "Jaccard coefficient",
    "preferential_attachment": "Preferential attachment",
    "adamic_adar": "Adamic/Adar",
    "resource_allocation": "Resource allocation",
    "personalized_pagerank": "Personalized PageRank",
    "random": "random",
    "major_category": "major category",
    "subcategory": "subcategory",
    "age": "age alone",
}
# Means over five folds, from Table 3 of Dong, Lyu and Ke.
PAPER = {
    "Common neighbours": (0.739, 0.670, 0.949, 0.266, 0.506),
    "Jaccard coefficient": (0.739, 0.739, 0.997, 0.333, 0.648),
    "Preferential attachment": (0.895, 0.820, 0.978, 0.235, 0.813),
    "Adamic/Adar": (0.708, 0.708, 1.000, 0.148, 0.589),
    "Resource allocation": (0.740, 0.738, 1.000, 0.266, 0.646),
    "Personalized PageRank": (0.870, 0.776, 0.814, 0.651, 0.767),
    "GraphSAGE + random": (0.827, 0.749, 0.772, 0.706, 0.737),
    "GraphSAGE + major category": (0.858, 0.782, 0.722, 0.914, 0.807),
    "GraphSAGE + subcategory": (0.975, 0.928, 0.940, 0.917, 0.928),
    "GraphSAGE + BERT": (0.984, 0.936, 0.954, 0.915, 0.934),
    "GraphSAGE + BioBERT": (0.978, 0.923, 0.941, 0.902, 0.921),
    "GraphSAGE + SciBERT": (0.984, 0.936, 0.954, 0.915, 0.934),
    "GraphSAGE + BiomedBERT": (0.980, 0.928, 0.945, 0.910, 0.927),
    "GraphSAGE + M_2020": (0.991, 0.955, 0.967, 0.942, 0.955),
    "GraphSAGE + M_all": (0.983, 0.933, 0.951, 0.912, 0.932),
}
PAPER_TABLE = Table(
    "The paper's Table 3, not this run's: 1.5 million papers, 14.8 million links from MAG, and "
    "full-size models. Its topological F1 scores do not follow from its precision and recall, and "
    "its BERT and SciBERT rows are identical.",
    ["the paper's", *METRICS.values()],
    [[name, *(f"{value:.3f}" for value in values)] for name, values in PAPER.items()],
    quoted=True,
)
PROTOCOLS = {
    "old": "The paper's protocol: a non-link leads to a paper of {t0} or before. Links need not, "
    "so age alone predicts them.",
    "matched": "A non-link leads to a paper of the same year as its link does, so age tells "
    "nothing.",
}


def static_section(facts: Facts) -> Section | None:
    topological = facts.found("links_topological")
    graphsage = facts.found("links_graphsage", text=["encoder"])
    if not (topological or graphsage):
        return None
    text = (
        f"In each of {facts.config.evaluation.links.folds} folds, the hidden links are told from "
        "as many pairs that are not linked."
    )
    rows, notes = [], []
    if topological:
        table = topological.tables["links_topological"]
        rows += _summary(table.assign(name=table["method"].map(NAMES)))
        notes += topological.notes
        if tested := topological.about["tested"]:
            text += f" A fold scores about {max(tested.values()):,} links"
            sample = tested.get("personalized_pagerank", max(tested.values()))
            text += f", and PageRank {sample:,} of them." if sample < max(tested.values()) else "."
    if graphsage:
        table = _named(graphsage.tables["links_graphsage"])
        rows += [[f"GraphSAGE + {name}", *cells] for name, *cells in _summary(table)]
        notes += graphsage.notes
    caption = (
        "This run: mean and standard deviation over the folds, all five from the same predictions. "
        "A method that calls no pair a link has no precision."
    )
    tables = [Table(caption, ["this run", *METRICS.values()], rows), PAPER_TABLE] if rows else []
    return Section("Citation links", text, tables=tables, notes=list(dict.fromkeys(notes)))


def temporal_section(facts: Facts) -> Section | None:
    if (found := facts.found("links_temporal", text=["encoder"])) is None:
        return None
    title, table = "Future citation links", _named(found.tables["links_temporal"])
    if table.empty:
        return Section(title, "Nothing was scored.", notes=found.notes)
    about = found.about
    text = (
        f"GraphSAGE is trained on the graph of {about['t0']}, with {about['papers']:,} papers and "
        f"{about['links']:,} links, and predicts each later year's links. Newer papers enter with "
        "their features and no links. The paper shows its results, in Fig. 4, without numbers."
    )
    figures: list[Figure] = []
    for protocol, caption in PROTOCOLS.items():
        if not (own := table[table["negatives"] == protocol]).empty:
            _draw(figures, caption.format(t0=about["t0"]), own, list(table["name"].unique()))
    rows = [
        [name, protocol, str(year), *(_figure(each[each["metric"] == m]["value"]) for m in METRICS)]
        for (name, protocol, year), each in table.groupby(["name", "negatives", "year"], sort=False)
    ]
    header = ["features", "non-links", "year", *METRICS.values()]
    numbers = Table("The numbers behind these figures", header, rows, folded=True)
    return Section(title, text, figures, [numbers], found.notes)


def _draw(figures: list[Figure], caption: str, table: DataFrame, names: list[str]) -> None:
    learnt = [name for name in names if name != NAMES["age"]]
    with canvas(figures, caption, height=3.4, wide=True) as drawing:
        panels = drawing.subplots(1, len(METRICS), sharex=True, sharey=True)
        for axes, (metric, label) in zip(panels, METRICS.items(), strict=True):
            axes.set(title=label, ylim=(-0.02, 1.02))
            axes.locator_params(axis="x", integer=True, nbins=4, min_n_ticks=1)
            axes.ticklabel_format(useOffset=False)
            for name in names:
                line = table[(table["name"] == name) & (table["metric"] == metric)]
                colour = COLOURS[learnt.index(name) % len(COLOURS)] if name in learnt else "black"
                style = "o-" if name in learnt else ".:"
                axes.plot(line["year"], line["value"], style, color=colour, markersize=4)
        drawing.legend(panels[0].lines, names, loc="outside lower center", ncols=min(len(names), 9))


def _named(table: DataFrame) -> DataFrame:
    pairs = zip(table["features"], table["encoder"], strict=True)
    return table.assign(name=[NAMES.get(kind, encoder) for kind, encoder in pairs])


def _summary(table: DataFrame) -> list[list[object]]:
    return [
        [name, *(_figure(each[each["metric"] == metric]["value"]) for metric in METRICS)]
        for name, each in table.groupby("name", sort=False)
    ]


def _figure(values: pd.Series) -> str:
    if values.isna().any():
        return "–"
    return f"{values.mean():.3f}" + (f" ({values.std():.3f})" if len(values) > 1 else "")


SECTIONS: list[Callable[[Facts], Section | None]] = [static_section, temporal_section]
