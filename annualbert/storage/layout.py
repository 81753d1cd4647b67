"""Where things lie in a project folder. The store's own layout is in `store.py`."""

import re
from pathlib import Path

RESULTS = Path("results")
VOCABULARY = RESULTS / "vocab"
WORD_TABLE = VOCABULARY / "words.parquet"
REPORT = RESULTS / "report.html"
REPORT_FILES = RESULTS / "report"
SERIES = RESULTS / "series.json"
REPLICATES = "replicates"  # within results/
SCILITBERT = RESULTS / "scilitbert"
JOURNAL_FINDER = RESULTS / "scilit" / "journal_finder"
TOPIC_CLASSIFIER = RESULTS / "scilit" / "topic_classifier"
CLASSIFIERS = RESULTS / "evaluation" / "classifiers"
DATING_WORDS = RESULTS / "mining" / "dating_words"
RECEIPTS = ".written"  # within results/
SET_ASIDE = Path("set-aside")  # users' files that were in the way; nothing here is ever deleted

# Everything under work/ can be deleted between runs.
WORK = Path("work")
RUN = WORK / "run.json"
CONTROLLER_LOCK = WORK / "controller.lock"
SCRATCH = WORK / "scratch"
RAW_RECORDS = WORK / "records"
DONE = WORK / "done"  # the marks of jobs whose results are in the store
TRAINED = DONE / "train"
DIGESTS = WORK / "digests"
NOTICES = WORK / "notices"
ROUNDS = WORK / "rounds"
TASKS_IN_USE = WORK / "cells"  # keeps the cached tasks of an unfinished analysis from `gc`

ONE_TIME = "all"
PROVENANCE = "provenance.json"
WEIGHTS = "model.safetensors"
OUTDATED = "OUTDATED.txt"
CLASSIFIER_RECORD = "classifier.json"
EXPORT_MANIFEST = "export.json"


def manifest(stage: str) -> Path:
    return WORK / f"{stage}.json"


def raw_records(entry: str) -> Path:
    """Where a year's records wait between the split and their cleaning."""
    return RAW_RECORDS / Path(entry).name


def round_plan(run: str, target: str, number: int | str) -> Path:
    return ROUNDS / run / target / f"{number}.json"


def failures(run: str) -> Path:
    return ROUNDS / run / "unavailable"


def corpus(name: str) -> Path:
    return RESULTS / "corpus" / name


def shards(name: str, year: int | str) -> Path:
    return corpus(name) / str(year)


def unreadable(name: str) -> Path:
    return corpus(name) / "unreadable.jsonl"


def model(name: str, results: Path = RESULTS) -> Path:
    """`name` is a year, `all`, or such as 2015r2 for a year of the second replicate."""
    year, replicate = split_name(name)
    return chain_folder(replicate, results) / f"M_{year}"


def title(name: str) -> str:
    return str(model(name).relative_to(RESULTS))


def model_name(year: int | str, replicate: int) -> str:
    return f"{year}r{replicate}" if replicate > 1 else str(year)


def split_name(name: str) -> tuple[str, int]:
    year, _, replicate = name.partition("r")
    return (year, int(replicate)) if replicate.isdigit() else (name, 1)


def chain_folder(replicate: int, results: Path = RESULTS) -> Path:
    return results / REPLICATES / str(replicate) if replicate > 1 else results


def published_replicates(results: Path = RESULTS) -> list[int]:
    folders = (results / REPLICATES).glob("*")
    return sorted({1, *(int(each.name) for each in folders if each.name.isdecimal())} - {0})


def is_published(path: Path) -> bool:
    """Whether one of our rules makes it. Users' own rules may also write to results/."""
    ours = [
        r"M_(\d{4}|all)|report(\.html)?|scilitbert|scilit/(journal_finder|topic_classifier)",
        rf"{REPLICATES}/\d+/M_\d{{4}}|mining/dating_words|evaluation/classifiers/[\w-]+/\d{{4}}",
        r"corpus/(scilit|[\w-]+/(\d{4}|unreadable\.jsonl))|vocab/(\d{4}|words\.parquet)",
        r"(evaluation|mining|scilit)/\w+\.csv",
    ]
    return bool(re.fullmatch(f"{RESULTS}/({'|'.join(ours)})", str(path)))


def published_names(results: Path = RESULTS) -> list[str]:
    """The years of the first replicate's models, and then `all` if there is an M_all."""
    names = (folder.name.removeprefix("M_") for folder in results.glob("M_*"))
    return sorted(name for name in names if name == ONE_TIME or (name.isdigit() and len(name) == 4))


def names_with_replicates(results: Path = RESULTS) -> list[str]:
    return [
        model_name(name, replicate)
        for replicate in published_replicates(results)
        for name in published_names(chain_folder(replicate, results))
    ]
