"""Table 2 and Fig. 3."""

from annualbert.evaluation.tasks.datasets import PAPER_TASKS
from annualbert.report.section import Facts, Figure, Found, Section, Table, heatmap, over_seeds

METRICS = {"macro_f1": "macro F1", "micro_f1": "micro F1", "weighted_f1": "weighted F1"}
PAPER_MODELS = ("BERT", "BioBERT", "SciBERT", "BiomedBERT", "M_t", "M_all")
PAPER_SCORES = {
    "scierc_rel": (85.96, 87.18, 87.21, 86.96, 87.60, 86.49),
    "acl_arc": (76.22, 75.97, 80.32, 79.53, 79.88, 81.80),
    "scicite": (85.20, 86.63, 86.33, 86.33, 85.77, 85.09),
    "arxiv_major": (88.83, 88.96, 90.69, 89.95, 91.41, 91.12),
    "arxiv_sub": (44.48, 45.31, 57.03, 51.60, 58.24, 57.99),
    "arxiv_cross_field": (83.58, 85.42, 87.85, 85.82, 92.13, 83.99),
    "scierc_ner": (59.69, 63.61, 62.55, 61.84, 60.96, 60.80),
    "scienceexamcer": (80.53, 82.88, 82.13, 80.69, 77.69, 78.28),
    "scienceie": (33.56, 34.86, 33.97, 34.40, 33.95, 30.93),
    "arxiv_rel": (86.79, 87.64, 89.18, 87.44, 89.52, 90.43),
}


def tasks_section(facts: Facts) -> Section | None:
    if not (found := facts.found("tasks", text=["task", "model"])):
        return None
    tasks = found.about["tasks"]
    usual = (
        "Test F1 in percent, as mean ± standard deviation over seeds: macro F1 for labels, and "
        "micro F1 on whole spans for entities."
    )
    paper = [[task.title, *(f"{f1:.2f}" for f1 in PAPER_SCORES[task.name])] for task in PAPER_TASKS]
    sizes = [
        [about["title"], about["train"], about["dev"], about["test"], _checkpoint(found, task)]
        for task, about in tasks.items()
    ]
    tables = [
        _scores(found, None, usual),
        Table(
            "The paper's figures (its Table 2), not this run's. It does not say which F1 they are; "
            "for BERT on ACL-ARC, it is micro F1 that this harness reproduces.",
            ["task", *PAPER_MODELS],
            paper,
            quoted=True,
        ),
        *(_scores(found, metric, f"The same by {name}") for metric, name in METRICS.items()),
        Table(
            "Examples, and the year of M_t",
            ["task", "train", "dev", "test", "M_t"],
            sizes,
            folded=True,
        ),
    ]
    return Section(
        "Tasks",
        "Each model is fine-tuned on each task, stopped where it did best on dev, and scored once "
        "on test. M_t is the series' model of the data set's year. An encoder has shown something "
        "only where it beats TF-IDF by more than its spread.",
        tables=tables if tasks else [],
        notes=found.notes,
    )


def _scores(found: Found, metric: str | None, caption: str) -> Table:
    table, missing = found.tables["tasks"], found.about["missing"]
    models = list(dict.fromkeys(table["model"]))
    test = table[table["split"] == "test"]
    rows = []
    for task, about in found.about["tasks"].items():
        own = test[(test["task"] == task) & (test["metric"] == (metric or about["metric"]))]
        cells = [over_seeds(own[own["model"] == model]) for model in models]
        rows.append([about["title"], *cells, *["missing"] * len(missing)])
    return Table(caption, ["task", *models, *missing], rows, folded=metric is not None)


def _checkpoint(found: Found, task: str) -> str:
    table = found.tables["tasks"]
    return next(iter(table[(table["task"] == task) & (table["model"] == "M_t")]["checkpoint"]), "")


def vocabularies_section(facts: Facts) -> Section | None:
    if not (found := facts.found("vocabularies", text=["first", "second"])):
        return None
    table = found.tables["vocabularies"]
    names = list(dict.fromkeys(table["first"]))
    figures: list[Figure] = []
    for column, case in [("jaccard", "as they are cased"), ("jaccard_uncased", "in lower case")]:
        matrix = table.pivot(index="first", columns="second", values=column).loc[names, names]
        if len(names) > 1:
            heatmap(figures, f"Jaccard similarity of the vocabularies, {case}.", matrix, digits=2)
    return Section(
        "Vocabularies compared",
        "Entries that two vocabularies share, over those that either has, once subword markers and "
        "special tokens are removed. The paper's figures (its Fig. 3): about 0.2 between BERT and "
        "the scientific models, about 0.3 among those, and 1 between BERT and BioBERT.",
        figures,
        notes=found.notes,
    )


SECTIONS = (tasks_section, vocabularies_section)
