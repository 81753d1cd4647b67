"""The room that a run will need, from the size of its inputs, against the room that is free."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from humanfriendly import format_size

from annualbert.chain.estimates import CHECKPOINT_ROOM, model_bytes
from annualbert.chain.jobs import with_replicates
from annualbert.cli.check.findings import Remarks, Verdict
from annualbert.config.inputs import input_files
from annualbert.config.model import Model
from annualbert.errors import UserError
from annualbert.pipeline.controller import TEXT_A_SOURCE_BYTE
from annualbert.pipeline.run import Run
from annualbert.storage import layout
from annualbert.storage.locks import require_flock
from annualbert.training.job import Job

# Bytes for each byte of uncompressed metadata. On real abstracts the shards take 0.67, and the
# tokens with the vocabulary 0.34. The dump is sorted by year in work/ on its way to the shards.
SHARDS, TOKENS, SORTING = 0.7, 0.35, 1.0
COMPRESSION = 3.2  # gzip gives 2.9 on real abstracts
TOKENS_A_TEXT_BYTE = 1.2
USUAL_WORDS = 60_000  # the paper has 53,072; only the vocabulary stage can count a corpus's own
_COMPRESSED = (".gz", ".tgz", ".bz2", ".xz", ".zst", ".zip", ".xlsx", ".parquet")


def room(run: Run, stale_stages: Sequence[str]) -> Remarks:
    store, here = _nearest_folder(run.store.root), Path.cwd()
    stored, temporary = _needs(run, stale_stages)
    shown = Counter({part: stored[part] for part in ("shards", "models")})  # copied to results/
    places = {"the store and the project": (store, stored + shown + temporary)}
    if store.stat().st_dev != here.stat().st_dev:
        places = {"the store": (store, stored), "the project": (here, shown + temporary)}
    for folder in {store, here}:
        if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            cure = "Make it a writable folder, or move the project or `store`."
            yield Verdict.PROBLEM, f"{folder} cannot be written to. {cure}"
        else:
            require_flock(folder)
    for name, (folder, parts) in places.items():
        free = shutil.disk_usage(folder).free
        detail = ", ".join(
            f"{part} {format_size(count)}" for part, count in parts.most_common() if count
        )
        text = f"{name}: about {format_size(parts.total())} more ({detail or 'all is made'})"
        text += f", and {format_size(free)} is free"
        if parts.total() <= free:
            yield Verdict.OK, text
        else:
            cure = "Free some (`annualbert gc` lists what can go), or set `store` to a larger disk."
            yield Verdict.PROBLEM, f"{text} at {folder}. {cure}"


def weight_bytes(shape: Model, words: int | None = None) -> int:
    return model_bytes(Job.model_construct(recipe=shape, vocabulary_size=words or USUAL_WORDS))


def _needs(run: Run, stale_stages: Sequence[str]) -> tuple[Counter[str], Counter[str]]:
    """Bytes by kind: in the store, and for a while in work/."""
    config = run.config
    stored: Counter[str] = Counter()
    temporary: Counter[str] = Counter()

    def add_models(count: int, each: int) -> None:
        stored["models"] += count * each
        stored["checkpoints"] = max(stored["checkpoints"], CHECKPOINT_ROOM * each * bool(count))

    if run.has_series:
        plain = _plain_bytes(run.metadata)
        pending = sum(batch["bytes"] for batch in run.batches.values())
        stored["text"] = int(TEXT_A_SOURCE_BYTE * pending)
        if "split" in stale_stages:
            stored["shards"] = int(SHARDS * plain) + run.text_bytes
            temporary["sorting"] = int(SORTING * plain)
        if "vocabulary" in stale_stages:
            stored["tokens"] = int(TOKENS * plain + TOKENS_A_TEXT_BYTE * run.text_bytes)
        names = with_replicates(config.model_names, config)
        current = set(layout.names_with_replicates()) if not stale_stages else set()
        add_models(len(set(names) - current), weight_bytes(config.model, config.vocab.max_words))
    if config.inputs.scilit and not layout.SCILITBERT.exists():
        with suppress(UserError):  # reported with the inputs
            plain = _plain_bytes(input_files("scilit", config.inputs.scilit))
            stored["journal abstracts"] = int((SHARDS + TOKENS + SORTING) * plain)
        # ScilitBERT, its journal finder and its topic classifier.
        add_models(3, weight_bytes(config.scilit.model, config.scilit.tokenizers.bpe))
    return stored, temporary


def _plain_bytes(files: Sequence[Path]) -> float:
    return sum(f.stat().st_size * (COMPRESSION if f.suffix in _COMPRESSED else 1) for f in files)


def _nearest_folder(path: Path) -> Path:
    whole = path.resolve()
    return next(each for each in (whole, *whole.parents) if each.exists())
