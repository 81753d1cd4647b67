"""What a model folder says about itself: `provenance.json` and the model card."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from itertools import pairwise
from pathlib import Path
from platform import python_version
from statistics import fmean
from typing import Any

from annualbert import __version__
from annualbert.corpus.terms import terms_of
from annualbert.storage.files import file_digest, read_versioned, write_json
from annualbert.storage.layout import PROVENANCE, WEIGHTS
from annualbert.training.job import Job
from annualbert.training.ngrams import NgramLosses

FORMAT = 1
CARD = "README.md"
CURVE_POINTS = 100
LIBRARIES = ("torch", "accelerate", "tokenizers", "transformers", "spacy", "nltk", "numpy")


@dataclass(frozen=True)
class Result:
    losses: list[float]
    heldout_loss: float | None
    ngrams: NgramLosses | None
    parent_weights: str | None
    device: str
    devices: int
    device_seconds: float
    start_loss: float | None = None  # of the starting model, at the same positions


def read_provenance(folder: Path) -> dict[str, Any]:
    return read_versioned(folder / PROVENANCE, FORMAT)


def job_of(provenance: dict[str, Any]) -> Job:
    return Job.model_validate(provenance["job"] | {"recipe": provenance["recipe"]})


def write_provenance(folder: Path, job: Job, result: Result) -> None:
    """Describe the model files that are already in `folder`."""
    files = {
        file.name: {"bytes": file.stat().st_size, "sha256": file_digest(file)}
        for file in sorted(folder.iterdir())
    }
    provenance = {
        "format": FORMAT,
        "name": job.name,
        "fingerprint": job.fingerprint,
        "parent": job.parent,
        "weights_sha256": files[WEIGHTS]["sha256"],
        "parent_weights_sha256": result.parent_weights,
        "tokens": job.tokens,
        "steps": len(result.losses),
        "heldout_loss": result.heldout_loss,
        "heldout_positions": result.ngrams and result.ngrams.positions,
        "unigram_loss": result.ngrams and result.ngrams.unigram,
        "bigram_loss": result.ngrams and result.ngrams.bigram,
        "start_loss": result.start_loss,
        "trained_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "recipe": job.recipe.model_dump(),
        "versions": {"annualbert": __version__, "python": python_version(), **_versions()},
        "device": result.device,
        "devices": result.devices,
        "device_seconds": round(result.device_seconds, 3),
        "files": files,
        "job": job.model_dump(exclude={"recipe"}),
        "loss_curve": _curve(result.losses),
    }
    write_json(folder / PROVENANCE, provenance)
    (folder / CARD).write_text(_card(folder, job, result), encoding="utf-8")


def _versions() -> dict[str, str]:
    found = {}
    for library in LIBRARIES:
        try:
            found[library] = version(library)
        except PackageNotFoundError:  # a conda environment holds only its own rule's libraries
            continue
    return found


def _curve(losses: list[float]) -> list[tuple[int, float]]:
    """(last step, mean loss) over equal stretches of the run."""
    points = min(CURVE_POINTS, len(losses))
    edges = [len(losses) * point // points for point in range(points + 1)]
    return [(end, round(fmean(losses[start:end]), 4)) for start, end in pairwise(edges)]


def _card(folder: Path, job: Job, result: Result) -> str:
    recipe, data = job.recipe, job.data
    settings = recipe.model_dump() | {"optimizer": recipe.optimizer}
    mask = json.loads((folder / "tokenizer_config.json").read_bytes())["mask_token"]
    example = terms_of(data).example.replace("[MASK]", mask)
    lines = [
        "---\nlibrary_name: transformers\npipeline_tag: fill-mask\ntags: [annualbert]\n---",
        f"# {job.title}\n",
        f"{_opening(job)}\n",
        *([f"**{job.lookahead}**\n"] if job.lookahead else []),
        f'```python\nfrom transformers import pipeline\n\nfill = pipeline("fill-mask", '
        f'"results/{job.title}")\nfill("{example}")\n```\n',
        *(_data_section(job) if data else []),
        "## Recipe\n",
        "| setting | value |\n|---|---|",
        *(f"| {name} | {value} |" for name, value in settings.items()),
        f"| steps | {len(result.losses):,} |\n",
    ]
    if result.heldout_loss is not None and result.ngrams:
        lines += _loss_section(result.heldout_loss, result.ngrams)
    if result.heldout_loss is not None and result.start_loss:
        lines += _beside_the_start(result.heldout_loss, result.start_loss)
    lines.append(f"Fingerprint `{job.fingerprint}`. `{PROVENANCE}` has the hashes and versions.\n")
    return "\n".join(lines)


def _opening(job: Job) -> str:
    if not (start := job.start):
        origin = f"continued from M_{job.parent_name}" if job.parent else "trained from scratch"
        pieces = job.data.get("pieces", "whole, lower-case words")
        return f"A RoBERTa masked language model over {pieces}, {origin}."
    through = f"M_{job.parent_name}, whose chain began with " * bool(job.parent)
    commit = f" at commit `{start.commit}`" * bool(start.commit)
    return (
        f"A masked language model of the type `{start.model_type}`, continued from {through}"
        f"`{start.title}`{commit}. It has that model's tokenizer"
        f"{', with new words' * start.whole_words}, and that model's licence "
        f"applies. The starting model's cutoff was given as {start.cutoff}."
    )


def _beside_the_start(loss: float, start_loss: float) -> list[str]:
    return [
        "## Held-out loss\n",
        "In nats a token, with the same whole words masked. Lower is better.\n",
        "| this model | the starting model |\n|---|---|",
        f"| {loss:.3f} | {start_loss:.3f} |\n",
        *["**This model does not beat the one that it started from.**\n"] * (loss >= start_loss),
    ]


def _loss_section(loss: float, ngrams: NgramLosses) -> list[str]:
    lines = [
        "## Held-out loss\n",
        f"In nats, at the same {ngrams.positions:,} [MASK] positions. Lower is better.\n",
        "| this model | bigram model | unigram model |\n|---|---|---|",
        f"| {loss:.3f} | {ngrams.bigram:.3f} | {ngrams.unigram:.3f} |\n",
    ]
    if loss >= ngrams.bigram:
        lines.append("**This model does not beat a bigram model.** Do not publish from it.\n")
    return lines


def _data_section(job: Job) -> list[str]:
    data = job.data
    lines = ["## Data\n"]
    if data["generated"]:
        lines.append("**Trained on generated text.** It says nothing about real science.\n")
    size = f"- {job.tokens:,} training tokens, and a vocabulary of {job.vocabulary_size:,}."
    if "described" in data:  # not a model of the series
        return [*lines, *(f"- {line}" for line in data["described"]), size + "\n"]
    first, cutoff, terms = data["first_year"], data["cutoff"], terms_of(data)
    cut = f" in {data['rows']:,} passages" if terms.in_passages else ""
    forms = f" and {data['full_text']:,} have full text. The others give a title and abstract"
    lines += [
        f"- Corpus `{data['name']}`, {first if first == cutoff else f'{first} to {cutoff}'}: "
        f"{terms.amount(data['papers'])}{cut}, of which {data['heldout']:,} were held out"
        f"{forms * terms.of_arxiv}.",
        size,
    ]
    if moved := data.get("moved_in"):
        lines.append(
            f"- Of these papers, {moved:,} were first posted in an earlier year and count in the "
            "year of their latest version."
        )
    noun = terms.paper + " of this corpus" * bool(job.start)
    lines += _cutoff_lines(cutoff, data.get("with_earlier_years", data), noun)
    if data["vocabulary_through"] > cutoff:
        lines.append(
            f"- **The word list looks ahead:** it was counted through {data['vocabulary_through']}."
        )
    return [*lines, ""]


def _cutoff_lines(cutoff: int, counts: dict[str, Any], noun: str) -> list[str]:
    """`counts` take in the years before, since a model carries what its parents read."""
    lines = []
    if undated := counts.get("undated"):
        lines.append(
            f"- **The cutoff could not be checked:** the dump does not date the latest version of "
            f"{undated:,} of the {counts['papers']:,} papers through {cutoff}, so they may carry "
            "later words."
        )
    dated = counts["with_revision_date"]
    if later := dated and counts["revised_later"]:
        lines.append(
            f"- **Later text was trained on:** {later:,} ({later / dated:.1%}) of the {dated:,} "
            f"papers through {cutoff} whose latest version is dated were revised after {cutoff}."
        )
    what = "first posted or last revised" if dated else "dated"
    return lines or [f"- Cutoff: no {noun} {what} after {cutoff} was trained on."]
