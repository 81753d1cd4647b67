"""Table 2 and Fig. 3."""

from collections.abc import Iterator

from annualbert.analyses.evaluation.tasks.datasets import PAPER_TASKS
from annualbert.analyses.evaluation.tasks.examples import LEADING
from annualbert.config.evaluation import OWN_YEAR, frozen
from annualbert.report.claims import listed
from annualbert.report.drawing import heatmap
from annualbert.report.facts import Facts, Found
from annualbert.report.originals import Original
from annualbert.report.section import (
    Caption,
    Figure,
    Section,
    Table,
    from_the_paper,
    in_points,
    over_seeds,
)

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
    usual = Caption(
        "tasks",
        "Weighted F1 on each task's test, in percent.",
        "Mean ± standard deviation over the seeds, where there are several. Entities are scored on "
        "whole spans. Compare along a row.",
        Original.TASKS,
    )
    paper = [[task.title, *(f"{f1:.2f}" for f1 in PAPER_SCORES[task.name])] for task in PAPER_TASKS]
    sizes = [
        [about[key] for key in ("title", "train", "dev", "test")]
        + [_checkpoint(found, task), about.get("reason", "")]
        for task, about in tasks.items()
    ]
    reading = "The paper does not say which kind of F1 these are."
    examples = Caption(
        "task-sizes",
        "Examples in each task, and the model that is its M_t.",
        "A small test set makes a score uncertain beyond its spread over the seeds.",
    )
    tables = [
        _scores(found, LEADING, usual),
        *_leads(found),
        *_unknown(found),
        from_the_paper("tasks", Original.TASKS, reading, ["task", *PAPER_MODELS], paper),
        *(_scores(found, metric, _by_metric(metric), folded=True) for metric in METRICS),
        Table(examples, ["task", "train", "dev", "test", "M_t", "why"], sizes),
        *_commits(found),
    ]
    return Section(
        "Tasks",
        "Each model is fine-tuned on each task, stopped where it did best on dev, and scored once "
        "on test. “Frozen” is its mean vectors under a linear classifier. M_t is a model of the "
        "series, which a table below names for each task.",
        tables=tables if tasks else [],
        notes=found.notes,
        quality=" ".join(filter(None, [_against_tf_idf(found), *_beside(found, facts)])),
    )


def _commits(found: Found) -> list[Table]:
    rows = [[name, commit] for name, commit in found.about.get("commits", {}).items() if commit]
    caption = Caption(
        "task-baselines",
        "The baselines' commits on the Hugging Face Hub.",
        "Give one as that baseline's `revision` to get the same weights.",
    )
    return [Table(caption, ["baseline", "commit"], rows, folded=True)] if rows else []


def _by_metric(metric: str) -> Caption:
    reading = {
        "macro_f1": "Every label weighs the same, so rare labels count most.",
        "micro_f1": "Every example weighs the same; with one label each, it is the accuracy.",
        "weighted_f1": "Each label weighs as much as it has examples.",
    }
    name = f"tasks-{metric.replace('_', '-')}"
    return Caption(name, f"Test {METRICS[metric]} on each task, in percent.", reading[metric])


def _against_tf_idf(found: Found) -> str:
    sentences, tasks = [], found.about["tasks"].values()
    for model, subject in {OWN_YEAR: "Fine-tuned", frozen(OWN_YEAR): "Frozen"}.items():
        leads = {t["title"]: t["leads"][model] for t in tasks if model in t.get("leads", ())}
        shown = {title: own["lead"] for title, own in leads.items() if own["established"]}
        verdicts = [
            f"{verb} TF-IDF on {listed(titles)}"
            for verb, sign in (("beats", 1), ("loses to", -1))
            if (titles := [title for title, lead in shown.items() if sign * lead > 0])
        ]
        if open_ := len(leads) - len(shown):
            why = ", with one seed" * all(own["low"] is None for own in leads.values())
            verdicts.append(
                f"is not shown to differ from TF-IDF on {open_} of {len(leads)} task(s){why}"
            )
        sentences += [f"{subject}, the series {'; it '.join(verdicts)}."] * bool(leads)
    return " ".join(sentences)


def _beside(found: Found, facts: Facts) -> Iterator[str]:
    """The other encoders, and what favours the series."""
    table = found.tables["tasks"].query(f"split == 'test' and metric == '{LEADING}'")
    means = table.dropna(subset="seed").pivot_table("value", "task", "model").dropna().mean()
    if len(means := means.dropna()) > 1:
        scores = [f"{100 * score:.1f} for {model}" for model, score in means.items()]
        yield f"The mean F1 after fine-tuning, which has no interval, is {listed(scores)}."
    drawn = {task.name for task in PAPER_TASKS if task.drawn} & found.about["tasks"].keys()
    if drawn and not facts.config.evaluation.arxiv.heldout_test:
        yield "In pretraining the series read most test texts of the tasks drawn from the corpus."


def _leads(found: Found) -> list[Table]:
    caption = Caption(
        "tasks-leads",
        "Each model's lead over TF-IDF, in points of weighted F1.",
        "The 95% intervals cover the test examples and the seeds, with a Bonferroni correction for "
        "the number of tasks. A single seed gives no interval. A lead is established if its "
        "interval excludes zero and the better method also beats chance.",
    )
    rows = [
        [
            task["title"],
            model,
            f"{100 * own['lead']:.1f}"
            if own["low"] is None
            else in_points(own["lead"], own["low"], own["high"]),
            "yes" if own["established"] else "no",
        ]
        for task in found.about["tasks"].values()
        for model, own in task.get("leads", {}).items()
    ]
    header = ["task", "model", "lead", "established"]
    return [Table(caption, header, rows, folded=True)] if rows else []


def _unknown(found: Found) -> list[Table]:
    caption = Caption(
        "tasks-unknown",
        "What each model reads as [UNK], in percent.",
        "The share of the test's tokens or, in an entity task, of the entities that hold an [UNK].",
    )
    table = (
        found.tables["tasks"].query("metric == 'unknown_share'").drop_duplicates(["task", "model"])
    )
    table = table[table["seed"].notna()]
    only = found._replace(tables={"tasks": table}, about=found.about | {"missing": []})
    return [_scores(only, "unknown_share", caption)] if len(table) else []


def _scores(found: Found, metric: str, caption: Caption, folded: bool = False) -> Table:
    table, missing = found.tables["tasks"], found.about["missing"]
    test = table[(table["split"] == "test") & (table["metric"] == metric)]
    models, rows = list(dict.fromkeys(table["model"])), []
    for task, about in found.about["tasks"].items():
        own = test[test["task"] == task]
        runs = [own[own["model"] == model] for model in models]
        cells = [over_seeds(seeds) if len(seeds) else "left out" for seeds in runs]
        rows.append([about["title"], *cells, *["missing"] * len(missing)])
    return Table(caption, ["task", *models, *missing], rows, folded=folded)


def _checkpoint(found: Found, task: str) -> str:
    table = found.tables["tasks"]
    return next(
        iter(table[(table["task"] == task) & (table["model"] == OWN_YEAR)]["checkpoint"]), ""
    )


def vocabularies_section(facts: Facts) -> Section | None:
    if not (found := facts.found("vocabularies", text=["first", "second"])):
        return None
    table = found.tables["vocabularies"]
    names = list(dict.fromkeys(table["first"]))
    figures: list[Figure] = []
    for column, case in [("jaccard", "as they are cased"), ("jaccard_uncased", "in lower case")]:
        matrix = table.pivot(index="first", columns="second", values=column).loc[names, names]
        if len(names) > 1:
            caption = Caption(
                f"vocabularies-{column.replace('_', '-')}",
                f"Jaccard similarity of the vocabularies, {case}.",
                "1 is the same list, and 0 is no entry in common.",
                Original.VOCABULARIES,
            )
            heatmap(figures, caption, matrix, digits=2)
    return Section(
        "Vocabularies compared",
        "Entries that two vocabularies share, over those that either has, once subword markers and "
        "special tokens are removed. The paper's figures (its Fig. 3): about 0.2 between BERT and "
        "the scientific models, about 0.3 among those, and 1 between BERT and BioBERT.",
        figures,
        notes=found.notes,
    )


SECTIONS = (tasks_section, vocabularies_section)
