"""A Hugging Face folder as a tokenizer and a model, on the best device there is."""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache, lru_cache
from itertools import pairwise
from logging import getLogger
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer

from annualbert.analyses.engine.cached_tasks import Source
from annualbert.errors import UserError
from annualbert.training import devices

LONGEST_INPUT = 512  # tokens
TOKENS_A_BATCH = {"cpu": 2048, "cuda": 32_768}

# Loading a masked language model as an encoder would report its unused head every time.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
log = getLogger(__name__)


@cache
def best_device() -> torch.device:
    """Jobs check their GPUs with `require_gpus` first. `Series` can do with the CPU."""
    if torch.cuda.device_count() and not torch.cuda.is_available():
        log.warning(f"The CPU computes, as torch cannot use the GPU. {devices.cure()}")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def device_name() -> str:
    return torch.cuda.get_device_name() if best_device().type == "cuda" else "CPU"


def mixed_precision(device: torch.device) -> AbstractContextManager[Any]:
    enabled = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda", torch.bfloat16, enabled=enabled)


def load_tokenizer(folder: Path, **options: Any) -> Any:
    """Its `model_max_length` is what the model can take, which many folders do not say."""
    tokenizer = AutoTokenizer.from_pretrained(folder, **options)
    tokenizer.model_max_length = most_positions(tokenizer, AutoConfig.from_pretrained(folder))
    return tokenizer


def most_positions(tokenizer: Any, config: Any) -> int:
    positions = getattr(config, "max_position_embeddings", None) or tokenizer.model_max_length
    if any(name in config.model_type for name in ("roberta", "mpnet", "camembert")):
        positions -= config.pad_token_id + 1
    return min(tokenizer.model_max_length, positions)


def load_model(folder: Path | str, head: Any = AutoModel, **options: Any) -> Any:
    """In evaluation mode. Weights that the folder lacks would be random, so they are an error."""
    model, report = head.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True, **options
    )
    if lacking := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise UserError(
            f"{folder} has no weights for {len(lacking)} parts of a {type(model).__name__}, such "
            f"as {lacking[0]}. Use a checkpoint that was saved with them."
        )
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model.eval()


def load_reader(folder: Path, head: Any = AutoModel) -> tuple[Any, Any]:
    return load_tokenizer(folder), load_model(folder, head).to(best_device())


@lru_cache(maxsize=1)
def shared_reader(model: Source, head: Any = AutoModel) -> tuple[Any, Any]:
    """For cached tasks that leave the model as it is. A job's tasks mostly come model by model."""
    return load_reader(model.path, head)


def longest_input(tokenizer: Any, max_length: int = LONGEST_INPUT) -> int:
    return min(max_length, tokenizer.model_max_length)


def token_ids(
    tokenizer: Any, texts: Sequence[str], max_length: int = LONGEST_INPUT
) -> list[list[int]]:
    """A paper's own "[MASK]" or "[SEP]" is only text."""
    if not texts:
        return []
    longest = longest_input(tokenizer, max_length)
    options = {"truncation": True, "max_length": longest, "return_attention_mask": False}
    return tokenizer(list(texts), split_special_tokens=True, **options)["input_ids"]


def by_length(lengths: Sequence[int], tokens: int, spread: float = 1.25) -> Iterator[list[int]]:
    """Indices in batches of at most `tokens` with padding, whose lengths differ by `spread`."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[batch[0]] if batch else 0
        if batch and ((len(batch) + 1) * longest > tokens or lengths[index] * spread < longest):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded(rows: Sequence[Sequence[int]], pad: int, device: torch.device) -> dict[str, Tensor]:
    width = max(map(len, rows))
    ids = torch.tensor([[*row, *[pad] * (width - len(row))] for row in rows])
    mask = torch.arange(width) < torch.tensor([len(row) for row in rows])[:, None]
    return {"input_ids": ids.to(device), "attention_mask": mask.long().to(device)}


def hidden_states(
    model: Any, rows: Sequence[Sequence[int]], layers: int = 1
) -> Iterator[tuple[list[int], Tensor]]:
    """Batches of the rows' indices, each with the mean of its last layers, zero at the padding."""
    device = model.device
    for batch in by_length([*map(len, rows)], TOKENS_A_BATCH[device.type]):
        inputs = padded([rows[index] for index in batch], model.config.pad_token_id, device)
        with mixed_precision(device):
            states = model.base_model(**inputs, output_hidden_states=True).hidden_states[1:]
        yield (
            batch,
            torch.stack(states[-layers:]).float().mean(0) * inputs["attention_mask"][..., None],
        )


def whole_texts(tokenizer: Any, texts: Sequence[str]) -> Any:
    """The tokenizer's encodings, uncut and without the tokens that frame an input."""
    if not texts:
        return []
    options = {"add_special_tokens": False, "return_attention_mask": False, "verbose": False}
    return tokenizer(list(texts), split_special_tokens=True, **options).encodings


def whole_ids(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    return [encoding.ids for encoding in whole_texts(tokenizer, texts)]


class Window(NamedTuple):
    text: int
    start: int  # among its text's tokens
    ids: list[int]  # framed, as by [CLS] and [SEP]


def windows(tokenizer: Any, rows: Sequence[Sequence[int]]) -> list[Window]:
    """Each text in as few parts as the model can read, of equal length."""
    first, last = tokenizer("")["input_ids"]
    found, room = [], longest_input(tokenizer) - 2
    for text, ids in enumerate(rows):
        parts = max(1, math.ceil(len(ids) / room))
        ends = [len(ids) * part // parts for part in range(parts + 1)]
        found += [Window(text, a, [first, *ids[a:b], last]) for a, b in pairwise(ends)]
    return found
