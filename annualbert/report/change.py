"""Followed words' change of meaning, the most prescient documents, and the placebo."""

from collections.abc import Callable

from pandas import DataFrame, isna

from annualbert.report.drawing import chart
from annualbert.report.facts import Facts
from annualbert.report.section import Caption, Figure, Section, Table
from annualbert.series.plots import ONE_CHAIN, change_line

DOCUMENTS_A_YEAR, WORDS_A_YEAR = 3, 10
EXAMPLES = Caption(
    "change-examples",
    "Sentences behind those points.",
    "They are drawn at random, each from another {paper}. `annualbert examples` shows more.",
)
PRESCIENT = Caption(
    "prescient-documents",
    "Each year's most prescient {papers}, and the words that made them so.",
    "Prescience is in nats a word. prescience.csv has every {paper} that was scored.",
)
PRESCIENT_WORDS = Caption(
    "prescient-words",
    "The words of each year that later became much less surprising.",
    "They are ranked by the fall in surprise for each use, times the square root of their uses.",
)
PLACEBO = Caption(
    "placebo",
    "The share of changes that are called real, with the real years and with shuffled ones.",
    "For `embed`, the share of texts whose nearest neighbour has the same false year.",
)


def changes_section(facts: Facts) -> Section | None:
    if not (found := facts.found("changes", ["word", "id", "sentence"])):
        return None
    figures: list[Figure] = []
    replicated = facts.config.replicates > 1
    measured = found.tables["changes"].dropna(subset="since")
    for number, (word, rows) in enumerate(measured.groupby("word", sort=False), start=1):
        reading = "A change is real where it is above the floor and its 95% band above zero."
        title = f"“{word}”, against its uses in the period to {rows['since'].iloc[0]:.0f}."
        caption = Caption(f"change-{number}", title, reading if replicated else ONE_CHAIN)
        with chart(figures, caption, rows, "year", "change") as axes:
            change_line(axes, rows)
            axes.legend()
    examples = found.tables["examples"]
    table = Table(facts.worded(EXAMPLES), [*examples], _cells(examples), folded=True)
    text = facts.terms.fill(
        "The last model reads a word's sentences from every year. Its change is how much more "
        "alike the uses are within two periods than across them. The noise floor is the 95th "
        "percentile of that change when the {papers} are shuffled between the two periods."
    )
    notes = found.notes or ["No word is followed. Name yours in `mining.words`."] * examples.empty
    return Section("Change of meaning", text, figures, [table] * (not examples.empty), notes)


def prescience_section(facts: Facts) -> Section | None:
    if not (found := facts.found("prescience", ["id", "title", "words", "word"])):
        return None
    documents, words = found.tables["prescience"], found.tables["prescient_words"]
    leading = documents.dropna(subset="prescience").groupby("year").head(DOCUMENTS_A_YEAR)
    rows = [
        (str(row["year"]), row["id"], row["title"], _with_interval(row), row["words"])
        for row in leading.to_dict("records")
    ]
    header = ["year", "id", "title", "prescience", "words"]
    by_year = [
        (str(year), ", ".join(own["word"][:WORDS_A_YEAR])) for year, own in words.groupby("year")
    ]
    tables = [
        Table(facts.worded(PRESCIENT), header, rows),
        Table(PRESCIENT_WORDS, ["year", "words"], by_year),
    ]
    text = facts.terms.fill(
        "How much less a {paper} surprises the model of "
        f"{found.about['horizon']} year(s) later than the last model before it. This looks ahead "
        "on purpose, so it cannot have been known at the time. Up to "
        f"{max(documents['year'].value_counts(), default=0):,} {{papers}} a year were scored."
    )
    single = ["With one chain there are no intervals, and another seed may change the order."]
    notes = found.notes + single * (facts.config.replicates == 1)
    return Section("Prescience", text, [], tables * bool(rows), notes)


def _with_interval(row: dict) -> str:
    interval = "" if isna(row["low"]) else f" [{row['low']:.2f}, {row['high']:.2f}]"
    return f"{row['prescience']:.2f}{interval}"


def placebo_section(facts: Facts) -> Section | None:
    if not (found := facts.found("placebo")):
        return None
    data = found.tables["placebo"]
    rows = [
        (
            r.question,
            r.years,
            r.asked,
            f"{r.share:.1%}",
            "" if isna(r.allowed) else f"{r.allowed:.0%}",
        )
        for r in data.itertuples()
    ]
    table = Table(PLACEBO, ["question", "years", "asked", "found", "allowed"], rows)
    text = facts.terms.fill(
        "Each replicate was trained again from its first model, on the later {papers} dealt out to "
        "the years at random. Any change that is found there is a false positive."
    )
    quality = " ".join(found.notes) or "With shuffled years, no more is found than chance allows."
    return Section("Placebo", text, [], [table], found.notes, quality=quality)


def _cells(table: DataFrame) -> list[list[str]]:
    return table.astype(str).to_numpy().tolist()


SECTIONS: list[Callable[[Facts], Section | None]] = [
    changes_section,
    prescience_section,
    placebo_section,
]
