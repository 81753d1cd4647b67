"""Table 3 and Fig. 4: citation link prediction."""

from collections.abc import Callable

import pandas as pd
from pandas import DataFrame

from annualbert.report.claims import compared, listed, over
from annualbert.report.drawing import COLOURS, canvas
from annualbert.report.facts import Facts
from annualbert.report.originals import Original
from annualbert.report.section import Caption, Figure, Section, Table, from_the_paper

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
    "tf_idf_cosine": "cosine of TF-IDF",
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
PAPER_TABLE = from_the_paper(
    "links",
    Original.STATIC_LINKS,
    "1.5 million papers, 14.8 million links from MAG, and full-size models. Its topological F1 "
    "scores do not follow from its precision and recall, and its BERT and SciBERT rows are "
    "identical.",
    ["method", *METRICS.values()],
    [[name, *(f"{value:.3f}" for value in values)] for name, values in PAPER.items()],
)
STATIC = Caption(
    "links",
    "Prediction of hidden citation links.",
    "Mean and standard deviation over the folds, all five from the same predictions. An AUC of 0.5 "
    "is chance. A method that calls no pair a link has no precision.",
    Original.STATIC_LINKS,
)
TEMPORAL = Caption(
    "future-links",
    "Prediction of future links, in numbers.",
    "“old” is the paper's choice of non-links. With “matched”, a non-link leads to a paper of the "
    "same year as its link does, so age gives nothing away.",
)
PROTOCOLS = {
    "old": Caption(
        "future-links-old",
        "Prediction of future links, by the paper's protocol.",
        "A non-link leads to a paper that was in the training graph. Links need not, so the "
        "papers' age alone is scored too. Dotted lines are the methods without a graph.",
        Original.FUTURE_LINKS,
    ),
    "matched": Caption(
        "future-links-matched",
        "Prediction of future links, with non-links matched by year.",
        "A non-link leads to a paper of the same year as its link does. Dotted lines are the "
        "methods without a graph.",
    ),
}


def static_section(facts: Facts) -> Section | None:
    topological = facts.found("links_topological")
    graphsage = facts.found("links_graphsage", text=["encoder"])
    if not (topological or graphsage):
        return None
    text = (
        f"In each of {facts.config.evaluation.links.folds} folds, a method must tell the hidden "
        "links from as many pairs that are not linked."
    )
    scores, notes = [], []
    if topological:
        table = topological.tables["links_topological"]
        scores.append(table.assign(name=table["method"].map(NAMES)))
        notes += topological.notes
        if tested := topological.about["tested"]:
            text += f" A fold scores about {max(tested.values()):,} links"
            sample = tested.get("personalized_pagerank", max(tested.values()))
            text += f", and PageRank {sample:,} of them." if sample < max(tested.values()) else "."
    if graphsage:
        scores.append(_named(graphsage.tables["links_graphsage"]))
        notes += graphsage.notes
    table, notes = pd.concat(scores)[["name", "fold", "metric", "value"]], [*dict.fromkeys(notes)]
    if table.empty:
        return Section("Citation links", text, notes=notes)
    rows = [[name, *_cells(each)] for name, each in table.groupby("name", sort=False)]
    tables = [Table(STATIC, ["method", *METRICS.values()], rows), PAPER_TABLE]
    quality = _quality("At finding hidden citations", table, "fold", facts)
    return Section("Citation links", text, tables=tables, notes=notes, quality=quality)


def _quality(opening: str, table: DataFrame, unit: str, facts: Facts) -> str:
    """The series' own figure, beside TF-IDF's and that of the best other method."""
    aucs = (
        table[table["metric"] == "auc"].pivot(index=unit, columns="name", values="value").dropna()
    )
    years = facts.config.years.modelled
    own = [name for year in years if (name := f"GraphSAGE + M_{year}") in aucs]
    if not (own and len(aucs)):
        return ""
    ours, others = aucs[own[-1]], aucs.loc[:, ~aucs.columns.str.contains(r"M_(?:\d{4}|all)$")]
    rivals = dict.fromkeys(
        name for name in (NAMES["tf_idf_cosine"], others.mean().idxmax()) if name in others
    )
    text = f"{opening}, {own[-1]} has a mean AUC of {ours.mean():.3f} over {len(ours)} {unit}(s)."
    if not any(over(aucs[name] - 0.5).low > 0 for name in (own[-1], *rivals)):
        return f"{text} Neither it nor a baseline is shown to beat chance."
    verdicts = [compared(f"“{name}”", over(ours - others[name]), "", 3) for name in rivals]
    return f"{text} It {listed(verdicts)}."


def temporal_section(facts: Facts) -> Section | None:
    if (found := facts.found("links_temporal", text=["encoder"])) is None:
        return None
    title, table = "Future citation links", _named(found.tables["links_temporal"])
    if table.empty:
        return Section(title, "Nothing was scored.", notes=found.notes)
    about = found.about
    text = (
        f"GraphSAGE is trained on the graph of {about['t0']}, with {about['papers']:,} papers and "
        f"{about['links']:,} links, and predicts each later year's links to earlier years. "
        "Newer papers enter with their features and no links. The paper shows its results, in "
        "Fig. 4, without numbers."
    )
    figures: list[Figure] = []
    for protocol, caption in PROTOCOLS.items():
        if not (own := table[table["negatives"] == protocol]).empty:
            _draw(figures, caption, own, list(table["name"].unique()))
    groups = table.groupby(["name", "negatives", "year"], sort=False)
    rows = [[name, protocol, str(year), *_cells(each)] for (name, protocol, year), each in groups]
    header = ["method", "non-links", "year", *METRICS.values()]
    numbers = Table(TEMPORAL, header, rows, folded=True)
    opening = "At predicting later citations, with non-links matched by year"
    quality = _quality(opening, table[table["negatives"] == "matched"], "year", facts)
    return Section(title, text, figures, [numbers], found.notes, quality=quality)


def _draw(figures: list[Figure], caption: Caption, table: DataFrame, names: list[str]) -> None:
    data = table[["name", "year", "metric", "value"]].rename(columns={"name": "method"})
    with canvas(figures, caption, data, height=3.4, wide=True) as drawing:
        panels = drawing.subplots(1, len(METRICS), sharex=True, sharey=True)
        for axes, (metric, label) in zip(panels, METRICS.items(), strict=True):
            axes.set(title=label, ylim=(-0.02, 1.02))
            axes.locator_params(axis="x", integer=True, nbins=4, min_n_ticks=1)
            axes.ticklabel_format(useOffset=False)
            for index, name in enumerate(names):
                line = table[(table["name"] == name) & (table["metric"] == metric)]
                style, colour = "o-" if "GraphSAGE" in name else ".:", COLOURS[index % len(COLOURS)]
                axes.plot(line["year"], line["value"], style, color=colour, markersize=4)
        drawing.legend(panels[0].lines, names, loc="outside lower center", ncols=min(len(names), 4))


def _named(table: DataFrame) -> DataFrame:
    def name(kind: str, encoder: str) -> str:
        if kind in ("age", "tf_idf_cosine"):
            return NAMES[kind]
        return (
            f"cosine of {encoder}"
            if kind == "text_cosine"
            else f"GraphSAGE + {NAMES.get(kind, encoder)}"
        )

    return table.assign(name=[*map(name, table["features"], table["encoder"])])


def _cells(scores: DataFrame) -> list[str]:
    return [_figure(scores[scores["metric"] == metric]["value"]) for metric in METRICS]


def _figure(values: pd.Series) -> str:
    if values.isna().any():
        return "–"
    return f"{values.mean():.3f}" + (f" ({values.std():.3f})" if len(values) > 1 else "")


SECTIONS: list[Callable[[Facts], Section | None]] = [static_section, temporal_section]
