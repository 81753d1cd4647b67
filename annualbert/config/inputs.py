"""From the paths and globs under `inputs` to files."""

import glob
from pathlib import Path

from annualbert.config.schema import Inputs
from annualbert.errors import UserError

_SNAPSHOT_NAME = Path(Inputs().metadata[0]).name
_WHERE_TO_GET_THE_SNAPSHOT = (
    "It is arXiv's metadata snapshot, with the title and abstract of every paper. "
    "Download it from https://www.kaggle.com/datasets/Cornell-University/arxiv and put it there, "
    "or point `inputs.metadata` at it (the zip as downloaded will do). "
    "docs/reference/metadata.md lists other formats."
)
_WHERE_TO_GET = {
    "metadata": "Give the path of your corpus: a table or a dump (docs/reference/metadata.md), "
    "or a folder or archive of documents (docs/guides/documents.md).",
    "sources": "These are arXiv's bulk tars (arXiv_src_*.tar, arXiv_pdf_*.tar), or a folder of "
    "e-prints or PDFs. See https://info.arxiv.org/help/bulk_data_s3.html and "
    "docs/guides/full-text.md, or set `inputs.sources: null` to train on titles and abstracts.",
    "citations": "These are the citation links: MAG's files, OpenAlex's works or an edge list. "
    "See docs/guides/links.md, or set `inputs.citations: null` to leave link prediction out.",
    "scilit": "These are journal abstracts: a table, Crossref's or OpenAlex's works, or exports of "
    "Web of Science. See docs/guides/scilit.md, or set `inputs.scilit: null` to "
    "leave ScilitBERT out.",
    "benchmarks": "It is a folder of labelled data sets. docs/guides/evaluation.md says where "
    "to get each; or set `inputs.benchmarks: null` to leave them out.",
}


def missing_input(key: str, pattern: str) -> UserError:
    is_snapshot = key == "metadata" and Path(pattern).name == _SNAPSHOT_NAME
    advice = _WHERE_TO_GET_THE_SNAPSHOT if is_snapshot else _WHERE_TO_GET[key]
    return UserError(f"`inputs.{key}`: nothing is at {pattern}. {advice}")


def matches(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    if path.exists():  # a real name may hold brackets
        return [path]
    return sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207


def input_files(key: str, patterns: list[str]) -> list[Path]:
    files: dict[Path, Path] = {}
    for pattern in patterns:
        found = [file for match in matches(pattern) for file in files_in(_resolved(match))]
        if not found:
            raise missing_input(key, pattern)
        files |= {file.resolve(): file for file in sorted(found)}
    return sorted(files.values())


def _resolved(path: Path) -> Path:
    """A link keeps its own name, which may tell its format or its year."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def files_in(path: Path) -> list[Path]:
    """Also behind links to folders, and without hidden ones."""
    if not path.is_dir():
        return [path] if path.exists() else []
    names = glob.iglob("**", root_dir=path, recursive=True)  # noqa: PTH207
    return [file for name in names if (file := path / name).is_file()]
