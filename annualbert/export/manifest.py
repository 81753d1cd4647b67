"""Where things lie in an export, and the manifest that vouches for each file."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from annualbert import __version__
from annualbert.chain.verify import hash_faults
from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.files import file_digest, read_versioned, write_json

FORMAT = 1
MANIFEST = layout.EXPORT_MANIFEST
CONFIG, METHODS, PAPERS = "config.yaml", "methods.txt", "papers"


class File(BaseModel):
    bytes: int
    sha256: str


class Manifest(BaseModel):
    format: int = FORMAT
    annualbert: str = __version__
    exported_at: str
    models: dict[str, dict[str, Any]]
    files: dict[str, File]


def papers_of(title: str, folder: Path) -> Path:
    return folder / PAPERS / f"{title}.parquet"


def write_manifest(folder: Path, models: dict[str, dict[str, Any]]) -> None:
    """Describe the files that are already in `folder`."""
    files = {
        name: File(bytes=(folder / name).stat().st_size, sha256=file_digest(folder / name))
        for name in _files(folder, "**/*")
    }
    now = datetime.now(UTC).isoformat(timespec="seconds")
    write_json(
        folder / MANIFEST, Manifest(exported_at=now, models=models, files=files).model_dump()
    )


def is_export(folder: Path) -> bool:
    """Even one that has lost its manifest."""
    return (folder / MANIFEST).exists() or any(folder.glob(f"{PAPERS}/M_*.parquet"))


def export_faults(folder: Path) -> list[str]:
    """Files may be added beside the models, as the Hub and a licence do, but not among them."""
    file = folder / MANIFEST
    if not file.is_file():
        return [f"{MANIFEST} is missing"]
    try:
        listed = Manifest.model_validate(read_versioned(file, FORMAT)).files
    except ValidationError:
        return [f"{MANIFEST} is damaged"]
    if outside := [name for name in listed if name.startswith("/") or ".." in Path(name).parts]:
        raise UserError(f"{file} lists {outside[0]}, outside the export. Get it again.")
    in_models = [
        name
        for model in layout.names_with_replicates(folder)
        for name in _files(folder, f"{layout.title(model)}/*")
    ]
    return [
        *hash_faults(folder, {name: facts.sha256 for name, facts in listed.items()}),
        *(f"{name} was not exported" for name in in_models if name not in listed),
    ]


def _files(folder: Path, pattern: str) -> list[str]:
    found = (file for file in folder.glob(pattern) if file.is_file() and file.name[0] != ".")
    return sorted(file.relative_to(folder).as_posix() for file in found)
