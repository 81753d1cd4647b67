"""Reading the dumps once, into a content key for each year and raw records for the new keys."""

from collections.abc import Iterator
from contextlib import closing
from logging import getLogger
from typing import Any

from annualbert.corpus import shards
from annualbert.corpus.cleaning import Selection
from annualbert.corpus.heldout import nearest_miss
from annualbert.corpus.intake import Intake
from annualbert.corpus.sorting import Revisions, SortedRecords, YearOfDump, source_hash
from annualbert.corpus.sources.dating import DatedEprint, dated_eprints
from annualbert.corpus.sources.extracted import ExtractedText
from annualbert.corpus.sources.inventory import extracted_state, find_sources
from annualbert.corpus.sources.manifest import missing_tars
from annualbert.errors import UserError
from annualbert.pipeline.run import Run
from annualbert.storage import layout
from annualbert.storage.files import atomically, digest, file_digest, remove
from annualbert.storage.published import shows, unpublish, unpublish_years, written_in_place
from annualbert.storage.series_record import Pin, SeriesRecord
from annualbert.storage.store import SHARDS, derived

EPRINT_DATES = layout.WORK / "eprint-dates"
log = getLogger(__name__)


def split_dumps(run: Run) -> None:
    config, store = run.config, run.store
    state, extracted, missing = "", None, {}
    if config.inputs.sources:
        sources = find_sources(run.sources)
        state = extracted_state(sources, store.text, config.fulltext)
        extracted = ExtractedText(store.text, config.fulltext)
        missing = missing_tars(sources, extracted)

    record = SeriesRecord.load(store)
    if config.frozen_through:
        record.require_own(store)
    frozen = record.frozen(config.frozen_through)
    unreadable = layout.unreadable(config.corpus.name)
    intake = Intake(run.metadata, config.corpus, unreadable)
    pinned = _frozen_entries(run, frozen)
    revisions = None
    if config.corpus.exclude_revised:
        revisions = Revisions(config.years, _eprints(run, extracted), _frozen_ids(run, pinned))
    database = layout.SCRATCH / f"records-{run.id}.sqlite"
    with written_in_place(unreadable):
        records = SortedRecords(database, intake, revisions)
    remove(layout.RAW_RECORDS)
    with closing(records):
        log.info(f"Read {intake.records:,} records; {intake.unreadable:,} were set aside.")
        found = {*records.years, *(extracted.years() if extracted else []), *frozen}
        years: dict[int, dict[str, Any]] = {}
        differing: dict[int, int] = {}
        for year in sorted(year for year in found if year <= config.years.last):
            papers = records.years.get(year, YearOfDump()).papers
            if year not in frozen:
                key = _write_year(run, year, records, extracted, missing.get(year, []))
                years[year] = {**key, "papers": papers, "counter": None}
                continue
            entry, counter = frozen[year].corpus, frozen[year].vocabulary_software
            differing[year] = _compare_frozen(run, year, entry, records)
            if entry:
                years[year] = {"entry": entry, "papers": papers, "counter": counter}
        posted = {year: of.posted for year, of in records.years.items() if of.posted}
        later = {year: count for year, count in posted.items() if year > config.years.last}
        moved = {year: dict(of.moved_to) for year, of in records.years.items() if of.moved_to}
        duplicates = {year: of.duplicates for year, of in records.years.items() if of.duplicates}

    remove(database)
    about = {
        "dump": digest(sorted(map(file_digest, run.metadata))),
        "records": intake.records,
        "unreadable": intake.unreadable,
        "duplicates": duplicates,
        "after_last_year": later,
        "posted": posted,
        "moved": moved,
        "frozen_differing": differing,
    }
    unpublish_years(layout.corpus(config.corpus.name), but=years)
    if "corpus" not in run.rules:  # no job of this run will replace outdated shards
        for year, own in years.items():
            source, shown = store / own["entry"] / SHARDS, layout.shards(config.corpus.name, year)
            if not shows(source, shown):
                unpublish(shown, "Their papers changed. The target `corpus` makes them again:")
    run.finish("split", state, published=[unreadable], intake=about, years=years)


def _frozen_entries(run: Run, frozen: dict[int, Pin]) -> dict[int, str]:
    last = run.config.years.last
    entries = {year: pin.corpus for year, pin in frozen.items() if pin.corpus and year <= last}
    for year, entry in sorted(entries.items()):
        if not run.store.holds(entry):
            raise UserError(
                f"`frozen_through` keeps {year} as it was built, but {run.store / entry} is gone "
                "or incomplete. Restore it, or lower `frozen_through` to build the "
                "year from today's dump."
            )
    return entries


def _frozen_ids(run: Run, entries: dict[int, str]) -> Iterator[tuple[str, int]]:
    for year, entry in sorted(entries.items()):
        listed = shards.read_hashes(run.store / entry, "source").keys()
        yield from ((each, year) for each in listed - shards.left_to_later_years(run.store / entry))


def _eprints(run: Run, extracted: ExtractedText | None) -> Iterator[DatedEprint]:
    if not extracted:
        return
    for year in extracted.years():
        if year <= run.config.years.last:
            yield from dated_eprints(extracted, year, EPRINT_DATES, run.software["corpus"])


def _write_year(
    run: Run,
    year: int,
    records: SortedRecords,
    extracted: ExtractedText | None,
    absent_tars: list[str],
) -> dict[str, Any]:
    """Gives the entry that its shards will have, and the start of their summary."""
    config = run.config
    limit = config.years.model_of(year) if config.corpus.exclude_revised else None
    share = config.corpus.heldout
    also_heldout = nearest_miss(records.ids_of(year), share)
    selection = Selection(share, limit, config.corpus.passage_words, also_heldout)
    of_dump = records.years.get(year, YearOfDump())
    full_text = extracted.digest(year) if extracted else None
    source, details = of_dump.source.hexdigest(), of_dump.details.hexdigest()
    made_from = (source, details, full_text, absent_tars, selection, run.software["corpus"])
    entry = derived("corpus", year, *made_from)
    if not run.store.holds(entry):
        with atomically(layout.raw_records(entry)) as draft, draft.open("wb") as stream:
            records.write_year(year, stream)
    summary = {
        "source": digest([source, details if limit else None, full_text]),
        "details": details,
        "kept_text": full_text,
        "absent_tars": absent_tars,
        "heldout_share": share,
        "passage_words": selection.passage_words,
        "revised_limit": limit,
        "posted": of_dump.posted,
        "months": [of_dump.months[month] for month in range(1, 13)],
    }
    return {"entry": entry, "selection": selection, "summary": summary}


def _compare_frozen(run: Run, year: int, entry: str | None, records: SortedRecords) -> int:
    then = shards.read_hashes(run.store / entry, "source") if entry else {}
    now = {record.id: source_hash(record) for record in records.of_year(year)}
    for identifier in shards.left_to_later_years(run.store / entry) if entry else ():
        if identifier not in now:
            del then[identifier]
    differing = shards.count_differences(then, now)
    if differing:
        log.info(f"{year} is frozen; {differing:,} of its papers now differ in the dump.")
    return differing
