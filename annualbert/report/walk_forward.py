"""Each labelled, dated table, predicted year by year."""

from collections.abc import Mapping
from typing import Any

from pandas import isna

from annualbert.analyses.mining.intervals import Estimate
from annualbert.config.evaluation import EVERY_YEAR, OWN_YEAR
from annualbert.report.claims import compared
from annualbert.report.facts import Facts
from annualbert.report.section import Caption, Section, Table, in_points

HEADER = ("year", "model", "checkpoint", "texts", "already read", "macro F1", "over TF-IDF")


def walk_forward_section(facts: Facts) -> Section | None:
    if not (
        found := facts.found("walk_forward", text=["task", "year", "id", "label", "predicted"])
    ):
        return None
    tables, verdicts = [], []
    for task, scores in found.tables["walk_forward"].groupby("task", sort=False):
        caption = Caption(
            f"walk-forward-{task}",
            f"Macro F1 on {task}, in percent.",
            "With 95% intervals over the texts. “Already read” counts those that the model's "
            "corpus held word for word, without their labels.",
        )
        rows = scores.to_dict("records")
        tables.append(Table(caption, HEADER, [_cells(row) for row in rows]))
        verdicts += [_quality(r) for r in rows if (r["year"], r["model"]) == (EVERY_YEAR, OWN_YEAR)]
    return Section(
        "Predicting forward",
        "Each year is predicted from the labels before it. M_t is the last model finished before "
        "that year. The series' last model has read the years that it predicts, so its lead over "
        "M_t shows how much lookahead would inflate the score.",
        tables=tables,
        notes=found.notes,
        quality=" ".join(verdicts),
    )


def _cells(row: Mapping[str, Any]) -> list[object]:
    return [
        *(row["year"], row["model"], "" if isna(row["checkpoint"]) else row["checkpoint"]),
        int(row["examples"]),
        "" if isna(row["already_read"]) else int(row["already_read"]),
        in_points(row["macro_f1"], row["low"], row["high"]),
        "" if isna(row["over_tf_idf"]) else in_points(*_lead(row)),
    ]


def _lead(row: Mapping[str, Any]) -> tuple[float, float, float]:
    return row["over_tf_idf"], row["over_low"], row["over_high"]


def _quality(row: Mapping[str, Any]) -> str:
    lead = Estimate(*(100 * each for each in _lead(row)))
    verdict = compared("TF-IDF", lead, "points of macro F1", 1)
    return (
        f"Predicting {row['task']} forward, the series {verdict}; its models had read "
        f"{int(row['already_read']):,} of the {int(row['examples']):,} texts."
    )
