"""The start and the end of each input, read by the very readers that the jobs use."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from humanfriendly import format_size

from annualbert.analyses.engine.cached_tasks import TaskContext
from annualbert.analyses.engine.inputs import signed
from annualbert.analyses.evaluation.links.citations.ledger import UNREADABLE
from annualbert.analyses.evaluation.links.citations.reading import read_citations
from annualbert.analyses.evaluation.tasks.datasets import locate, read_dataset
from annualbert.cli.check.findings import Remarks, Verdict
from annualbert.config.inputs import input_files, matches, missing_input
from annualbert.config.schema import Config
from annualbert.config.table import Table
from annualbert.corpus.documents.reader import CorpusReader
from annualbert.corpus.fulltext.latexml import require_latexml
from annualbert.corpus.fulltext.routes import extract_paper
from annualbert.corpus.metadata import parquet
from annualbert.corpus.metadata.containers import open_sources
from annualbert.corpus.metadata.ends import check_end
from annualbert.corpus.record import Record, Unreadable
from annualbert.corpus.sources.inventory import Sources, find_sources
from annualbert.corpus.sources.tars import list_papers
from annualbert.errors import UserError
from annualbert.pipeline.run import Run

FILES, RECORDS, DOCUMENTS, PAPERS, CITATION_BYTES = 5, 1000, 20, 3, 2_000_000
ENDS = 200  # files whose end is looked at
LARGE_ARCHIVE_BYTES = 200_000_000

Item = TypeVar("Item")


def metadata(run: Run) -> Remarks:
    config, patterns = run.config, run.config.inputs.metadata
    if run.reads_scilit_shards:
        yield Verdict.OK, "the shards that are made from `inputs.scilit`"
    elif run.has_series:
        yield from _records(input_files("metadata", patterns), config.corpus.table, config)


def journal_abstracts(config: Config) -> Remarks:
    if config.inputs.scilit:
        files = input_files("scilit", config.inputs.scilit)
        yield from _records(files, config.scilit.table, config)


def _records(files: list[Path], table: Table, config: Config) -> Remarks:
    reader = CorpusReader(files, table)
    files, most = reader.files, DOCUMENTS if reader.has_documents else RECORDS
    starts = [list(islice(reader.read(file), most)) for file in _spread(files, FILES)]
    for file in [] if reader.has_documents else _spread(files, ENDS):
        check_end(file, table)
    records = [item for start in starts for item in start if isinstance(item, Record)]
    bad = [item for start in starts for item in start if isinstance(item, Unreadable)]
    if bad:
        whole = len(files) <= FILES and all(len(start) < most for start in starts)
        first = f"{bad[0].file}, {bad[0].place}: {bad[0].reason}"
        yield from _unreadable(len(bad), len(bad) + len(records), whole, first, config)
    if not any(record.abstract.strip() for record in records):
        raise UserError(
            f"No record with text is at the start of {files[0]}. `annualbert inspect FILE` shows "
            f"how it is understood, and `{table.setting}.columns` names a table's columns."
        )
    example = f"such as {records[0].id} of {records[0].year}"
    yield Verdict.OK, f"{_amount(files)}; read {len(records):,} records, {example}"


def _unreadable(bad: int, read: int, whole: bool, first: str, config: Config) -> Remarks:
    """The limit is on the whole input, so a sample proves a problem only if mostly bad."""
    limit = config.corpus.max_unreadable
    if bad > limit * read:
        text = (
            f"{bad:,} of the first {read:,} records cannot be read, and `corpus.max_unreadable` "
            f"allows {limit:g} of all. The first is {first}. Mend the file or raise that setting."
        )
        yield Verdict.PROBLEM if whole or 2 * bad > read else Verdict.WARNING, text


def sources(run: Run, on_a_cluster: bool) -> Remarks:
    patterns, settings = run.config.inputs.sources, run.config.fulltext
    if not patterns:
        return
    has_extracted_text = any(run.store.text.rglob("*.parquet"))
    for pattern in patterns:
        if not (matches(pattern) or has_extracted_text):
            raise missing_input("sources", pattern)
    found = find_sources([path for pattern in patterns for path in matches(pattern)])
    if not (files := [source.path for source in found.tars + found.loose]):
        if not has_extracted_text:
            raise missing_input("sources", ", ".join(patterns))
        yield Verdict.OK, "no files; the extracted text in the store is used"
        return
    fast = settings.model_copy(update={"route": "fast"})
    papers = [extract_paper(content, fast) for content in _some_papers(found)]
    with_text = sum(paper.route is not None for paper in papers)
    text = f"{_amount(files)}; {with_text} of {len(papers)} papers tried gave text"
    if with_text:
        yield Verdict.OK, text
    else:
        yield Verdict.PROBLEM, f"{text}. `annualbert extract FILE` says why for one paper."
    if settings.route == "latexml":
        try:
            require_latexml()
        except UserError as error:
            if not on_a_cluster:
                raise
            yield Verdict.WARNING, f"{error} Only the nodes need it."


def _some_papers(found: Sources) -> Iterator[bytes]:
    for tar in _spread(found.tars, FILES):
        yield from (paper.read() for paper in _spread(list_papers(tar.path), PAPERS))
    yield from (paper.path.read_bytes() for paper in _spread(found.loose, FILES))


def citations(config: Config) -> Remarks:
    if not config.inputs.citations:
        return
    files = input_files("citations", config.inputs.citations)
    for file in _spread(files, ENDS):
        check_end(file, None)
    # MAG's two tables are of no use apart.
    chosen = {*_spread(files, FILES), *(f for f in files if f.name.lower().startswith("paper"))}
    with TemporaryDirectory() as folder:
        names = dict(_copy_starts(sorted(chosen), Path(folder)))

        def as_given(text: str) -> str:
            for copy, name in names.items():
                text = text.replace(str(copy), name)
            return text

        try:
            ledger = read_citations(list(names))
        except UserError as error:
            raise UserError(as_given(str(error))) from None
    read, bad = len(ledger.pairs) + ledger.dropped.total(), ledger.dropped[UNREADABLE]
    whole = len(files) <= FILES and sum(file.stat().st_size for file in files) < CITATION_BYTES / 10
    yield from _unreadable(bad, read, whole, as_given(ledger.first_unreadable or ""), config)
    if names:
        yield Verdict.OK, f"{_amount(files)}; read {read - bad:,} citations"
    else:
        yield Verdict.WARNING, f"{_amount(files)}, too large to sample. Unpacked, it may be."


def _copy_starts(files: list[Path], folder: Path) -> Iterator[tuple[Path, str]]:
    """The readers of citations take whole files, and these can be hundreds of gigabytes."""
    for number, file in enumerate(files):
        large = file.stat().st_size > LARGE_ARCHIVE_BYTES
        if large and {".zip", ".tar", ".tgz"} & set(file.suffixes):
            continue
        for member, source in enumerate(islice(open_sources(file), 1 if large else None)):
            if source.start.startswith(parquet.MAGIC):
                start = parquet.first_rows(source)
            elif len(start := source.binary().read(CITATION_BYTES)) == CITATION_BYTES:
                start = start[: start.rfind(b"\n") + 1]
                line = start.partition(b"\n")[0].strip()
                if not start or (line.startswith((b"[", b"{")) and not line.endswith(b"}")):
                    continue  # one JSON value, which cannot be cut
            copy = folder / f"{number}-{member}" / Path(source.name).name
            copy.parent.mkdir()
            copy.write_bytes(start)
            yield copy, source.name


def tasks(config: Config) -> Remarks:
    located = locate(config)
    read = [task for task in located.tasks if task.reader]
    for task in read:
        files = {split: signed(paths) for split, paths in located.files[task.name].items()}
        with TemporaryDirectory() as folder:
            read_dataset(TaskContext(Path(folder), Path(folder)), task.reader, files, task.options)
    if read:
        yield Verdict.OK, f"read {', '.join(task.name for task in read)}"
    if config.inputs.benchmarks:
        yield from ((Verdict.WARNING, note) for note in located.notes)


def _spread(items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` of them, evenly from the first to the last."""
    places = {round(step * (len(items) - 1) / (count - 1)) for step in range(count)}
    return [items[place] for place in sorted(places)] if items else []


def _amount(files: Sequence[Path]) -> str:
    total = format_size(sum(file.stat().st_size for file in files))
    return f"{len(files):,} file{'s' * (len(files) > 1)}, {total}"
