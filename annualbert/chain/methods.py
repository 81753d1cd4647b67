"""A methods paragraph about the published models, from nothing but their provenance."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from annualbert.chain.cutoff import lookahead, unchecked_cutoff
from annualbert.corpus.passages import LONGEST_WHOLE_WORDS
from annualbert.corpus.terms import Terms, terms_of
from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.training.job import Job, Recipe
from annualbert.training.provenance import job_of, read_provenance

# Any other setting that is away from its default is stated by name, so none goes unmentioned.
_IN_WORDS = {"version", "optimizer", "decay", "replay"}


def methods_paragraph(results: Path, terms: Terms | None = None) -> str:
    """Plain text on one line. Without `terms`, in those that the last model was trained under."""
    names = layout.published_names(results)
    if not names:
        raise UserError(f"{results} holds no model to describe. Train one first.")
    provenances = [read_provenance(layout.model(name, results)) for name in names]
    jobs = [job_of(provenance) for provenance in provenances]
    # M_all reads the years' papers again, so it is counted only where it stands alone.
    counted = [job for job in jobs if job.name != layout.ONE_TIME] or jobs
    terms = terms or terms_of(counted[-1].data)
    sentences = [
        *_cautions(jobs, results),
        _opening(jobs, provenances),
        *_corpus(counted, terms),
        *(() if jobs[0].borrows_tokenizer else _vocabulary(counted, terms)),
        *(_starting_model(jobs[0]) if jobs[0].start else _by_group(jobs, _architecture)),
        *_by_group(jobs, _objective),
        *_by_group(jobs, _optimization),
        *_phases(jobs, terms),
        *_outcome(provenances, terms),
        *_replicates(jobs, results),
    ]
    return " ".join(sentences)


def _cautions(jobs: Sequence[Job], results: Path) -> Iterator[str]:
    if any(job.data["generated"] for job in jobs):
        yield "These models were trained on generated text, and say nothing about real science."
    yield from filter(None, [lookahead(jobs)])
    if outdated := [j for j in jobs if (layout.model(j.name, results) / layout.OUTDATED).exists()]:
        yield f"The inputs or settings have changed since the training of {_titles(outdated)}."


def _opening(jobs: Sequence[Job], provenances: Sequence[dict[str, Any]]) -> str:
    releases = _listed(sorted({each["versions"]["annualbert"] for each in provenances}))
    return (
        f"We trained {_count(len(jobs), 'masked language model')} ({_titles(jobs)}) with "
        f"annualbert {releases}, after the method of Dong, Lyu and Ke (2025)."
    )


def _corpus(jobs: Sequence[Job], terms: Terms) -> Iterator[str]:
    def total(key: str) -> int:
        return sum(job.data[key] for job in jobs)

    papers, full_text = total("papers"), total("full_text")
    years = _range(job.data[key] for job in jobs for key in ("first_year", "cutoff"))
    rows, text = papers, ", each as its title and abstract" * terms.of_arxiv
    if full_text:
        text = ", all with full text" if full_text == papers else f", {full_text:,} with full text"
        text += "" if full_text == papers else " and the rest as title and abstract"
    if cut_at := _setting(jobs, "corpus.passage_words"):
        rows = sum(job.data.get("rows", job.data["papers"]) for job in jobs)
        text += (
            f"; cutting those of over {LONGEST_WHOLE_WORDS} words at sentence ends, into pieces "
            f"of about {_range(cut_at)} words or fewer, gave {rows:,} passages"
        )
    yield f"The corpus ({jobs[-1].data['name']}, {years}) held {terms.amount(papers)}{text}."
    if heldout := total("heldout"):
        some = f"{heldout:,} of them ({heldout / rows:.1%}) out of training"
        yield (
            f"We kept {some}." if cut_at else f"A hash of the id kept {some} and of the vocabulary."
        )
    tokens = f"{sum(job.tokens for job in jobs):,} training tokens"
    if budgets := _setting(jobs, "training.tokens_per_year"):
        yield (
            f"A random sample of the {terms.rows}, of at most {_range(budgets, ',')} tokens for "
            f"each modelled year, gave {tokens}."
        )
    else:
        yield f"{'The others' if heldout else 'They'} gave {tokens}."
    dated, later = total("with_revision_date"), total("revised_later")
    if dated and not later and len(_setting(jobs, "corpus.exclude_revised")) == len(jobs):
        yield "Papers known to have been revised after their model's year were left out of it."
    elif dated:
        yield (
            f"Of the {dated:,} papers whose last revision is dated, {later / dated:.1%} were "
            "revised after their model's year."
        )
    if moved := sum(job.data.get("moved_in", 0) for job in jobs):
        yield (
            f"The corpus had {_count(moved, 'paper')} in the year of the latest version instead "
            "of the year of first posting."
        )
    if caution := unchecked_cutoff(jobs):
        yield caution


def _starting_model(job: Job) -> Iterator[str]:
    start, recipe = job.start, job.recipe
    assert start
    yield (
        f"The series began with {start.title}{f' (commit {start.commit})' * bool(start.commit)}, "
        f"whose text we took to end with {start.cutoff}. We kept its architecture "
        f"({start.model_type}, {_count(recipe.layers, 'layer')}, hidden size {recipe.hidden}) and "
        f"its tokenizer of {start.vocabulary_size:,} entries, and trained on inputs of up to "
        f"{recipe.max_length} tokens with dropout {recipe.dropout:g}."
    )
    if job.borrows_tokenizer:
        yield "The pieces of a word were masked together."


def _vocabulary(jobs: Sequence[Job], terms: Terms) -> Iterator[str]:
    first, last = jobs[0], jobs[-1]
    caps = [
        f"{_range(found, ',')} {what}"
        for key, what in (("max_words", "words in all"), ("max_new_words", "new words a year"))
        if (found := _setting(jobs, f"vocab.{key}"))
    ]
    sizes = f"{last.vocabulary_size:,} entries"
    if first.vocabulary_size != last.vocabulary_size:
        sizes = (
            f"{first.vocabulary_size:,} entries in {first.title} and "
            f"{last.vocabulary_size:,} in {last.title}"
        )
    yield (
        "Tokens were whole, lower-case words, which entered the vocabulary once their running "
        f"count in the {terms.counted} reached {_range(_setting(jobs, 'vocab.min_count'), ',')}"
        f"{f', up to {_listed(caps)}' if caps else ''}; with special tokens it had {sizes}."
    )
    if ahead := [job for job in jobs if job.data["vocabulary_through"] > job.data["cutoff"]]:
        yield (
            f"The word list of {_titles(ahead)} looks ahead: it was counted through "
            f"{ahead[-1].data['vocabulary_through']}."
        )


def _by_group(jobs: Sequence[Job], describe: Callable[[Recipe], str]) -> Iterator[str]:
    """One sentence, unless the models differ in what it says."""
    groups = _grouped(jobs, lambda job: describe(job.recipe))
    for text, group in groups.items():
        if len(groups) == 1:
            yield f"{text[0].upper()}{text[1:]}."
        else:
            yield f"For {_titles(group)}, {text}."


def _architecture(recipe: Recipe) -> str:
    local = "; a new model's attention heads started on neighbouring positions"
    bias = "; a new model's output bias started at the words' log frequencies"
    return (
        f"the architecture was RoBERTa's, with {_count(recipe.layers, 'layer')}, "
        f"{_count(recipe.heads, 'attention head')}, hidden size {recipe.hidden}, inputs of up to "
        f"{recipe.max_length} tokens and dropout {recipe.dropout:g}"
        f"{local * (recipe.init == 'local')}{bias * recipe.frequency_bias}"
    )


def _objective(recipe: Recipe) -> str:
    return (
        f"in each epoch {_percent(recipe.mask_rate)} of the words were chosen for prediction, of "
        "which 80% became [MASK], 10% a random word and 10% stayed"
    )


def _optimization(recipe: Recipe) -> str:
    optimizer = {"adamw": "AdamW", "muon": "Muon on the hidden matrices and AdamW on the rest"}
    warmup = f"rose linearly over {_percent(recipe.warmup)} of each model's steps and "
    plateau = (
        f" over the last {_percent(recipe.decay)} of the {'rest' if recipe.warmup else 'steps'}"
    )
    others = [
        f"{name} = {value}"
        for name, value in recipe.model_dump().items()
        if name not in _IN_WORDS and not Recipe.model_fields[name].is_required()
    ]
    return (
        f"the optimizer was {optimizer[recipe.optimizer]}, with batches of {recipe.batch_size:,} "
        f"sequences, weight decay {recipe.weight_decay:g} and seed {recipe.seed}"
        f"{f' (also {_listed(others)})' if others else ''}; the learning rate "
        f"{warmup * bool(recipe.warmup)}fell linearly to zero{plateau * (recipe.decay < 1)}"
    )


def _phases(jobs: Sequence[Job], terms: Terms) -> Iterator[str]:
    for text, group in _grouped(jobs, _phase).items():
        yield f"{_titles(group)} {'was' if len(group) == 1 else 'were each'} {terms.fill(text)}."


def _phase(job: Job) -> str:
    recipe, cutoff = job.recipe, job.data["cutoff"]
    origin = "continued from the starting model" if job.start else "trained from scratch"
    if job.parent:
        start = "continued from the model before, on the {papers} since that model's year,"
        if recipe.replay:
            start += f" with {_percent(recipe.replay)} as much text again from earlier years,"
    elif job.name == layout.ONE_TIME:
        start = f"{origin} on all years through {cutoff}, shuffled together,"
    else:
        start = f"{origin} on the {{papers}} through {cutoff}"
    return (
        f"{start} for {_count(recipe.epochs, 'epoch')} at a peak learning rate of "
        f"{recipe.learning_rate:g}"
    )


def _outcome(provenances: Sequence[dict[str, Any]], terms: Terms) -> Iterator[str]:
    seconds = sum(each["device_seconds"] for each in provenances)
    time = f"{seconds / 60:.1f} device-minutes"
    if seconds >= 3600:
        time = f"{seconds / 3600:,.1f} device-hours"
    steps = _count(sum(each["steps"] for each in provenances), "step")
    devices = _listed(sorted({each["device"] for each in provenances}))
    yield f"Training took {steps} and {time} in all ({devices})."
    yearly = [each for each in provenances if each["name"] != layout.ONE_TIME]
    losses = {
        each["name"]: f"{each['heldout_loss']:.2f} nats for M_{each['name']}"
        for each in [*yearly[:1], *yearly[-1:], *provenances[len(yearly) :]]
        if each["heldout_loss"] is not None
    }
    if losses:
        yield (
            f"The loss at masked words of a model's own held-out {terms.rows} was "
            f"{_listed(list(losses.values()))}"
            f"{'; these differ in text, so they do not rank the models' * (len(losses) > 1)}."
        )


def _replicates(jobs: Sequence[Job], results: Path) -> Iterator[str]:
    last = [job.name for job in jobs if job.name != layout.ONE_TIME][-1:]
    others = (
        layout.model_name(y, n) for y in last for n in layout.published_replicates(results)[1:]
    )
    ends = filter(Path.exists, (layout.model(name, results) for name in others))
    if seeds := [str(read_provenance(end)["recipe"]["seed"]) for end in ends]:
        yield (
            f"The chain was trained {_count(len(seeds), 'more time')} on the same tokens, with "
            f"seed{'s' * (len(seeds) > 1)} {_listed(seeds)}."
        )


def _grouped(jobs: Iterable[Job], key: Callable[[Job], str]) -> dict[str, list[Job]]:
    groups = defaultdict(list)
    for job in jobs:
        groups[key(job)].append(job)
    return groups


def _setting(jobs: Iterable[Job], key: str) -> list[Any]:
    """Its value for each model that has it set."""
    return [value for job in jobs if (value := job.data["settings"].get(key))]


def _titles(jobs: Sequence[Job]) -> str:
    """Three years in a row or more are a range."""
    years = [int(job.name) for job in jobs if job.name != layout.ONE_TIME]
    titles = []
    for _, run in groupby(enumerate(years), lambda pair: pair[1] - pair[0]):
        names = [f"M_{year}" for _, year in run]
        titles += [f"{names[0]} to {names[-1]}"] if len(names) > 2 else names
    return _listed(titles + [job.title for job in jobs[len(years) :]])


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _range(values: Iterable[int], form: str = "") -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(end, form) for end in (ordered[0], ordered[-1])))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
