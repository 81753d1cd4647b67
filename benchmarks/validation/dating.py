"""Dating should err by less than a ridge regression on TF-IDF."""

from collections.abc import Iterator

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from annualbert import Series
from annualbert.storage.files import write_if_changed
from benchmarks.validation.projects import Projects
from benchmarks.validation.result import Result

DATING = "results/mining/dating.csv"
TEXTS = 2000


def robotics(projects: Projects) -> Iterator[Result]:
    """The same held-out abstracts for both, from the series' own table."""
    folder = projects.whole(DATING) / "mining"
    guesses = pd.read_csv(folder / "dating_guesses.csv")
    guesses = guesses.merge(guesses.loc[[0], ["first", "last"]]).query("year % 2 == 0")
    guesses["miss"] = (guesses["guess"] - guesses["year"]).abs() * guesses["papers"]
    sums = guesses.groupby("method")[["miss", "papers"]].sum()
    error = sums["miss"] / sums["papers"]
    measure = f"{sums['papers'].iloc[0]:,} robotics abstracts of the even years"
    yield _result(measure, error["calibrated"], error["TF-IDF ridge"], 3.00)
    error = pd.read_csv(folder / "dating.csv").groupby("method")["error"].first()
    yield _result("all years, weighed alike", error["calibrated"], error["TF-IDF ridge"], 3.00)


def speeches(projects: Projects) -> Iterator[Result]:
    """Every fifth country is kept from the series and from the ridge."""
    table = pd.read_json(projects.file("corpora/un-debates.jsonl.gz"), lines=True)
    unseen = pd.factorize(table["id"].str.partition("-")[0], sort=True)[0] % 5 == 0
    seen, file = table[~unseen], projects.folder / "speeches.jsonl"
    write_if_changed(file, seen.to_json(orient="records", lines=True).encode())
    short = {"base": {"epochs": 1}, "later": {"epochs": 1}, "tokens_per_year": 600_000}
    settings = {"years": {"base": 2006, "last": 2024, "step": 9}, "corpus": {"name": "speeches"}}
    results = projects.made(
        "speeches", file, DATING, training=short, mining={"heldout_papers": 600}, **settings
    )
    test = table[unseen].query("year % 2 == 0").sample(TEXTS, random_state=0).reset_index()
    ridge = make_pipeline(TfidfVectorizer(sublinear_tf=True), Ridge()).fit(
        seen["text"], seen["year"]
    )
    guesses = (
        Series(results).date(test["text"])["year"],
        ridge.predict(test["text"]).clip(1998, 2024),
    )
    ours, simple = (float((test["year"] - each).abs().mean()) for each in guesses)
    yield _result(f"{TEXTS:,} passages of unseen countries' speeches", ours, simple, 3.79)


def _result(texts: str, ours: float, ridge: float, known: float) -> Result:
    reached, target = bool(ours < min(ridge, known)), f"under it, and under {known:.2f}"
    return Result(
        f"years of error on {texts}", f"{ours:.2f}", f"TF-IDF ridge: {ridge:.2f}", target, reached
    )
