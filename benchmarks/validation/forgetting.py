"""What each year teaches and displaces, beside the same training on shuffled years."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.validation.projects import Projects
from benchmarks.validation.result import Result

TABLE = "mining/forgetting.csv"


def forgetting(projects: Projects) -> Iterator[Result]:
    table = pd.read_csv(projects.three(f"results/{TABLE}") / TABLE)
    for measure, rows in table.groupby("measure"):
        chains = (rows[rows["chain"] == chain] for chain in ("series", "shuffled"))
        yield Result(f"`{measure}` in nats a year", *map(_over_the_years, chains))


def _over_the_years(rows: pd.DataFrame) -> str:
    above, below = (rows["low"] > 0).sum(), (rows["high"] < 0).sum()
    return f"{rows['value'].mean():.3f}; of {len(rows)} years, {above} above zero and {below} below"
