"""`training.start`, from the Hub or a folder, as a checked copy in the store."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tokenizers.models import WordLevel
from transformers import AutoConfig, AutoModelForMaskedLM
from transformers.utils.hub import cached_file, resolve_revision

from annualbert.analyses.encoders import download, loading
from annualbert.analyses.engine.cached_tasks import Unavailable
from annualbert.chain.publishing import require_whole
from annualbert.config.model import Model
from annualbert.config.start import StartSetting
from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.files import digest, file_digest, write_json
from annualbert.training import pretrained
from annualbert.training.portable import with_joined_merges
from annualbert.training.provenance import job_of, read_provenance
from annualbert.training.start import FORMAT, MODEL, RECORD, usable_cutoff
from annualbert.training.stock import write_weights
from annualbert.vocabulary.tokenizer import write_tokenizer


class Found(NamedTuple):
    """All but the weights."""

    place: str
    where: dict[str, Any]  # its subfolder and revision
    config: Any
    tokenizer: Any
    own_cutoff: int | None

    @property
    def shape(self) -> Model:
        config = self.config
        return Model(
            layers=config.num_hidden_layers,
            heads=config.num_attention_heads,
            hidden=config.hidden_size,
            max_length=loading.most_positions(self.tokenizer, config),
            dropout=max(pretrained.dropouts(config).values(), default=0),
        )


def find(setting: StartSetting, years: list[int]) -> Found:
    with _or_refused(setting):
        place = download.place_of(setting.model)
        where: dict[str, Any] = {
            "subfolder": setting.subfolder,
            "revision": resolve_revision(place, setting.revision),
        }
        if not setting.subfolder and _file(place, layout.EXPORT_MANIFEST, where):
            raise ValueError(
                f"it is a whole series: add `subfolder: M_{years[0]}`, or an earlier one"
            )
        config = AutoConfig.from_pretrained(place, trust_remote_code=False, **where)
        tokenizer = download.find_tokenizer(place, **where)
        download.require_encoder(tokenizer, config)
        if tokenizer.mask_token_id is None or len(tokenizer("")["input_ids"]) != 2:
            raise ValueError("it is not a masked language model like BERT")
        own_cutoff = _own_cutoff(_file(place, layout.PROVENANCE, where))
    usable_cutoff(setting, own_cutoff, years)
    return Found(place, where, config, tokenizer, own_cutoff)


def fetch(setting: StartSetting, years: list[int], entry: Path) -> None:
    found, folder = find(setting, years), entry / MODEL
    place, where, _, tokenizer, _ = found
    with _or_refused(setting):
        require_whole(Path(place, setting.subfolder))
        model = loading.load_model(place, AutoModelForMaskedLM, **where)
    write_weights(pretrained.weights_once(model), folder)
    config = model.config
    config.update({"architectures": [type(model).__name__], "pad_token_id": tokenizer.pad_token_id})
    config.to_json_file(folder / pretrained.CONFIG)
    _write_tokenizer(tokenizer, found.shape.max_length, folder)
    settings = json.loads((folder / pretrained.CONFIG).read_bytes()) | {"transformers_version": ""}
    first, last = tokenizer("")["input_ids"]
    special = {"pad": tokenizer.pad_token_id, "mask": tokenizer.mask_token_id}
    record = {
        "format": FORMAT,
        "name": Path(place).resolve().name if Path(place).is_dir() else place,
        "subfolder": setting.subfolder,
        "commit": download.commit_of(where["revision"]),
        "own_cutoff": found.own_cutoff,
        "digest": digest([file_digest(folder / layout.WEIGHTS), settings]),
        "model_type": config.model_type,
        "shape": found.shape.model_dump(),
        "vocabulary_size": config.vocab_size,
        "whole_words": bool(found.own_cutoff)
        and isinstance(tokenizer.backend_tokenizer.model, WordLevel),
        "special": {"cls": first, "sep": last, **special},
    }
    write_json(entry / RECORD, record)


def _write_tokenizer(tokenizer: Any, longest: int, folder: Path) -> None:
    """Some come set to cut their input, which would silently drop the ends of documents."""
    backend = tokenizer.backend_tokenizer
    backend.no_truncation()
    backend.no_padding()
    roles = {f"{role}_token": None for role in ("cls", "sep", "unk")}
    settings = {
        "model_max_length": longest,
        "model_input_names": tokenizer.model_input_names,
        "add_prefix_space": getattr(backend.pre_tokenizer, "add_prefix_space", False),
    }
    write_tokenizer(backend, folder, **roles | tokenizer.special_tokens_map | settings)
    (folder / "tokenizer.json").write_bytes(with_joined_merges(folder / "tokenizer.json"))


def _file(place: str, name: str, where: dict[str, Any]) -> Path | None:
    found = cached_file(place, name, **where, _raise_exceptions_for_missing_entries=False)
    return Path(found) if found else None


def _own_cutoff(provenance: Path | None) -> int | None:
    """Of one of our yearly models: the last year that its text, words or own start reach."""
    if not provenance or "fingerprint" not in json.loads(provenance.read_bytes()):
        return None
    job = job_of(read_provenance(provenance.parent))
    years = [job.data.get(key, 0) for key in ("cutoff", "vocabulary_through")]
    return max(*years, job.start.cutoff if job.start else 0) if all(years) else None


@contextmanager
def _or_refused(setting: StartSetting) -> Iterator[None]:
    try:
        with download.or_unavailable(setting.model, setting.subfolder):
            yield
    except Unavailable as error:
        raise UserError(f"`training.start`: {error}") from error
