"""The corpus by field and year (the paper's Fig. 2), and what became of every paper."""

from collections import Counter

from annualbert import layout
from annualbert.report.section import COLOURS, Facts, Figure, Section, Table, chart

ROUTES = {
    "latex": "LaTeX",
    "latexml": "LaTeXML",
    "html": "HTML",
    "pdf": "PDF",
    "abstract": "abstract only",
}


def corpus_section(facts: Facts) -> Section:
    corpus = facts.prepared.corpus
    years, fields = list(corpus), _papers_by_field(facts)
    sentences = [corpus[year]["sentences"] for year in years]
    packed = {
        int(year): counts
        for name, packs in facts.prepared.tokens.items()
        if name != layout.ONE_TIME
        for year, counts in packs[0]["years"].items()
    }
    tokens = [packed[year]["tokens"] for year in years]

    figures: list[Figure] = []
    caption = "Papers by year and by the field of their primary category."
    with chart(figures, caption, "year", "papers") as axes:
        bottom, bars = [0] * len(years), []
        for counts in fields.values():
            bars.append(axes.bar(years, counts, bottom=bottom))
            bottom = [below + count for below, count in zip(bottom, counts, strict=True)]
        axes.set_ylim(0, 1.05 * max([1, *bottom]))
        labels = [name if len(name) < 25 else name[:23] + "…" for name in fields]
        axes.legend(bars[::-1], labels[::-1], loc="upper left", bbox_to_anchor=(1, 1))
    for name, values in (("sentences", sentences), ("tokens", tokens)):
        caption = f"{name.capitalize()} by year after cleaning, held-out papers included."
        with chart(figures, caption, "year", name) as axes:
            axes.bar(years, values)

    rows = [
        [
            str(year),
            corpus[year]["papers"],
            sentences[index],
            tokens[index],
            f"{packed[year]['unknown'] / max(tokens[index], 1):.1%}",
            *(counts[index] for counts in fields.values()),
        ]
        for index, year in enumerate(years)
    ]
    header = ["year", "papers", "sentences", "tokens", "[UNK]", *fields]
    return Section(
        "Corpus",
        f"{sum(each['papers'] for each in corpus.values()):,} papers, {sum(sentences):,} sentences "
        f"and {sum(tokens):,} tokens. M_{facts.config.years.modelled[0]} takes every earlier year "
        "too. A change in the mix of fields moves the models just as a change in language does.",
        figures,
        [Table("The numbers behind these figures", header, rows, folded=True)],
    )


def _papers_by_field(facts: Facts) -> dict[str, list[int]]:
    summaries = list(facts.prepared.corpus.values())
    totals = sum((Counter(summary["fields"]) for summary in summaries), Counter[str]())
    largest = [name for name, _ in totals.most_common(len(COLOURS) - 1)]
    fields = {name: [each["fields"].get(name, 0) for each in summaries] for name in largest}
    if len(totals) > len(largest):
        fields[f"{len(totals) - len(largest)} more"] = [
            sum(count for name, count in each["fields"].items() if name not in largest)
            for each in summaries
        ]
    return fields


def accounting_section(facts: Facts) -> Section:
    corpus, intake = facts.prepared.corpus, facts.intake

    def present(tally: str) -> list[str]:
        return sorted({name for summary in corpus.values() for name in summary[tally]})

    routes = [route for route in ROUTES if route in present("routes")]
    header = [
        "year",
        *(f"kept: {ROUTES[route]}" for route in routes),
        *(f"dropped: {reason}" for reason in present("dropped")),
        "duplicate records",
        "held out",
    ]
    rows = [
        [
            str(year),
            *(summary["routes"].get(route, 0) for route in routes),
            *(summary["dropped"].get(reason, 0) for reason in present("dropped")),
            intake["duplicates"].get(str(year), 0),
            summary["heldout"],
        ]
        for year, summary in corpus.items()
    ]
    rows.append(["all", *(sum(column) for column in list(zip(*rows, strict=True))[1:])])
    tables = [Table("Each paper counts once; held-out papers are among the kept.", header, rows)]
    if reasons := present("fell_back"):
        rows = [
            [str(year), *(summary["fell_back"].get(reason, 0) for reason in reasons)]
            for year, summary in corpus.items()
        ]
        caption = "Why kept papers fell back to a later route"
        tables.append(Table(caption, ["year", *reasons], rows, folded=True))

    text = (
        f"The dump holds {intake['records']:,} records. Later than {facts.config.years.last} and "
        f"left out: {sum(intake['after_last_year'].values()):,} papers. Unreadable and set aside "
        f"in {layout.unreadable(facts.config.corpus.name)}: {intake['unreadable']:,}."
    )
    if differing := sum(facts.prepared.frozen_differing.values()):
        text += (
            f" The years through {facts.config.frozen_through} are frozen and shown as they were "
            f"built; {differing:,} of their papers now differ in the dump."
        )
    return Section("What became of every paper", text, tables=tables)
