"""How the shared vocabulary grew."""

from annualbert.report.section import Facts, Figure, Section, Table, chart
from annualbert.vocabulary.reserved import FIRST_WORD


def vocabulary_section(facts: Facts) -> Section:
    config, vocabularies = facts.config, facts.prepared.vocabularies
    years = list(vocabularies)
    known = [vocabularies[year]["size"] - FIRST_WORD for year in years]
    new = [vocabularies[year]["new"] for year in years]

    figures: list[Figure] = []
    with chart(figures, "Words that each year's model knows.", "year", "words") as axes:
        axes.plot(years, known, marker="o")
        axes.set_ylim(0, 1.08 * max([1, *known]))
    if len(years) > 1:
        caption = "Words that reached the threshold in each year after the first."
        with chart(figures, caption, "year", "new words") as axes:
            axes.bar(years[1:], new[1:])

    text = (
        f"A word enters once the abstracts so far hold it {config.vocab.min_count} times, and "
        f"keeps its id from then on. By {years[-1]} there are {known[-1]:,} words."
    )
    if config.vocabulary_through > years[0]:
        text += (
            f" Words counted through {config.vocabulary_through} are there from the start, so "
            "the word lists of the models before that year look ahead."
        )
    rows = list(zip(map(str, years), known, new, strict=True))
    table = Table("The numbers behind these figures", ["year", "words", "new"], rows, folded=True)
    return Section("Vocabulary", text, figures, [table])
