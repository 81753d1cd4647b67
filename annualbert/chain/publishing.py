"""`results/M_*` shows models of the store. Withdrawing one never loses it."""

from pathlib import Path
from typing import Any

from annualbert import layout
from annualbert.errors import UserError
from annualbert.files import file_digest, remove
from annualbert.store import Store, Training, mirror, sole_writer
from annualbert.training.job import Job
from annualbert.training.provenance import job_of, read_provenance


def whole_model(folder: Path) -> dict[str, Any] | None:
    """The provenance of a model whose files are all there at their sizes; `verify` hashes them."""
    try:
        provenance = read_provenance(folder)
        sizes = {name: (folder / name).stat().st_size for name in provenance["files"]}
    except (OSError, KeyError, UserError):
        return None
    return provenance if all(provenance["files"][n]["bytes"] == sizes[n] for n in sizes) else None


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
    for name in layout.published_names():
        folder = layout.model(name)
        provenance = whole_model(folder)
        if provenance is None:
            _require_a_copy(folder, store)
            continue
        home = home_of(provenance, store)
        if not whole_model(home.model):
            with sole_writer(home.lock):
                mirror(folder, home.model)
                (home.model / layout.OUTDATED).unlink(missing_ok=True)
        job_file = store.job(provenance["name"], provenance["fingerprint"])
        if not job_file.exists():
            job_of(provenance).save(job_file)


def _require_a_copy(folder: Path, store: Store) -> None:
    """A broken folder is replaced, unless that would delete weights that exist nowhere else."""
    if (folder / layout.PROVENANCE).exists():
        if whole_model(home_of(read_provenance(folder), store).model):
            return
    elif not any(file for file in folder.glob("*") if not file.name.startswith(".")):
        return
    raise UserError(
        f"{folder} is not a whole annualbert model, and the store has no copy to restore. "
        "Move it out of results/ or delete it, then run again."
    )


def publish(job: Job, store: Store) -> None:
    parent = read_provenance(layout.model(job.parent_name)) if job.parent_name else None
    training = store.training(
        job.name, job.fingerprint, parent["weights_sha256"] if parent else None
    )
    provenance = stored_model(training)
    if provenance is None:
        raise UserError(f"{training.model} is gone. Run the same command to train it again.")
    if file_digest(training.model / layout.WEIGHTS) != provenance["weights_sha256"]:
        raise _damaged(training)
    layout.withdraw_report()
    mirror(training.model, layout.model(job.name))


def withdraw(name: str) -> None:
    layout.withdraw_report()
    remove(layout.model(name))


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
