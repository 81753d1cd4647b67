"""arXiv's own lists of its tars, which tell a complete year from a short one."""

import gzip
import hashlib
import zlib
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

from annualbert.corpus.sources.names import bulk_tar, manifest_kind
from annualbert.errors import UserError
from annualbert.storage.files import atomically

if TYPE_CHECKING:
    from annualbert.corpus.sources.extracted import ExtractedText
    from annualbert.corpus.sources.inventory import Sources

_MOST_BYTES = 100_000_000  # arXiv's has 4 MB


class Entry(NamedTuple):
    md5: str
    papers: int
    manifest: Path


# By a tar's name without `.tar`. Manifests of different dates give a tar several entries.
Listing = dict[str, list[Entry]]


def missing_tars(sources: "Sources", extracted: "ExtractedText") -> dict[int, list[str]]:
    """By year, the tars that the manifest lists and that were never extracted whole."""
    listing = keep_manifests(sources.manifests, extracted.text_dir)
    tars = extracted.tars()
    hashes = {file.md5 for text_file in tars.values() for file in text_file.files.values()}
    # Only the kinds of tar in use, src or pdf, have to be complete.
    kinds = {bulk[0] for bulk in map(bulk_tar, tars) if bulk} or {"src"}
    # arXiv reissues tars, so an older one with another hash is whole unless its month is short.
    lacking: Counter[str] = Counter()
    for name in listing.keys() & tars.keys():
        listed = min(entry.papers for entry in listing[name])
        lacking[_month(name)] += listed - tars[name].papers
    missing: dict[int, list[str]] = {}
    for name, entries in sorted(listing.items()):
        bulk = bulk_tar(name)
        if not bulk or bulk[0] not in kinds or any(entry.md5 in hashes for entry in entries):
            continue
        if name not in tars or lacking[_month(name)] > 0:
            missing.setdefault(bulk[1], []).append(f"{name}.tar")
    return dict(sorted(missing.items()))


def _month(tar: str) -> str:
    return tar.rpartition("_")[0]


def manifests_in_force(given: list[Path], text_dir: Path) -> dict[str, Path]:
    """The given manifests, and the stored copies of a kind not given, each by its copy's name."""
    found = {
        f"arXiv_{manifest_kind(path.name)}_manifest-"
        f"{hashlib.sha256(_content(path)).hexdigest()[:12]}.xml": path
        for path in given
    }
    kinds = set(map(manifest_kind, found))
    copies = {copy.name: copy for copy in _copies(text_dir)}
    return found | {name: copy for name, copy in copies.items() if manifest_kind(name) not in kinds}


def keep_manifests(given: list[Path], text_dir: Path) -> Listing:
    """Read the manifests in force and copy them, so that the checks outlive the tars' folder."""
    in_force = manifests_in_force(given, text_dir)
    listing: Listing = {}
    for name, path in in_force.items():
        content = _content(path)
        for tar, entry in _entries(path, content):
            listing.setdefault(tar, []).append(entry)
        if not (copy := text_dir / "manifests" / name).exists():
            with atomically(copy) as draft:
                draft.write_bytes(content)
    for copy in _copies(text_dir):
        if copy.name not in in_force:
            copy.unlink(missing_ok=True)
    return listing


def _copies(text_dir: Path) -> list[Path]:
    return sorted((text_dir / "manifests").glob("arXiv_*.xml"))


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            zipped = stream.peek(2).startswith(b"\x1f\x8b")
            content = (gzip.GzipFile(fileobj=stream) if zipped else stream).read(_MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(path, error) from error
    if len(content) > _MOST_BYTES:
        raise _unreadable(path, f"over {_MOST_BYTES:,} bytes")
    return content


def _entries(path: Path, content: bytes) -> list[tuple[str, Entry]]:
    entries = []
    try:
        for file in ElementTree.fromstring(content.lstrip()).iterfind("{*}file"):
            tags = ("filename", "md5sum", "num_items")
            name, md5, papers = (file.findtext(f"{{*}}{tag}", "").strip() for tag in tags)
            entries.append((PurePosixPath(name).stem, Entry(md5.lower(), int(papers or 0), path)))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise _unreadable(path, error) from error
    if not any(bulk_tar(name) for name, _ in entries):
        raise _unreadable(path, "it lists no tars")
    return entries


def _unreadable(path: Path, cause: object) -> UserError:
    return UserError(f"{path} cannot be read as arXiv's manifest ({cause}). Download it again.")
