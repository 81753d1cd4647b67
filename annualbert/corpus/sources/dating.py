"""The date of each extracted e-print, which can decide a paper's year before any cleaning."""

import gzip
import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from annualbert.corpus.sources.extracted import ExtractedText, preference
from annualbert.storage.files import atomically, digest, remove


class DatedEprint(NamedTuple):
    id: str
    revised: int | None
    has_body: bool
    digest: str  # of all its extracted texts


def dated_eprints(
    extracted: ExtractedText, year: int, cache: Path, software: str
) -> list[DatedEprint]:
    """Cached in `cache`, so that a run does not read the text of years that have not changed."""
    file = cache / f"{year}-{digest([extracted.digest_at_hand(year), software])}.json.gz"
    with suppress(OSError, EOFError, zlib.error):
        return [DatedEprint(*each) for each in json.loads(gzip.decompress(file.read_bytes()))]
    eprints = list(_read(extracted, year))
    for old in cache.glob(f"{year}-*"):
        remove(old)
    with atomically(file) as draft:
        draft.write_bytes(gzip.compress(json.dumps(eprints).encode(), compresslevel=1))
    return eprints


def _read(extracted: ExtractedText, year: int) -> Iterator[DatedEprint]:
    copies = defaultdict(list)
    for paper in extracted.papers_at_hand(year):
        text = hashlib.sha256(json.dumps(paper).encode()).hexdigest()
        # The rest of the preference only breaks ties between texts of one date.
        copies[paper.id].append((preference(paper)[:3], text, paper.revised, bool(paper.route)))
    for identifier, found in copies.items():
        _, _, revised, has_body = max(found)
        texts = sorted({each[1] for each in found})
        yield DatedEprint(identifier, revised, has_body, digest(texts))
