"""What ScilitBERT is fine-tuned for: Tables II to IV, the map of journals and Fig. 1."""

from textwrap import shorten

from matplotlib import colormaps
from pandas import DataFrame

from annualbert.analyses.evaluation.tasks.leads import lead_with_interval
from annualbert.analyses.mining.intervals import Estimate
from annualbert.config.scilit import FINDER, OWN, UNTRAINED
from annualbert.report.claims import compared, listed
from annualbert.report.drawing import arrow, box, canvas, chart, heatmap, sheet
from annualbert.report.facts import Facts, Found
from annualbert.report.originals import Original
from annualbert.report.section import Caption, Figure, Section, Table, from_the_paper, over_seeds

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
PAPER_TUNING = from_the_paper(
    "fine-tuning",
    Original.FINE_TUNING,
    "Its batch size is 16 for ScilitBERT and RoBERTa on the Journal Finder.",
    ["setting", "both tasks"],
    [
        *(("learning rate", "3e-5"), ("beta1", "0.9"), ("beta2", "0.999"), ("epochs", 3)),
        *(("weight decay", "0.01"), ("fp16", "true"), ("batch size", 10)),
    ],
)
PAPER_SHARES = {
    **{"UNCERTAIN": 12.0, "medical": 10.9, "biology": 6.6, "physics": 5.6, "engineering": 5.5},
    **{"computer science": 4.6, "diseases": 4.2, "food": 3.3, "environment": 3.2},
    **{"chemistry": 3.2, "body": 3.0, "visualization": 2.8, "materials": 2.7, "health": 2.1},
    **{"psychology": 1.9, "education": 1.8, "data science": 1.7, "industry": 1.6},
    **{"social sciences": 1.4, "other": 21.9},
}
PAPER_CATEGORIES = from_the_paper(
    "categories",
    Original.CATEGORIES,
    "The largest of its 45 categories, into which it maps 243 topics.",
    ["category", "share"],
    [(name, f"{share:.1f}%") for name, share in PAPER_SHARES.items()],
)
DISTANCES = Caption(
    "journal-distances",
    "Distances between the centroids of the largest journals.",
    "Pale cells are journals that overlap. The columns are numbered as the rows.",
)
JOURNALS = Caption(
    "journal-spread",
    "Journals, the most compact first.",
    "Two journals overlap where their centroids are closer than the median distance of one's "
    "articles to its own centroid.",
)
PIPELINE = Caption(
    "categories-pipeline",
    "How the corpus is sorted into categories.",
    "Read from the left; the numbers are this run's.",
    Original.PIPELINE,
)
CATEGORIES = Caption(
    "categories",
    "The corpus by category.",
    "The shares show what ScilitBERT has read most of, as far as the classifier can tell.",
    Original.CATEGORIES,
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
    rows = []
    for name, own in table[table["split"] == "test"].groupby("model", sort=False):
        scores = [over_seeds(own[own["metric"] == metric]) for metric in METRICS]
        time = own[own["metric"] == "ms_a_sample"]["value"].median()
        rows.append([name, *scores, f"{time:.2f}", about["devices"][name]])
    rows += [[name, *["missing"] * len(header)] for name in about["missing"]]
    caption = Caption(
        task,
        f"{TASKS[task]}: test scores in percent.",
        "With the standard deviation where there are several seeds. “Top 5” is how often the right "
        "answer is among the first five. Times compare only on the same device.",
        Original.SCORES,
    )
    reading = f"On {'167 journals of MDPI' if task == 'journals' else '243 Web of Science topics'}."
    tables = [
        Table(caption, [*header, "on"], rows),
        from_the_paper(task, Original.SCORES, reading, header, PAPER_SCORES[task]),
        _tuning(facts, task),
        *[PAPER_TUNING] * (task == "journals"),
    ]
    return Section(
        TASKS[task],
        f"From a title and abstract, one of {about['labels']:,} {task}, with {about['train']:,} "
        f"articles to learn from and {about['test']:,} that ScilitBERT never read. The model "
        "without pretraining shows what pretraining adds, and TF-IDF what words alone give."
        + f" The finder uses {about.get('chosen')}, which did best on dev."
        * ("chosen" in about),
        _curves(task, about.get("curves", {})),
        tables,
        found.notes,
        quality=_accuracy(found, task),
    )


def _accuracy(found: Found, task: str) -> str:
    table = found.tables[task]
    tested = table[(table["split"] == "test") & (table["metric"] == "accuracy")]
    means = tested.groupby("model")["value"].mean()
    if not {OWN, UNTRAINED, "tf-idf"} <= set(means.index):
        return ""
    variances = 100**2 * means * (1 - means) / found.about["test"]

    def against(subject: str, rival: str, name: str) -> str:
        """The finder is one fixed classifier, so its interval need not cover seeds."""
        ours, theirs = (
            100 * tested[tested["model"] == m]["value"].to_numpy() for m in (subject, rival)
        )
        variance = variances[[subject, rival]].sum()
        lead = lead_with_interval((ours - theirs).tolist(), variance, seeded=subject != FINDER)
        return compared(name, Estimate(*lead), "points", 1)

    verdicts = [
        against(OWN, UNTRAINED, "the same model without pretraining"),
        against(OWN, "tf-idf", "TF-IDF"),
    ]
    text = f"Among {found.about['labels']:,} {task}, ScilitBERT's accuracy is {means[OWN]:.1%}."
    text += f" It {listed(verdicts)}."
    if FINDER in means:
        text += (
            f" The finder's is {means[FINDER]:.1%}, which {against(FINDER, 'tf-idf', 'TF-IDF')}."
        )
    return text


def _curves(task: str, curves: dict[str, list[dict[str, float]]]) -> list[Figure]:
    caption = Caption(
        f"{task}-curves",
        f"{TASKS[task]}: accuracy on dev during fine-tuning.",
        "With the first seed. `check_steps` sets how often it is scored.",
    )
    rows = [(name, each["step"], each["micro_f1"]) for name, own in curves.items() for each in own]
    data, figures = DataFrame(rows, columns=["model", "step", "accuracy"]), list[Figure]()
    if rows:
        with chart(figures, caption, data, "step", "accuracy") as axes:
            for name, own in data.groupby("model", sort=False):
                axes.plot(own["step"], own["accuracy"], marker="o", label=name)
            axes.legend()
    return figures


def _tuning(facts: Facts, task: str) -> Table:
    settings = getattr(facts.config.scilit.fine_tuning, task).model_dump(exclude_none=True)
    caption = Caption(
        f"{task}-fine-tuning",
        f"{TASKS[task]}: fine-tuning settings.",
        "Every encoder is fine-tuned with these settings and AdamW.",
        Original.FINE_TUNING,
    )
    rows = [(name.replace("_", " "), value) for name, value in settings.items()]
    return Table(caption, ["setting", "this run"], rows, folded=True)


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
    caption = Caption(
        "journal-map",
        "Articles that the finder was not trained on, by UMAP in two dimensions.",
        "Journals whose colours mingle are hard to tell apart; the smaller journals are grey."
        + f" A sample of {len(shown):,} of {len(points):,} is drawn." * (len(shown) < len(points)),
    )
    with canvas(figures, caption, shown, height=5.4, wide=True) as drawing:
        axes = drawing.add_subplot(xticks=[], yticks=[], frame_on=False)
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
    heatmap(figures, DISTANCES, matrix, wide=True)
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
        "1.18). UMAP preserves neighbourhoods, so only small distances are meaningful.",
        figures,
        [Table(JOURNALS, header, rows, folded=True)],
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
        [_pipeline(found, facts.config.scilit.categories.margin)],
        [Table(CATEGORIES, ["category", "articles", "share"], rows), PAPER_CATEGORIES],
        found.notes,
    )


def _pipeline(found: Found, margin: float) -> Figure:
    table, about = found.tables["categories"], found.about
    sure = table[table["category"] != "UNCERTAIN"]
    lead = f"{{:,}} lead by {margin:g} or more;\nthe rest are UNCERTAIN"
    steps = [
        ("abstracts", about["sorted"], "{:,}\nabstracts"),
        ("topics", about["topics"], "ScilitBERT scores\n{:,} topics"),
        ("certain", int(sure["articles"].sum()), lead),
        ("categories", len(sure), "their topics give\n{:,} categories"),
    ]
    data = DataFrame([step[:2] for step in steps], columns=["step", "count"])
    figures: list[Figure] = []
    with canvas(figures, PIPELINE, data, height=1.15, wide=True) as drawing:
        axes = sheet(drawing, len(steps), 1)
        for x, (step, count, text) in enumerate(steps):
            box(axes, (x, 0), text.format(count), "model" if step == "topics" else "data")
            if x:
                arrow(axes, (x - 0.6, 0), (x - 0.4, 0))
    return figures[0]


SECTIONS = (journals_section, topics_section, map_section, categories_section)
