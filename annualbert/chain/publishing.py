"""`results/M_*` shows models of the store. Unpublishing one never loses it."""

from pathlib import Path
from typing import Any

from annualbert.errors import UserError
from annualbert.storage import layout, published
from annualbert.storage.digests import digests_of, known_digest, mismatches
from annualbert.storage.locks import sole_writer
from annualbert.storage.store import Store, Training, mirror
from annualbert.training.job import Job
from annualbert.training.provenance import CARD, job_of, read_provenance


def whole_model(folder: Path) -> dict[str, Any] | None:
    """The provenance of a model whose files all match their hashes."""
    try:
        provenance = read_provenance(folder)
        hashes = {name: file["sha256"] for name, file in provenance["files"].items()}
        return None if any(mismatches(folder, hashes)) else provenance
    except (OSError, KeyError, UserError):
        return None


def require_whole(folder: Path) -> None:
    """For a model that is about to be read. Other people's have no hashes to check."""
    if (folder / layout.PROVENANCE).exists() and not whole_model(folder):
        read_provenance(folder)  # says so if it is damaged, or of a later release
        raise UserError(
            f"The files of {folder} do not match their hashes in {layout.PROVENANCE}. In its "
            "project, running Snakemake again moves them aside and restores the model; otherwise "
            "copy it again."
        )


def published_model(name: str) -> dict[str, Any] | None:
    """As `whole_model`, for results/, where provenance.json must also be the one we wrote."""
    folder = layout.model(name)
    provenance, ours = whole_model(folder), published.receipt(folder)
    if provenance and ours and ours[layout.PROVENANCE] != known_digest(folder / layout.PROVENANCE):
        return None
    return provenance


def is_model(provenance: dict[str, Any] | None, fingerprint: str, parent: str | None) -> bool:
    """Whether it has this fingerprint and was trained from these parent weights."""
    found = provenance and (provenance["fingerprint"], provenance["parent_weights_sha256"])
    return found == (fingerprint, parent)


def home_of(provenance: dict[str, Any], store: Store) -> Training:
    parent_weights = provenance["parent_weights_sha256"]
    return store.training(provenance["name"], provenance["fingerprint"], parent_weights)


def stored_model(training: Training) -> dict[str, Any] | None:
    if not training.model.exists():
        return None
    if provenance := whole_model(training.model):
        return provenance
    if (training.model / layout.PROVENANCE).exists():
        read_provenance(training.model)  # says so if it is from a later release
    raise _damaged(training)


def adopt_published(store: Store) -> None:
    """Copy into the store any published model that it lacks, as after `store` was changed."""
    for name in layout.names_with_replicates():
        folder = layout.model(name)
        provenance = whole_model(folder)
        if provenance is None:
            _require_a_copy(folder, store)
            continue
        home = home_of(provenance, store)
        if not whole_model(home.model):
            names = [*provenance["files"], layout.PROVENANCE, *[CARD] * (folder / CARD).exists()]
            with sole_writer(home.lock):
                mirror(folder, home.model, names)
        if not published.receipt(folder):
            published.write_receipt(folder, digests_of(home.model))
        job_file = store.job(provenance["name"], provenance["fingerprint"])
        if not job_file.exists():
            job_of(provenance).save(job_file)


def _require_a_copy(folder: Path, store: Store) -> None:
    """A broken model is replaced from the store, and never by training it again unasked."""
    if ours := published.receipt(folder):
        stored = store.models.glob(f"{folder.name.removeprefix('M_')}-*/*/model")
        recorded = ours[layout.PROVENANCE]
        homes = [
            each for each in stored if not any(mismatches(each, {layout.PROVENANCE: recorded}))
        ]
    elif (folder / layout.PROVENANCE).exists():
        homes = [home_of(read_provenance(folder), store).model]
    else:
        homes = []
    if whole := next(filter(whole_model, homes), None):
        published.write_receipt(folder, digests_of(whole))
    elif any(folder.glob("[!.]*")):
        raise UserError(
            f"{folder} is not a whole annualbert model, and the store has no copy to restore. "
            "Put back its files from a backup, or move it out of results/, and run again."
        )


def publish(job: Job, store: Store) -> None:
    parent = read_provenance(layout.model(job.published_parent)) if job.published_parent else None
    training = store.training(
        job.name, job.fingerprint, parent["weights_sha256"] if parent else None
    )
    if stored_model(training) is None:
        raise UserError(f"{training.model} is gone. Run the same command to train it again.")
    published.unpublish_report()
    published.publish_copy(training.model, layout.model(job.published_name))
    mark_outdated(job.published_name, None)


def unpublish_model(name: str) -> None:
    published.unpublish_report()
    published.unpublish(layout.model(name))


def mark_outdated(name: str, why: str | None) -> None:
    """Say in a model's own folder that it no longer fits the inputs, or take that back."""
    marker = layout.model(name) / layout.OUTDATED
    if why is None:
        marker.unlink(missing_ok=True)
    elif marker.parent.is_dir():
        marker.write_text(
            f"This model does not match the latest inputs and settings: {why}.\n"
            "`snakemake plan` shows what would replace it.\n",
            encoding="utf-8",
        )


def _damaged(training: Training) -> UserError:
    return UserError(
        f"{training.model} is damaged: its files do not match {layout.PROVENANCE}. Restore it from "
        f"a backup, or delete {training.folder} to train it again."
    )
