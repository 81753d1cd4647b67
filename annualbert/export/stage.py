"""From results/ and the store to a folder that needs neither."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from annualbert.analyses.mining.analyses import DATING
from annualbert.analyses.mining.words.history import History
from annualbert.chain.methods import methods_paragraph
from annualbert.chain.verify import verify
from annualbert.errors import UserError
from annualbert.export import card, manifest
from annualbert.export.papers import with_its_corpus, write_papers
from annualbert.export.report import report_files
from annualbert.export.settings import config_text
from annualbert.storage import layout
from annualbert.storage.files import atomically, digest
from annualbert.storage.published import receipt, require_unchanged
from annualbert.storage.series_record import SeriesRecord
from annualbert.storage.store import Store
from annualbert.training.job import Job
from annualbert.training.provenance import CARD, job_of, read_provenance


def export(
    target: Path, store: Store, licence: str | None = None, with_report: bool = False
) -> list[str]:
    """Call it in the project's folder. Returns the models' titles."""
    target = target.expanduser().resolve()
    _require_room(target)
    if not layout.published_names():
        raise UserError(
            f"{layout.RESULTS.absolute()} holds no model. Run this in the project's folder, "
            "after training."
        )
    _require_sound(layout.RESULTS)
    trained = [job_of(read_provenance(layout.model(name))) for name in layout.published_names()]
    jobs = [with_its_corpus(job, store) for job in trained]
    try:
        with atomically(target) as draft:
            draft.mkdir()
            for file in report_files() if with_report else ():
                _copy(file, draft)
            _write(jobs, store, licence, draft)
            _require_room(target)  # whatever came to lie there meanwhile would be replaced
    except OSError as error:
        raise UserError(f"Nothing was exported to {target} ({error}). Try again.") from error
    return [job.title for job in jobs]


def _write(jobs: Sequence[Job], store: Store, licence: str | None, folder: Path) -> None:
    for name in layout.names_with_replicates():
        _copy_model(name, folder)
    # Without its calibration, `Series.date` gives no year.
    dating = [DATING.record, *map(layout.DATING_WORDS.joinpath, receipt(layout.DATING_WORDS) or ())]
    require_unchanged(layout.DATING_WORDS, layout.RESULTS)
    for file in filter(Path.exists, (layout.WORD_TABLE, *dating)):
        _copy(file, folder)
    _require_sound(folder)  # a run may have replaced a model meanwhile
    _require_their_words(jobs, History(folder))
    if jobs[0].name != layout.ONE_TIME:
        from annualbert.series.vectors import save_maps  # a refusal need not wait for torch

        save_maps(layout.RESULTS, folder)

    models: dict[str, dict[str, Any]] = {
        job.title: {
            "fingerprint": job.fingerprint,
            "papers": write_papers(job, store, manifest.papers_of(job.title, folder)),
        }
        for job in jobs
    }
    methods = methods_paragraph(folder)
    texts = {
        manifest.METHODS: methods + "\n",
        manifest.CONFIG: config_text(jobs, SeriesRecord.load(store).frozen_through),
        CARD: card.series_card(
            jobs, models, methods, licence, (folder / layout.REPORT.name).exists()
        ),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    manifest.write_manifest(folder, models)


def _copy_model(name: str, folder: Path) -> None:
    source = layout.model(name)
    for file in (*read_provenance(source)["files"], layout.PROVENANCE):
        _copy(source / file, folder)
    if not (source / CARD).is_file():
        raise UserError(f"{source} has lost its {CARD}. Delete it, and Snakemake restores it.")
    text = card.model_card(name, (source / CARD).read_text(encoding="utf-8"))
    (layout.model(name, folder) / CARD).write_text(text, encoding="utf-8")


def _copy(file: Path, folder: Path) -> None:
    """Its bytes alone, since files in results/ may be read-only."""
    copy = folder / file.relative_to(layout.RESULTS)
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, copy)


def _require_room(target: Path) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UserError(f"{target} exists already. Give a new or empty folder.")


def _require_sound(results: Path) -> None:
    faults = [
        f"\n  {layout.title(name)}: {'; '.join(each)}"
        for name, each in verify(results).items()
        if each
    ]
    if faults:
        raise UserError(
            f"Only a sound, current series is exported.{''.join(faults)}\nRun Snakemake to bring "
            "it up to date."
        )


def _require_their_words(jobs: Sequence[Job], history: History) -> None:
    for job in (job for job in jobs if not job.start):
        through = job.data["vocabulary_through"]
        words = [word for word, year in history.entry_years.items() if year <= through]
        if digest(words) != job.vocabulary:
            raise UserError(
                f"{layout.WORD_TABLE} is missing, or is not the word list of {job.title}. Run "
                f"`snakemake {layout.model(job.name)}` to bring both up to date."
            )
