"""The corpus by field and year (the paper's Fig. 2), and what became of every paper."""

from collections import Counter
from dataclasses import replace

from pandas import DataFrame

from annualbert.chain.cutoff import undated_caution
from annualbert.corpus.shards import NO_METADATA
from annualbert.report.drawing import COLOURS, chart
from annualbert.report.facts import Facts
from annualbert.report.originals import Original
from annualbert.report.section import Caption, Figure, Section, Table
from annualbert.storage import layout

ROUTES = {
    "latex": "LaTeX",
    "latexml": "LaTeXML",
    "html": "HTML",
    "pdf": "PDF",
    "abstract": "abstract only",
}
FIELDS = Caption(
    "papers-by-field",
    "{Papers} by year, and by the field of their primary category.",
    "The bars are stacked, with the largest field at the bottom.",
    Original.CORPUS,
)
LABELS = replace(
    FIELDS,
    title="{Papers} by year, and by their first label.",
    reading="The bars are stacked, with the commonest label at the bottom.",
)
UNLABELLED = replace(
    FIELDS, title="{Papers} by year.", reading="Every {paper} that was kept counts once."
)
SIZES = {
    "sentences": "Held-out {rows} are included.",
    "tokens": "A token is a word or a mark of punctuation; held-out {rows} are included.",
}
NUMBERS = Caption(
    "corpus",
    "The corpus by year, in numbers.",
    "[UNK] is the share of the tokens that the year's vocabulary lacks.",
)
ACCOUNTING = Caption(
    "accounting",
    "{Papers} kept and dropped, by year.",
    "Each {paper} counts once. The last column counts {rows}, which are among the kept.",
)
MOVES = Caption(
    "revised",
    "Papers that moved to the year of their latest version.",
    "A year's papers are those first posted in it, less those moved out, plus those moved in.",
)
FALLBACKS = Caption(
    "fallbacks",
    "Why kept papers fell back to a later route.",
    "These papers are in the corpus, from their PDF or their abstract.",
)


def corpus_section(facts: Facts) -> Section:
    corpus, packed, terms = facts.prepared.corpus, facts.tokens, facts.terms
    years, fields = list(corpus), _papers_by_field(facts)
    sentences = [corpus[year]["sentences"] for year in years]
    tokens = [packed[year]["tokens"] for year in years]

    figures: list[Figure] = []
    cells = [(y, field, n) for field in fields for y, n in zip(years, fields[field], strict=True)]
    data = DataFrame(cells, columns=["year", "field", "papers"])
    by_label = (FIELDS if terms.of_arxiv else LABELS) if facts.has_labels else UNLABELLED
    data = data if facts.has_labels else data.drop(columns="field")
    with chart(figures, facts.worded(by_label), data, "year", terms.papers, wide=True) as axes:
        bottom, bars = [0] * len(years), []
        for counts in fields.values():
            bars.append(axes.bar(years, counts, bottom=bottom))
            bottom = [below + count for below, count in zip(bottom, counts, strict=True)]
        axes.set_ylim(0, 1.05 * max([1, *bottom]))
        labels = [name if len(name) < 25 else name[:23] + "…" for name in fields]
        if facts.has_labels:
            axes.legend(bars[::-1], labels[::-1], loc="upper left", bbox_to_anchor=(1, 1))
    for name, values in (("sentences", sentences), ("tokens", tokens)):
        title = f"{name.capitalize()} by year, after cleaning."
        caption = Caption(f"{name}-by-year", title, terms.fill(SIZES[name]), Original.CORPUS)
        data = DataFrame({"year": years, name: values})
        with chart(figures, caption, data, "year", name) as axes:
            axes.bar(years, values)

    fields = fields if facts.has_labels else {}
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
    header = ["year", terms.papers, "sentences", "tokens", "[UNK]", *fields]
    undated, papers, passages = (
        sum(each[key] for each in corpus.values()) for key in ("undated", "papers", "rows")
    )
    finding = (
        f"The corpus has {terms.amount(papers)}{f' in {passages:,} passages' * terms.in_passages}, "
        f"{sum(sentences):,} sentences and {sum(tokens):,} tokens."
    )
    if caution := undated_caution(undated, papers):
        finding += f" {caution}"
    return Section(
        "Corpus",
        f"{finding} M_{facts.config.years.modelled[0]} takes every earlier year too. A change in "
        "what the corpus collects moves the models just as a change in language does.",
        figures,
        [Table(NUMBERS, header, rows, folded=True)],
        background=finding,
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
    corpus, intake, terms = facts.prepared.corpus, facts.intake, facts.terms

    def present(tally: str) -> list[str]:
        return sorted({name for summary in corpus.values() for name in summary[tally]})

    routes = [route for route in ROUTES if route in present("routes")]
    reasons = [reason for reason in present("dropped") if reason != NO_METADATA]
    last = facts.config.years.last
    moved_out, moved_in, revised_after = Counter[int](), Counter[int](), Counter[int]()
    for first, destinations in intake["moved"].items():
        for later, count in destinations.items():
            moved_out[int(first)] += count
            moved_in[int(later)] += count
            revised_after[int(first)] += count * (int(later) > last)
    waiting = revised_after.total()
    posted = Counter({int(year): count for year, count in intake["posted"].items()})
    header = [
        "year",
        *(f"kept: {ROUTES[route]}" if terms.of_arxiv else "kept" for route in routes),
        *(f"dropped: {reason}" for reason in reasons),
        *([f"left out: revised after {last}"] if waiting else []),
        "duplicate records",
        "held out",
    ]
    rows = [
        [
            str(year),
            *(summary["routes"].get(route, 0) for route in routes),
            *(summary["dropped"].get(reason, 0) for reason in reasons),
            *([revised_after[year]] if waiting else []),
            intake["duplicates"].get(str(year), 0),
            summary["heldout"],
        ]
        for year, summary in corpus.items()
    ]
    rows.append(["all", *(sum(column) for column in list(zip(*rows, strict=True))[1:])])
    tables = [Table(facts.worded(ACCOUNTING), header, rows, folded=len(rows) > 15)]
    if moved_out:
        rows = [[str(year), posted[year], moved_out[year], moved_in[year]] for year in corpus]
        header = ["year", "first posted", "moved out", "moved in"]
        tables.append(Table(MOVES, header, rows, folded=True))
    if reasons := present("fell_back"):
        rows = [
            [str(year), *(summary["fell_back"].get(reason, 0) for reason in reasons)]
            for year, summary in corpus.items()
        ]
        tables.append(Table(FALLBACKS, ["year", *reasons], rows, folded=True))

    kept = sum(summary["papers"] for summary in corpus.values())
    unmatched = sum(summary["dropped"].get(NO_METADATA, 0) for summary in corpus.values())
    dropped = sum(sum(summary["dropped"].values()) for summary in corpus.values()) - unmatched
    text = (
        f"The input holds {intake['records']:,} records. Kept: {terms.amount(kept)}. Dropped: "
        f"{dropped:,}. Duplicates: {sum(intake['duplicates'].values()):,}. Later than {last} and "
        f"left out: {terms.amount(sum(intake['after_last_year'].values()))}. "
        + f"Posted by {last} but revised after it, and left out: {waiting:,}. "
        * bool(waiting)
        + f"Unreadable and set aside in `{layout.unreadable(facts.config.corpus.name)}`: "
        f"{intake['unreadable']:,}."
    )
    if unmatched:
        text += f" Full texts with no record in the dump, and so not used: {unmatched:,}."
    if differing := sum(facts.prepared.frozen_differing.values()):
        text += (
            f" The years through {facts.config.frozen_through} are frozen and shown as they were "
            f"built; {differing:,} of their {terms.papers} now differ in the input."
        )
    in_dump = sum(count for year, count in posted.items() if year <= last) - waiting
    if facts.prepared.frozen_differing and (extra := kept + dropped - in_dump):
        text += (
            f" The frozen years count {abs(extra):,} {'more' if extra > 0 else 'fewer'} "
            f"{terms.papers} than today's input gives them."
        )
    return Section(f"What became of every {terms.paper}", text, tables=tables)
