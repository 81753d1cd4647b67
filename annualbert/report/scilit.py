"""ScilitBERT: its corpus, its vocabulary and its pretraining (Table I)."""

from pandas import DataFrame

from annualbert.report.drawing import chart
from annualbert.report.facts import Facts
from annualbert.report.methods import recipe_table
from annualbert.report.originals import Original
from annualbert.report.section import Caption, Figure, Section, Table, from_the_paper

YEARS = Caption(
    "abstracts-by-year",
    "Journal abstracts kept, by year.",
    "The first and last years may be partial, as scilit.window sets them.",
)
CLEANING = Caption(
    "cleaning", "Steps of the cleaning.", "The dropped and the kept add up to the records read."
)
OVERLAP = Caption(
    "subwords",
    "Overlap of the subword vocabularies.",
    "A percentage is the share of the row's strings that the column's vocabulary has.",
)
ONLY = Caption(
    "subwords-only",
    "The most used tokens that one vocabulary has and another lacks.",
    "In brackets are a token's uses in a sample of the abstracts.",
)
LOSS = Caption(
    "scilitbert-loss",
    "ScilitBERT's training loss.",
    "Lower is better. It is on subwords, so it does not compare with the yearly models'.",
)
RECIPE = Caption(
    "scilitbert-recipe",
    "ScilitBERT's pretraining settings.",
    "A batch is counted in sequences, and the warm-up is a share of the steps.",
    Original.PRETRAINING,
)
PAPER_RECIPE = from_the_paper(
    "scilitbert-recipe",
    Original.PRETRAINING,
    "It lists only the settings in which the two differ.",
    ["setting", "ScilitBERT", "RoBERTa-base"],
    [
        ("corpus", "12 GB", "160 GB"),
        ("hardware", "1 Titan RTX", "1024 V100"),
        ("beta2", "0.999", "0.98"),
        ("epsilon", "1e-8", "1e-6"),
        ("batch size", 20, 8000),
        ("learning rate", "5e-5", "6e-4"),
        ("epochs", 2, "unknown"),
        ("steps", 910_000, 500_000),
    ],
)


def cleaning_section(facts: Facts) -> Section | None:
    if not (found := facts.found("cleaning")):
        return None
    figures: list[Figure] = []
    counts = [(int(year), count) for year, count in found.about["years"].items()]
    years = DataFrame(counts, columns=["year", "articles"])
    with chart(figures, YEARS, years, "year", "articles") as axes:
        axes.bar(years["year"], years["articles"])
    steps = found.tables["cleaning"].to_numpy().tolist()
    return Section(
        "Journal abstracts",
        "Each record that was read is counted under the first step that dropped it, or as kept. "
        "Decoding entities drops none. The paper's cleaning removed about half of its records.",
        figures,
        [Table(CLEANING, ["step", "articles"], steps)],
        found.notes,
    )


def subwords_section(facts: Facts) -> Section | None:
    if not (found := facts.found("subwords", text=["vocabulary", "other"])):
        return None
    table = found.tables["subwords"]
    names = list(dict.fromkeys(table["vocabulary"]))
    rows = []
    for name, own in table.groupby("vocabulary", sort=False):
        shares = dict(zip(own["other"], own["share_in_other"], strict=True))
        counts = own[["tokens", "strings", "with_numbers"]].to_numpy().tolist()[0]
        rows.append([name, *counts, *(f"{shares[n]:.0%}" if n in shares else "" for n in names)])
    header = ["vocabulary", "tokens", "distinct strings", "with two digits in a row"]
    header += [f"in {name}" for name in names]
    only = [
        (name, other, ", ".join(f"{token} ({count:,})" for token, count in tokens))
        for name, other, tokens in found.about.get("only", ())
    ]
    return Section(
        "ScilitBERT's vocabulary",
        "The share of each vocabulary's strings that another has, without subword markers. The "
        "paper's figures: 41% of its BPE is in RoBERTa, and 50% of its WordPiece in SciBERT.",
        tables=[
            Table(OVERLAP, header, rows),
            *[Table(ONLY, ["in", "not in", "tokens"], only)] * bool(only),
        ],
        notes=found.notes,
    )


def pretraining_section(facts: Facts) -> Section | None:
    if not (found := facts.found("pretraining")):
        return None
    figures: list[Figure] = []
    curve, about = found.tables["pretraining"], found.about
    with chart(figures, LOSS, curve, "step", "loss (nats)") as axes:
        axes.plot(curve["step"], curve["loss"])
    tokens, steps = about["tokens"], about["steps"]
    text = f"ScilitBERT read {tokens:,} tokens an epoch, in {steps:,} steps in all."
    if about["heldout_loss"] is not None:
        text += f" Its loss on held-out abstracts is {about['heldout_loss']:.3f} nats."
    tables = [recipe_table(RECIPE, {"this run": about["recipe"]}), PAPER_RECIPE]
    return Section("ScilitBERT", text, figures, tables, found.notes, background=text)


SECTIONS = (cleaning_section, subwords_section, pretraining_section)
