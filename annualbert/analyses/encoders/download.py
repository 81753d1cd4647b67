"""A baseline, from the Hub or a folder, as a checked copy in the store: nodes are offline."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from transformers import AutoModelForMaskedLM, AutoTokenizer
from transformers.models.auto.tokenization_auto import get_tokenizer_config
from transformers.utils.hub import resolve_revision

from annualbert.analyses.encoders.loading import load_model
from annualbert.analyses.engine.cached_tasks import Source, TaskContext, Unavailable
from annualbert.errors import UserError

# Loading a .bin file would otherwise have the Hub open a pull request on its owner's model.
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"


def fetch_encoder(
    context: TaskContext, model: str, subfolder: str, revision: str | None, files: list[Source]
) -> dict[str, Any]:
    with or_unavailable(model, subfolder):
        place = place_of(model)
        revision = resolve_revision(place, revision)
        options = {"subfolder": subfolder, "revision": revision}
        try:
            weights, fills = load_model(place, AutoModelForMaskedLM, **options), True
        except (UserError, ValueError):  # saved without the head that predicts words
            weights, fills = load_model(place, **options), False
        tokenizer = find_tokenizer(place, subfolder, revision)
        require_encoder(tokenizer, weights.config)
    weights.save_pretrained(context.folder)
    tokenizer.save_pretrained(context.folder)
    return {"fills_masks": fills, "commit": commit_of(revision)}


def fetch_vocabulary(
    context: TaskContext, model: str, subfolder: str, revision: str | None, files: list[Source]
) -> dict[str, Any]:
    with or_unavailable(model, subfolder):
        place = place_of(model)
        revision = resolve_revision(place, revision)
        tokenizer = find_tokenizer(place, subfolder, revision).backend_tokenizer
    tokenizer.save(str(context.folder / "tokenizer.json"))
    return {"commit": commit_of(revision)}


def require_encoder(tokenizer: Any, config: Any) -> None:
    if tokenizer.pad_token_id is None or config.is_encoder_decoder:
        raise ValueError("it is not an encoder like BERT")
    if len(tokenizer) > config.vocab_size:
        raise ValueError("its tokenizer has more entries than its weights have rows")


def commit_of(revision: str | None) -> str | None:
    """A resolved revision holds the commit that every file is then read from. A folder has none."""
    return getattr(revision, "resolved", None)


def place_of(model: str) -> str:
    folder = Path(model).expanduser()
    if model.startswith((".", "/", "~")) and not folder.is_dir():
        raise ValueError("there is no such folder")
    return str(folder) if folder.is_dir() else model


def find_tokenizer(place: str, subfolder: str, revision: str | None) -> Any:
    """A series may keep one tokenizer above its years' folders."""
    for within in dict.fromkeys([subfolder, ""]):
        where: dict[str, Any] = {"subfolder": within, "revision": revision}
        try:
            tokenizer = AutoTokenizer.from_pretrained(place, **where)
        except (OSError, ValueError):
            if not within:
                raise
            continue
        # Without its files, transformers builds a tokenizer that knows only the special tokens.
        if len(tokenizer) > len(tokenizer.all_special_ids):
            lost_case = _lost_its_case(tokenizer)
            if lost_case and "do_lower_case" not in get_tokenizer_config(place, **where):
                return AutoTokenizer.from_pretrained(place, do_lower_case=False, **where)
            return tokenizer
    raise ValueError("it has no tokenizer files that can be read")


def _lost_its_case(tokenizer: Any) -> bool:
    """BERT's tokenizer lower-cases unless told not to, and some cased models do not tell it."""
    words = [word for word in tokenizer.get_vocab() if word.isalpha()]
    cased = sum(word != word.lower() for word in words)
    return getattr(tokenizer, "do_lower_case", False) and cased > 0.05 * len(words)


@contextmanager
def or_unavailable(model: str, subfolder: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the Hub's client and each weight format have their own
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
        raise Unavailable(
            f"{'/'.join(filter(None, [model, subfolder]))} cannot be had ({cause}). Check the "
            "name and the network, or download it elsewhere and give its folder as `model`."
        ) from error
