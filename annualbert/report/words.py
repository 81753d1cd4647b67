"""Words over the years: at a [MASK], as they enter and as they move, and the year of a text."""

from collections.abc import Callable

from pandas import DataFrame, isna

from annualbert.analyses.mining.dating.calibration import RIDGE
from annualbert.report.claims import around, compared, listed
from annualbert.report.drawing import INK, canvas, heatmap
from annualbert.report.facts import Facts
from annualbert.report.originals import Original
from annualbert.report.section import Caption, Figure, Section, Table
from annualbert.report.vocabulary import entry_rule
from annualbert.series.plots import ONE_CHAIN, lines

MOST_LINES = 8
WORDS_A_YEAR = 10
BANDS = "Bands are 95% intervals. A change between two years is real if theirs do not overlap."
NEW_WORDS = Caption(
    "new-words",
    "The most used of each year's new words.",
    "In brackets are a word's uses in that year. new_words.csv lists every new word.",
)
SHIFTS = Caption(
    "shifts",
    "The clearest shifts of meaning.",
    "The black mark is the noise floor at each word's number of uses.",
)
SHIFTED = Caption(
    "shifted-words",
    "The words whose use moved most.",
    "Compare a word's two rows: the words of the same topics, and those that stand beside it.",
)
GUESSES = Caption(
    "dating-guesses",
    "Held-out {rows} by the year that they were written and the year that they are dated to.",
    "Each row adds up to 1. Perfect dating would fill the dashed diagonal alone.",
)
DATING = Caption(
    "dating",
    "The error in dating held-out {rows}.",
    "Mean absolute error in years, with its standard error over the {papers}. Each year weighs the "
    "same. A method has learned something only where it beats the middle year.",
)


def sentences_section(facts: Facts) -> Section | None:
    if not (found := facts.found("sentences", ["sentence", "model", "word"])):
        return None
    figures: list[Figure] = []
    tables = []
    sentences = found.tables["sentences"].groupby("sentence", sort=False)
    for number, (sentence, table) in enumerate(sentences, start=1):
        reading = "The words asked for are bold, and the models' likeliest are thin. "
        reading += BANDS if facts.config.replicates > 1 else ONE_CHAIN
        caption = Caption(f"sentence-{number}", f"“{sentence}”", reading, Original.MASK)
        _draw_sentence(figures, caption, table)
        rows = [
            (model, _guesses(_likeliest(own, facts)), _guesses(own[own["followed"]]), unknown)
            for (model, unknown), own in table.groupby(["model", "unknown_words"], sort=False)
        ]
        header = ["model", "likeliest", "followed", "unknown words"]
        caption = Caption(
            f"sentence-{number}-guesses",
            f"Probabilities and counts for “{sentence}”",
            f"“Seen” is how often that year's {facts.terms.counted} use the word.",
        )
        tables.append(Table(caption, header, rows, folded=True))
    if not figures:
        return Section("Words at a [MASK]", " ".join(found.notes))
    text = (
        "What each model expects in place of a word. A word's line "
        "starts in the year that it enters the vocabulary. A phrase, or a word that a model "
        "splits, gets the probability of all its pieces together; ## marks a piece."
    )
    return Section("Words at a [MASK]", text, figures, tables, found.notes)


def _likeliest(rows: DataFrame, facts: Facts) -> DataFrame:
    return rows[rows["rank"] <= facts.config.mining.top_words].sort_values("rank")


def _draw_sentence(figures: list[Figure], caption: Caption, table: DataFrame) -> None:
    yearly, others = table[table["year"].notna()].astype({"year": int}), table[table["year"].isna()]
    leading = yearly.sort_values(["followed", "probability"], ascending=False)["word"].unique()
    words = list(leading[: max(MOST_LINES, yearly[yearly["followed"]]["word"].nunique())])
    models = list(others.groupby("model", sort=False))
    with canvas(figures, caption, table, wide=True) as drawing:
        widths = [4, *[1] * len(models)]
        first, *panels = drawing.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
        if words:
            lines(first, yearly.set_index("word").loc[words].reset_index(), "probability")
            followed = set(yearly[yearly["followed"]]["word"])
            for line, word in zip(first.lines, words, strict=True):
                if word not in followed:
                    line.set(linewidth=0.9, markersize=2.5, alpha=0.6 if followed else 1)
            first.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)
        first.set(title="Each year's model", ylabel="probability")
        for axes, (model, rows) in zip(panels, models, strict=True):
            rows = rows.sort_values("rank")
            axes.barh(range(len(rows)), rows["probability"].fillna(0))
            axes.set_yticks(range(len(rows)), rows["word"])
            for place, status in enumerate(rows["status"]):
                axes.text(0, place, " absent" * (status == "absent"), va="center", size=9)
            axes.set(title=model, ylim=(len(rows) - 0.5, -0.5))
            axes.grid(False)


def _guesses(rows: DataFrame) -> str:
    shown = []
    for row in rows.to_dict("records"):
        answer = f"{row['probability']:.2g}" if not isna(row["probability"]) else row["status"]
        answer += "" if isna(row.get("low")) else f" [{row['low']:.2g}, {row['high']:.2g}]"
        if row["status"] == "absent" and row["entry_year"] > row["year"]:
            answer += f" until {row['entry_year']:.0f}"
        seen = "" if isna(row["count"]) else f" (seen {row['count']:,.0f})"
        shown.append(f"{row['word']} {answer}{seen}")
    return ", ".join(shown)


def new_words_section(facts: Facts) -> Section | None:
    if not (found := facts.found("new_words", ["word"])):
        return None
    rows = []
    for year, new in found.tables["new_words"].groupby("year"):
        first = new[["word", "count"]].to_numpy()[:WORDS_A_YEAR]
        rows.append((str(year), len(new), ", ".join(f"{w} ({count:,})" for w, count in first)))
    text = (
        f"{entry_rule(facts)} Many words reach that count slowly. Those that are used most in "
        "the year that they enter arrived suddenly."
    )
    table = Table(NEW_WORDS, ["year", "new words", "the most used"], rows)
    notes = [*found.notes, *["No word entered after the first year."] * (not rows)]
    return Section("New words", text, [], [table] * bool(rows), notes)


def shifts_section(facts: Facts) -> Section | None:
    columns = ["neighbors_before", "neighbors_after", "beside_before", "beside_after"]
    if not (found := facts.found("shifts", ["word", *columns])):
        return None
    table, about, terms = found.tables["shifts"], found.about, facts.terms
    mix = f", in the same mix of {'fields' if terms.of_arxiv else 'labels'}," * facts.has_labels
    text = (
        f"The same number of {terms.samples}{mix} are drawn from {about['early']} and from "
        f"{about['late']}. A word's shift is how much more alike in topic those that use it are "
        "within a period than across the two. No model is involved. It is 0 if nothing "
        "changed. Only words past the noise floor are listed. The floor comes from shuffling the "
        f"{terms.papers} between the periods: a permutation test with a family-wise error rate of "
        "5%."
    )
    figures: list[Figure] = []
    if len(table):
        data = table[["word", "shift", "floor"]]
        with canvas(figures, SHIFTS, data, height=1.2 + 0.2 * len(table)) as drawing:
            axes = drawing.add_subplot(xlabel="shift", ylim=(len(table) - 0.4, -0.6))
            axes.barh(range(len(table)), table["shift"])
            axes.plot(
                table["floor"], range(len(table)), "|", color=INK, markersize=9, label="noise floor"
            )
            axes.set_yticks(range(len(table)), table["word"])
            axes.grid(False)
            axes.legend(loc="lower right")
    rows = [
        (
            word,
            about[period],
            *(row[f"{name}_{when}"] for name in ("papers", "neighbors", "beside")),
        )
        for row in table.fillna("").to_dict("records")
        for word, period, when in ((row["word"], "early", "before"), ("", "late", "after"))
    ]
    header = ["word", "period", terms.papers, "same topics", "stands beside"]
    tables = [Table(SHIFTED, header, rows, folded=len(table) > 10)] * bool(rows)
    finding = ""
    if rows:
        leaders = ", ".join(f"“{word}”" for word in table["word"][:3])
        early, late = (about[period].replace(" to ", "–") for period in ("early", "late"))
        finding = (
            f"From {early} to {late}, the clearest shifts past the noise floor are those of "
            f"{leaders}; a new topic counts as a shift too."
        )
        finding = " ".join([finding, *found.notes[1:]])
    return Section("Shifts of meaning", text, figures, tables, found.notes, finding=finding)


def dating_section(facts: Facts) -> Section | None:
    if not (found := facts.found("dating")):
        return None
    text = facts.terms.fill(
        "The year that a held-out {row} reads like, from its words"
        + ("" if facts.terms.in_passages else " and its loss under each model")
        + ". The calibration never sees the {paper} that it dates. The baselines are a ridge "
        "regression on TF-IDF, the year of the model with the lowest loss, and always guessing the "
        "middle year."
    )
    errors, guesses = found.tables["dating"], found.tables["dating_guesses"]
    if errors.empty:
        return Section("The year of a text", text, notes=found.notes)
    figures: list[Figure] = []
    whole = guesses.merge(errors.loc[[0], ["first", "last", "method"]])
    years = sorted(whole["year"].unique())
    papers = whole.pivot(index="year", columns="guess", values="papers").reindex(columns=years)
    shares = papers.div(papers.sum(axis=1), axis=0).fillna(0)
    heatmap(figures, facts.worded(GUESSES), shares, "dated", "written")
    rows = [
        (
            f"{r.first} to {r.last}",
            r.method,
            r.papers,
            f"{r.error:.2f} ± {r.standard_error:.2f}",
            f"{r.exact:.0%}",
        )
        for r in errors.itertuples()
    ]
    header = ["years", "method", facts.terms.papers, "error", "exact"]
    table = Table(facts.worded(DATING), header, rows)
    finding = _dating(errors.drop_duplicates("method").set_index("method"), facts)
    return Section("The year of a text", text, figures, [table], found.notes, finding=finding)


def _dating(errors: DataFrame, facts: Facts) -> str:
    ours = errors.loc["calibrated"]
    leads = {
        method: around(row["error"] - ours["error"], row["standard_error"], ours["standard_error"])
        for method, row in errors.iterrows()
    }
    if not leads["middle year"].low > 0:
        return ""
    rivals = {"middle year": "always guessing the middle year", RIDGE: f"a {RIDGE}"}
    verdicts = [
        compared(name, leads[method], "years", 1)
        for method, name in rivals.items()
        if method in leads
    ]
    return (
        f"A held-out {facts.terms.row} is dated with a mean error of {ours['error']:.1f} years, "
        f"which {listed(verdicts)}."
    )


SECTIONS: list[Callable[[Facts], Section | None]] = [
    sentences_section,
    new_words_section,
    shifts_section,
    dating_section,
]
