"""ScilitBERT: its corpus, its vocabulary, Table II, the map of journals and Table IV."""

from textwrap import shorten

from matplotlib import colormaps
from pandas import DataFrame

from annualbert.report.section import (
    Facts,
    Figure,
    Section,
    Table,
    canvas,
    chart,
    heatmap,
    over_seeds,
)

METRICS = {"accuracy": "accuracy", "macro_f1": "macro F1", "top_5": "top 5", "top_10": "top 10"}
TASKS = {"journals": "Journal Finder", "topics": "Topic classification"}
PAPER_SCORES = {
    "journals": [
        ("ScilitBERT", "55.6", "35", "89.4", "95.8", "5.42"),
        ("RoBERTa", "56.0", "36", "89.6", "96.0", "10.76"),
        ("SciBERT", "56.3", "37", "90.1", "96.2", "10.76"),
        ("no pretraining", "52.3", "27", "86.1", "93.6", ""),
    ],
    "topics": [
        ("ScilitBERT", "77.7", "76", "96.9", "99.0", ""),
        ("RoBERTa", "80.9", "80", "97.6", "99.2", ""),
        ("SciBERT", "79.1", "78", "97.3", "99.0", ""),
        ("no pretraining", "59.4", "56", "87.3", "94.2", ""),
    ],
}
NAMED_JOURNALS, MOST_POINTS, MOST_CATEGORIES = 20, 4000, 20


def cleaning_section(facts: Facts) -> Section | None:
    if not (found := facts.found("cleaning")):
        return None
    figures: list[Figure] = []
    with chart(figures, "Journal abstracts kept, by year.", "year", "articles") as axes:
        axes.bar([*map(int, found.about["years"])], [*found.about["years"].values()])
    steps = found.tables["cleaning"].to_numpy().tolist()
    return Section(
        "Journal abstracts",
        "Each record that was read is counted under the first step that dropped it, or as kept. "
        "Decoding entities drops none. The paper's cleaning removed about half of its records.",
        figures,
        [Table("Steps of the cleaning", ["step", "articles"], steps)],
        found.notes,
    )


def subwords_section(facts: Facts) -> Section | None:
    if not (found := facts.found("subwords", text=["vocabulary", "other"])):
        return None
    table = found.tables["subwords"]
    names = list(dict.fromkeys(table["vocabulary"]))
    rows = []
    for name, own in table.groupby("vocabulary", sort=False):
        shares = dict(zip(own["other"], own["share_in_other"], strict=True))
        counts = own[["tokens", "strings", "with_numbers"]].to_numpy().tolist()[0]
        rows.append([name, *counts, *(f"{shares[n]:.0%}" if n in shares else "" for n in names)])
    header = [
        "vocabulary",
        "tokens",
        "distinct strings",
        "with two digits in a row",
        *(f"in {n}" for n in names),
    ]
    return Section(
        "ScilitBERT's vocabulary",
        "The share of each vocabulary's strings that another has, without subword markers. The "
        "paper's figures: 41% of its BPE is in RoBERTa, and 50% of its WordPiece in SciBERT.",
        tables=[Table("Overlap of the vocabularies", header, rows)],
        notes=found.notes,
    )


def pretraining_section(facts: Facts) -> Section | None:
    if not (found := facts.found("pretraining")):
        return None
    figures: list[Figure] = []
    curve, about = found.tables["pretraining"], found.about
    with chart(figures, "ScilitBERT's training loss.", "step", "loss (nats)") as axes:
        axes.plot(curve["step"], curve["loss"])
    text = f"{about['tokens']:,} tokens an epoch, in {about['steps']:,} steps in all."
    if about["heldout_loss"] is not None:
        text += f" Its loss on held-out abstracts is {about['heldout_loss']:.3f} nats."
    recipe = [[name.replace("_", " "), str(value)] for name, value in about["recipe"].items()]
    return Section(
        "ScilitBERT", text, figures, [Table("Recipe", ["setting", "value"], recipe, True)]
    )


def journals_section(facts: Facts) -> Section | None:
    return _task_section(facts, "journals")


def topics_section(facts: Facts) -> Section | None:
    return _task_section(facts, "topics")


def _task_section(facts: Facts, task: str) -> Section | None:
    if not (found := facts.found(task, text=["model"])):
        return None
    table, about = found.tables[task], found.about
    if table.empty:
        return Section(TASKS[task], "The corpus cannot give this task.", notes=found.notes)
    header = ["model", *METRICS.values(), "ms a sample"]
    rows = [
        [
            name,
            *(over_seeds(own[own["metric"] == metric]) for metric in METRICS),
            _time(own),
            about["devices"][name],
        ]
        for name, own in table[table["split"] == "test"].groupby("model", sort=False)
    ]
    rows += [[name, *["missing"] * len(header)] for name in about["missing"]]
    caption = "Test scores in percent, with the standard deviation where there are several seeds."
    quoted = "The paper's figures (its Table II), not this run's."
    return Section(
        TASKS[task],
        f"From a title and abstract, one of {about['labels']:,} {task}, with {about['train']:,} "
        f"articles to learn from and {about['test']:,} that ScilitBERT never read. Pretraining is "
        "worth its lead over the same model without it; TF-IDF shows what words alone give.",
        tables=[
            Table(caption, [*header, "on"], rows),
            Table(quoted, header, PAPER_SCORES[task], quoted=True),
        ],
        notes=found.notes,
    )


def _time(rows: DataFrame) -> str:
    return f"{rows[rows['metric'] == 'ms_a_sample']['value'].median():.2f}"


def map_section(facts: Facts) -> Section | None:
    if not (found := facts.found("journal_map", text=["journal", "nearest", "first", "second"])):
        return None
    journals, distances, points = found.tables.values()
    if journals.empty:
        return Section("Map of the journals", "There is nothing to map.", notes=found.notes)
    named = sorted(journals.nlargest(NAMED_JOURNALS, "articles")["journal"])
    short = {name: shorten(name, 44, placeholder="…") for name in named}
    figures: list[Figure] = []
    shown = points.sample(min(len(points), MOST_POINTS), random_state=0)
    caption = "Articles that the finder was not trained on, by UMAP in two dimensions."
    with canvas(figures, caption, height=6, wide=True) as drawing:
        axes = drawing.add_subplot(xticks=[], yticks=[])
        others = shown[~shown["journal"].isin(named)]
        axes.scatter(others["x"], others["y"], s=8, color="#d9dce0", linewidths=0)
        dots = [
            axes.scatter("x", "y", data=shown[shown["journal"] == name], s=14, color=colour, lw=0)
            for name, colour in zip(named, colormaps["tab20"](range(20)), strict=False)
        ]
        drawing.legend(dots, short.values(), loc="outside right center", markerscale=1.6)
    halves = distances.pivot(index="first", columns="second", values="distance")
    halves = halves.reindex(index=named, columns=named)
    matrix = halves.fillna(halves.T).fillna(0)
    matrix.index = [f"{short[name]}  {number}" for number, name in enumerate(named, start=1)]
    matrix.columns = range(1, len(named) + 1)
    heatmap(figures, "Distances between the centroids of the largest journals.", matrix)
    rows = [
        [name, count, f"{spread:.2f}", nearest, f"{distance:.2f}"]
        for name, count, spread, nearest, distance in journals.sort_values("median_distance").values
    ]
    header = ["journal", "articles", "median distance to its centroid", "nearest", "at"]
    return Section(
        "Map of the journals",
        f"In {found.about['dimensions']} UMAP dimensions, two centroids are on average "
        f"{distances['distance'].mean():.1f} apart, and a journal's median article lies "
        f"{journals['median_distance'].mean():.2f} from its own (the paper's figures: 6.9 and "
        "1.18). UMAP keeps neighbours, so read small distances and distrust large ones.",
        figures,
        [Table("Journals, the most compact first", header, rows, len(rows) > NAMED_JOURNALS)],
        found.notes,
    )


def categories_section(facts: Facts) -> Section | None:
    if not (found := facts.found("categories", text=["category"])):
        return None
    table, about = found.tables["categories"], found.about
    if table.empty:
        return Section("Categories", "There is no topic classifier.", notes=found.notes)
    rows = [[name, count, f"{share:.1%}"] for name, count, share in table.values]
    if len(rest := table[MOST_CATEGORIES:]) > 1:
        others = [f"{len(rest)} others", int(rest["articles"].sum()), f"{rest['share'].sum():.1%}"]
        rows[MOST_CATEGORIES:] = [others]
    return Section(
        "Categories",
        f"{about['sorted']:,} of the {about['corpus']:,} articles, model-labelled with the nearest "
        f"of {about['topics']:,} topics, even where none fits. UNCERTAIN is where the best two "
        f"logits differ by less than {facts.config.scilit.categories.margin:g}; in the paper's "
        "corpus that was 12.0%.",
        tables=[Table("The corpus by category", ["category", "articles", "share"], rows)],
        notes=found.notes,
    )


SECTIONS = (
    *(cleaning_section, subwords_section, pretraining_section),
    *(journals_section, topics_section, map_section, categories_section),
)
