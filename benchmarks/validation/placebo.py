"""With false years, nothing should be found."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from annualbert import Series
from annualbert.analyses.mining.placebo.questions import same_year
from annualbert.analyses.mining.placebo.table import ALLOWED, ALLOWED_OVER_CHANCE
from annualbert.storage.tables import read_csv
from benchmarks.validation.projects import Projects
from benchmarks.validation.result import Result

TEXTS, FOUND_AMONG = 1000, 300


def changes(projects: Projects) -> Iterator[Result]:
    table = read_csv(projects.three("results/mining/placebo.csv") / "mining/placebo.csv")
    real = table[table["years"] == "real"].set_index("question")["share"]
    for row in table[table["years"] == "shuffled"].to_dict("records"):
        if (question := row["question"]) in real:
            yield Result(
                f"called real with shuffled years: {question}",
                f"{row['share']:.1%} of {row['asked']:,}",
                f"real years: {real[question]:.1%}",
                f"at most {ALLOWED:.0%}",
                row["share"] <= ALLOWED,
            )


def vectors(projects: Projects) -> Iterator[Result]:
    series, even = Series(projects.whole()), projects.abstracts.query("year % 2 == 0")
    texts = even["text"].sample(TEXTS, random_state=0).tolist()
    false = np.random.default_rng(0).choice(series.years, TEXTS)
    ours, raw = (
        same_year(series.embed(texts, false, aligned=a), false) / TEXTS for a in (True, False)
    )
    chance = 1 / len(series.years)
    yield Result(
        f"the nearest neighbour shares a false year (chance {chance:.1%})",
        f"{ours:.1%}",
        f"not aligned: {raw:.1%}",
        f"at most {chance + ALLOWED_OVER_CHANCE:.1%}",
        ours <= chance + ALLOWED_OVER_CHANCE,
    )

    def similar(first: list[str], second: list[str], **how: Any) -> np.ndarray:
        a, b = (normalize(series.embed(each, series.years[-1], **how)) for each in (first, second))
        return a @ b.T

    some = texts[:FOUND_AMONG]
    ways: list[dict[str, Any]] = [{}, {"pooling": "cls", "aligned": False}]
    shifted = [f"Here {text}" for text in some]
    ours, cls = (
        np.mean(similar(shifted, some, **how).argmax(1) == range(len(some))) for how in ways
    )
    measure = f"a text with a word put in front finds itself among {FOUND_AMONG}"
    yield Result(measure, f"{ours:.1%}", f"[CLS]: {cls:.1%}", "at least 99%", ours >= 0.99)

    start = " ".join(texts[-3:])
    ends = [[f"{start} {text}" for text in texts[n : n + 50]] for n in (0, 50)]
    ours, cls = ((similar(*ends, **how).diagonal() < 1 - 1e-4).mean() for how in ways)
    measure = "another end moves a long text's vector"
    yield Result(measure, f"{ours:.0%}", f"[CLS]: {cls:.0%}", "100%", ours == 1)
