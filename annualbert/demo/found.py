"""What was planted in the miniature, beside what the demo's tables say."""

from pathlib import Path

from annualbert.demo import planted
from annualbert.storage.tables import read_csv


def planted_and_found(results: Path) -> list[tuple[str, str]]:
    sentences = read_csv(results / "mining/sentences.csv").dropna(subset="year")

    def first_on_top(context: str, word: str) -> str:
        years = sentences[sentences["rank"].eq(1) & sentences["sentence"].eq(context)]
        years = years[years["word"] == word]["year"]
        return f"first the likeliest word in {years.min():.0f}" if len(years) else "not found"

    shifted = list(read_csv(results / "mining/shifts.csv")["word"])
    return [
        (
            f"“{planted.RISING_TERM}” overtakes its rival in {planted.OVERTAKE_YEAR}",
            first_on_top(planted.OVERTAKE_CONTEXT, planted.RISING_TERM),
        ),
        (
            f"“{planted.NEW_TERM}” is coined in {planted.NEW_TERM_YEAR}",
            first_on_top(planted.NEW_TERM_CONTEXT, planted.NEW_TERM),
        ),
        (
            f"“{planted.SHIFTING_WORD}” changes its field",
            f"the clearest shift of meaning is “{shifted[0]}”" if shifted else "not found",
        ),
    ]
