"""How the shared vocabulary grew."""

from pandas import DataFrame

from annualbert.report.drawing import chart
from annualbert.report.facts import Facts
from annualbert.report.section import Caption, Figure, Section

KNOWN = Caption(
    "vocabulary-size",
    "Words in the vocabulary, by year.",
    "No word ever leaves, so the line can only rise.",
)
NEW = Caption(
    "vocabulary-growth",
    "Words that reached the threshold in each year after the first.",
    "More text brings more words, so read it beside the size of the corpus.",
)


def vocabulary_section(facts: Facts) -> Section:
    config, vocabularies = facts.config, facts.prepared.vocabularies
    rows = [(year, each["known"], each["new"]) for year, each in vocabularies.items()]
    years, known, new = zip(*rows, strict=True)
    data = DataFrame(rows, columns=["year", "words", "new"])

    figures: list[Figure] = []
    with chart(figures, KNOWN, data[["year", "words"]], "year", "words") as axes:
        axes.plot(years, known, marker="o")
        axes.set_ylim(0, 1.08 * max([1, *known]))
    if len(years) > 1:
        with chart(figures, NEW, data[["year", "new"]][1:], "year", "new words") as axes:
            axes.bar(years[1:], new[1:], 0.8 * config.years.step)

    text = f"{entry_rule(facts)} A word keeps its id from then on."
    if facts.borrows_tokenizer:
        text = (
            f"{entry_rule(facts)} This list gives the counts and the new words. The models keep "
            "the starting model's tokenizer, and read any word in its pieces."
        )
    finding = f"The vocabulary has {known[-1]:,} words."
    if known[0] < known[-1]:
        finding = (
            f"The vocabulary grows from {known[0]:,} words in {years[0]} to {known[-1]:,} in "
            f"{years[-1]}."
        )
    if config.vocabulary_through > years[0]:
        finding += (
            f" Words counted through {config.vocabulary_through} are there from the start, so "
            "the word lists of the models before that year look ahead."
        )
    return Section("Vocabulary", f"{text} {finding}", figures, background=finding)


def entry_rule(facts: Facts) -> str:
    rule = f"A word enters once the {{counted}} so far hold it {facts.config.vocab.min_count} times"
    whole = any(
        year["heldout"] and year["cut"] < year["papers"] for year in facts.intake["years"].values()
    )
    return facts.terms.fill(rule + ", not counting {papers} that are held out whole" * whole + ".")
