"""Each year's new words: those that entered the vocabulary, the most used first."""

from annualbert.analyses.engine.context import AnalysisContext, Rows, Tables
from annualbert.analyses.mining import fields
from annualbert.analyses.mining.words.history import History
from annualbert.storage import layout

COLUMNS = ("year", "rank", "word", "count", "count_before", "count_after")


def list_new_words(context: AnalysisContext) -> Tables:
    years = context.config.years.modelled
    notes = fields.cautions(
        fields.breaks(context), "so the words that enter then may be old words of other fields"
    )
    return Tables({"new_words": new_words(History(layout.RESULTS), years[1:])}, notes)


def new_words(history: History, years: list[int]) -> Rows:
    rows = []
    for year in years:
        counts = history.counts[year]
        entered = [
            word
            for word, entry_year in history.entry_years.items()
            if entry_year == year and any(map(str.isalnum, word))  # a dash is no word
        ]
        for rank, word in enumerate(sorted(entered, key=lambda w: (-counts[w], w)), start=1):
            before = sum(of[word] for other, of in history.counts.items() if other < year)
            after = sum(of[word] for other, of in history.counts.items() if other > year)
            rows.append((year, rank, word, counts[word], before, after))
    return Rows(COLUMNS, rows)
