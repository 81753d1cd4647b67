"""What was planted in the miniature archive, recovered from the demo's results/."""

import re
from pathlib import Path

from annualbert import Series
from annualbert.demo import planted
from annualbert.demo.language import FIELDS
from annualbert.storage.tables import read_csv


def check_the_rising_term_overtakes_in_its_year(results: Path):
    terms = [planted.RISING_TERM, planted.FALLING_TERM]
    trend = Series(results).trend(planted.OVERTAKE_CONTEXT, terms)
    table = read_csv(results / "mining" / "sentences.csv").dropna(subset="year")
    for rows in (trend, table[table["sentence"] == planted.OVERTAKE_CONTEXT]):
        chances = rows.pivot(index="year", columns="word", values="probability").fillna(0)
        ahead = chances[planted.RISING_TERM] > chances[planted.FALLING_TERM]
        assert ahead.tolist() == [year >= planted.OVERTAKE_YEAR for year in ahead.index]


def check_the_new_term_is_absent_until_its_year(results: Path):
    trend = Series(results).trend(planted.NEW_TERM_CONTEXT, planted.NEW_TERM)
    assert trend["probability"].isna().tolist() == (trend["year"] < planted.NEW_TERM_YEAR).tolist()
    new = read_csv(results / "mining" / "new_words.csv").query("rank == 1").set_index("word")
    assert new["year"][planted.NEW_TERM] == planted.NEW_TERM_YEAR


def check_the_shifting_word_stands_far_above_its_controls(results: Path):
    shifts = read_csv(results / "mining" / "shifts.csv")
    assert shifts["word"][0] == planted.SHIFTING_WORD
    # It is in so many abstracts that its move changes their topics, and so moves the others too.
    assert (shifts["shift"][1:] < shifts["shift"][0] / 5).all()
    row = shifts.set_index("word").loc[planted.SHIFTING_WORD]
    for when, field in (("before", planted.SHIFT_FROM), ("after", planted.SHIFT_TO)):
        own = re.findall(r"\w+", str(FIELDS[field]).lower())
        assert set(row[f"beside_{when}"].split()[:3]) <= set(own)


def check_dating_beats_both_baselines(results: Path):
    errors = read_csv(results / "mining" / "dating.csv").set_index("method")["error"]
    assert errors["calibrated"] < min(errors["middle year"], errors["lowest loss"])
