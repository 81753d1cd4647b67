"""The commands behind the rules. Each reads the run that Snakemake fixed in work/run.json."""

# Each imports its own libraries, so that a small job starts quickly.
import argparse
import atexit
import gc
import os
import sys
from functools import partial
from pathlib import Path

from annualbert.cluster.preemption import requeued_on_notice
from annualbert.errors import UserError
from annualbert.logs import reporting_to
from annualbert.pipeline.run import Run
from annualbert.pipeline.split_years import SplitYears
from annualbert.storage import layout, published
from annualbert.storage.manifests import read_manifest


def _extract(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.corpus.sources.extraction import extract_batch
    from annualbert.corpus.sources.inventory import Batch

    batch = Batch(**run.batches[arguments.batch])
    extract_batch(batch, run.store.text, run.config.fulltext, arguments.cores)


def _split(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.pipeline.split import split_dumps

    split_dumps(run)


def _clean(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.corpus.clean_year import clean_year
    from annualbert.corpus.sources.extracted import ExtractedText
    from annualbert.parallel import ordered_map
    from annualbert.vocabulary.counting import count_year

    split, store = SplitYears(run), run.store
    texts = ExtractedText(store.text, run.config.fulltext) if run.config.inputs.sources else None
    with ordered_map(arguments.cores) as in_parallel:
        for year in split.of_model(int(arguments.year)):
            entry = split.entry(year)
            store.make(entry, partial(clean_year, year, split.years[year], texts, in_parallel))
            layout.raw_records(entry).unlink(missing_ok=True)
            store.make(split.counts(year), partial(count_year, store / entry, in_parallel))


def _shards(run: Run, arguments: argparse.Namespace) -> None:
    split, year = SplitYears(run), int(arguments.year)
    if year not in split.years:
        raise UserError(f"`inputs.metadata` has no papers of {year}.")
    run.store.require(split.entry(year))
    published.publish_copy(split.shards(year), layout.shards(run.config.corpus.name, year))
    if "corpus" not in run.rules:
        _mark_outdated(run)


def _corpus(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.pipeline.corpus import gather_corpus

    gather_corpus(run)
    _mark_outdated(run)


def _mark_outdated(run: Run, vocabularies: dict[str, dict] | None = None) -> None:
    from annualbert.analyses.records import mark_stale
    from annualbert.pipeline.plan import mark_changed_inputs

    mark_changed_inputs(run, vocabularies or {})
    mark_stale(run.config)


def _start(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.analyses.encoders.starting_model import fetch

    assert run.start and run.config.training.start
    run.store.make(run.start, partial(fetch, run.config.training.start, run.config.years.modelled))


def _vocabulary(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.pipeline.vocabulary import build_vocabulary

    build_vocabulary(run)
    if "apply_plan" not in run.rules:
        _mark_outdated(run, read_manifest("vocabulary")["years"])


def _tokenizer(run: Run, arguments: argparse.Namespace) -> None:
    entry = read_manifest("vocabulary")["years"][arguments.year]["entry"]
    published.publish_copy(run.store / entry, layout.VOCABULARY / arguments.year)


def _tokens(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.vocabulary.packing import write_tokens
    from annualbert.vocabulary.tokenizer import load_for_corpus

    os.environ["RAYON_NUM_THREADS"] = str(arguments.cores)
    store, split, manifest = run.store, SplitYears(run), read_manifest("vocabulary")
    tokenizer = manifest["years"][str(run.config.cutoff(arguments.model))]["entry"]
    corpus = {year: split.entry(year) for year in split.of_model(int(arguments.year))}
    for entry in (tokenizer, *corpus.values()):
        store.require(entry)
    folders = {year: store / entry for year, entry in corpus.items()}
    budget = run.config.training.tokens_per_year
    write = partial(write_tokens, folders, load_for_corpus(store / tokenizer), budget)
    store.make(manifest["tokens"][arguments.model][arguments.year], write)


def _plan(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.analyses import records
    from annualbert.pipeline.plan import apply_plan, preview

    try:
        if arguments.step == "preview":
            return preview(run)
        if apply_plan(run) and not run.only_reports:
            records.unpublish_stale(run.config, run.invocation)
    finally:
        records.mark_stale(run.config)


def _record(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.storage.series_record import SeriesRecord

    SeriesRecord.load(run.store).save(run.store)


def _train(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.training.launch import train_to_the_end
    from annualbert.training.launch_spec import LaunchSpec

    spec = LaunchSpec.planned(run.store, run.config.runtime, arguments.year, arguments.fingerprint)
    train_to_the_end(spec, arguments.gpus, arguments.log)


def _publish(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.chain.publishing import publish
    from annualbert.training.job import Job

    fingerprint = read_manifest("plan")["models"][arguments.year]["fingerprint"]
    job = Job.load(run.store.job(arguments.year, fingerprint))
    job.replicate = layout.split_name(arguments.year)[1]
    publish(job, run.store)


def _round(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.pipeline.rounds import plan_round

    plan_round(run, arguments.target, arguments.round)


def _tasks(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.analyses.engine.cached_tasks import TaskContext
    from annualbert.analyses.engine.worker import compute_batch
    from annualbert.pipeline.rounds import read_round

    batch = read_round(run, arguments.target, arguments.round)["batches"][arguments.batch]
    context = TaskContext(
        Path(), Path(), arguments.cores, arguments.gpus, run.config.runtime, arguments.log
    )
    compute_batch(batch["tasks"], run.store, context, layout.failures(run.id))


def _table(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.pipeline.rounds import rewrite_table

    rewrite_table(run, arguments.name)


def _report(run: Run, arguments: argparse.Namespace) -> None:
    from annualbert.analyses import records
    from annualbert.report.page import write_report

    records.mark_stale(run.config)
    write_report(run.config, run.has_series, run.invocation)


STEPS = {
    "extract": _extract,
    "split": _split,
    "clean": _clean,
    "shards": _shards,
    "corpus": _corpus,
    "start": _start,
    "vocabulary": _vocabulary,
    "tokenizer": _tokenizer,
    "tokens": _tokens,
    "preview": _plan,
    "apply-plan": _plan,
    "record": _record,
    "train": _train,
    "publish": _publish,
    "round": _round,
    "tasks": _tasks,
    "table": _table,
    "report": _report,
}


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m annualbert.pipeline.steps", description=__doc__
    )
    parser.add_argument("step", choices=STEPS)
    for option in ("--year", "--model", "--fingerprint", "--batch", "--target", "--name"):
        parser.add_argument(option)
    parser.add_argument("--round", type=int)
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--gpus", type=int, default=0)
    parser.add_argument("--log", type=Path)
    return parser.parse_args(words)


if __name__ == "__main__":
    # Looking for cycles among the objects of torch and transformers takes seconds of every job.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    arguments = parse(sys.argv[1:])
    if arguments.step in ("extract", "clean"):
        # spaCy and NLTK import these where they find them, which would triple a small year's job.
        sys.modules.update(dict.fromkeys(("torch", "scipy", "sklearn")))  # type: ignore[arg-type]
    with reporting_to(arguments.log), requeued_on_notice():
        STEPS[arguments.step](Run.load(), arguments)
