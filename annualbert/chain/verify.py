"""Check by hash that the published models are what they say, and descend from one another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.files import file_digest
from annualbert.training.provenance import job_of, read_provenance


def verify(results: Path) -> dict[str, list[str]]:
    """The faults of each model; none for a sound one."""
    names = layout.names_with_replicates(results)
    if not names:
        raise UserError(
            f"{results} holds no model. Give the folder that holds M_2008 and the rest."
        )
    faults: dict[str, list[str]] = {}
    provenances: dict[str, dict[str, Any]] = {}
    for name in names:
        folder = layout.model(name, results)
        try:
            provenances[name] = read_provenance(folder)
            faults[name] = _own_faults(name, folder, provenances[name])
            faults[name] += _descent_faults(name, provenances)
        except (OSError, UserError, KeyError, ValueError) as error:
            faults[name] = [f"cannot read {layout.PROVENANCE}: {error}"]
    return faults


def hash_faults(folder: Path, hashes: Mapping[str, str]) -> list[str]:
    """Unlike `digests.mismatches`, it reads every file again and trusts no cached hash."""
    return [
        f"{file} {'does not match its hash' if (folder / file).is_file() else 'is missing'}"
        for file, sha256 in hashes.items()
        if not (folder / file).is_file() or file_digest(folder / file) != sha256
    ]


def _own_faults(name: str, folder: Path, provenance: dict[str, Any]) -> list[str]:
    hashes = {file: facts["sha256"] for file, facts in provenance["files"].items()}
    faults = hash_faults(folder, hashes)
    job = job_of(provenance)
    stated = (provenance["fingerprint"], provenance["parent"], provenance["weights_sha256"])
    if stated != (job.fingerprint, job.parent, hashes[layout.WEIGHTS]):
        faults.append(f"{layout.PROVENANCE} disagrees with its own recipe, tokens or hashes")
    if job.name != layout.split_name(name)[0]:
        faults.append(f"it was trained as M_{job.name}")
    if (folder / layout.OUTDATED).exists():
        faults.append(f"it is outdated (see {layout.OUTDATED})")
    return faults


def _descent_faults(child: str, earlier: dict[str, dict[str, Any]]) -> list[str]:
    provenance = earlier[child]
    if (year := provenance["job"]["parent_name"]) is None:
        return []
    name = layout.model_name(year, layout.split_name(child)[1])
    if name not in earlier:
        return [f"its parent {layout.title(name)} is missing"]
    parent = (earlier[name]["fingerprint"], earlier[name]["weights_sha256"])
    if parent != (provenance["parent"], provenance["parent_weights_sha256"]):
        return [f"it was not trained from this {layout.title(name)}"]
    return []
