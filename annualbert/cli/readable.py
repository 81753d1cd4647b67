"""The series' tidy answers, arranged for a person: a line a year, and words for what is absent."""

from typing import Any

from pandas import DataFrame, isna


def fill(table: DataFrame) -> DataFrame:
    cells = [f"{row['word']} {_chance(row)}" for row in table.to_dict("records")]
    return _by_year(table.assign(cell=cells), "rank")


def trend(table: DataFrame) -> DataFrame:
    cells = [
        _chance(row) if row["status"] != "absent" else _why_not(row) + _uses(row)
        for row in table.to_dict("records")
    ]
    return _by_year(table.assign(cell=cells), "word")


def neighbors(table: DataFrame) -> DataFrame:
    rows = []
    for year, found in table.groupby("year"):
        first = found.to_dict("records")[0]
        words = ", ".join(found["neighbor"]) if first["status"] == "known" else _why_not(first)
        rows.append((year, first["count"], words))
    return DataFrame(rows, columns=["year", "uses", "nearest first"]).astype({"uses": "Int64"})


def embed(table: DataFrame) -> DataFrame:
    shown = table.iloc[:, :7].assign(text=table["text"].map(_start))
    hidden = table.shape[1] - shown.shape[1]
    return shown.assign(more=f"{hidden} with --csv, --json or --out") if hidden else shown


def date(table: DataFrame) -> DataFrame:
    shown = table[["text", "words", "year", "error", "ridge_error", "trivial_error"]]
    return shown.assign(text=table["text"].map(_start))


def change(table: DataFrame) -> DataFrame:
    return table


def examples(table: DataFrame) -> DataFrame:
    return table.drop(columns="title")


def surprise(table: DataFrame) -> DataFrame:
    return table.assign(text=table["text"].map(_start))


prescience = label = surprise


def _by_year(table: DataFrame, across: str) -> DataFrame:
    wide = table.pivot(index="year", columns=across, values="cell")[table[across].unique()]
    return wide.rename(columns=str).reset_index(allow_duplicates=True)


def _chance(row: dict[str, Any]) -> str:
    interval = "" if isna(row.get("low")) else f" [{row['low']:#.2g}, {row['high']:#.2g}]"
    moved = "" if isna(row.get("moved")) else f", a real {row['moved']}"
    return f"{row['probability']:#.2g}{interval}{_uses(row)}{moved}"


def _uses(row: dict[str, Any]) -> str:
    return "" if isna(row["count"]) else f" (seen {row['count']:,})"


def _why_not(row: dict[str, Any]) -> str:
    if row["status"] == "split":
        return "split into pieces"
    if isna(row["entry_year"]):
        return "absent from every year"
    verb = "enters" if row["entry_year"] > row["year"] else "entered"
    return f"absent, {verb} {row['entry_year']}"


def _start(text: str) -> str:
    return text if len(text) <= 50 else text[:49] + "…"
