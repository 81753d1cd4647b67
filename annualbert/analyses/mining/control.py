"""The control chain: from the same base model, on the later papers with their years shuffled."""

from collections import Counter
from itertools import accumulate
from typing import Any

import numpy as np

from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Result
from annualbert.analyses.engine.pretraining import ask_to_pretrain
from annualbert.storage.files import file_digest
from annualbert.storage.layout import model_name
from annualbert.training.job import RECIPE_VERSION, Job, TokenFile

SHUFFLED = TaskType("shuffled-years", f"{__name__}:shuffle_years", Machine.CPU)
TOKENS_A_MINUTE = 10_000_000


def ask_for_controls(context: AnalysisContext) -> list[Result]:
    return [_ask_for_control(context, replicate) for replicate in context.config.chains]


def _ask_for_control(context: AnalysisContext, replicate: int) -> Result:
    """Each of its models has the recipe, the vocabulary and the count of tokens of the real one."""
    base, *years = (model_name(year, replicate) for year in context.config.years.modelled)
    real, shuffled = [context.job(year) for year in years], ask_to_shuffle(context)
    jobs: list[Job] = []
    base_text = _base_text(context, real[0])
    for job in real:
        file = shuffled.source(f"{job.name}.bin").path.resolve()
        changes: dict[str, Any] = {
            "train": [TokenFile(path=str(file), **shuffled.value[job.name])],
            "heldout": [],
            "earlier": [*jobs[-1].earlier, *jobs[-1].train] if jobs else base_text,
            "tokenizer": str(context.model(job.name).path.resolve()),
            "recipe": job.recipe.model_copy(update={"version": RECIPE_VERSION}),
            "parent": jobs[-1].fingerprint if jobs else job.parent,
            "data": {},
            "replicate": replicate,
        }
        jobs.append(job.model_copy(update=changes))
    label = "the control chain" + f" of replicate {replicate}" * (replicate > 1)
    return ask_to_pretrain(context, label, jobs, context.model(base))


def ask_to_shuffle(context: AnalysisContext) -> Result:
    """Replicates share it, as they share the real corpus."""
    base, *years = context.config.years.modelled
    real = [context.job(year) for year in years]
    arguments = {
        "corpus": [papers for year, papers in context.corpus.items() if year > base],
        "tokenizer": Source(path=context.model(years[-1]).path, digest=real[-1].vocabulary),
        "models": [(job.name, job.tokens, job.vocabulary_size) for job in real],
        "seed": context.config.seed,
    }
    minutes = 1 + sum(job.tokens for job in real) / TOKENS_A_MINUTE
    return context.ask(CachedTask(SHUFFLED, "papers with shuffled years", arguments, minutes, 8000))


def _base_text(context: AnalysisContext, first: Job) -> list[TokenFile]:
    """What the real chain's first later year replays. The plan's copy knows where it lies now."""
    store = context.store
    files = (
        Job.load(store.job(first.name, first.fingerprint)).earlier if first.recipe.replay else []
    )
    return [file.model_copy(update={"path": str((store / file.path).resolve())}) for file in files]


def shuffle_years(
    context: TaskContext,
    corpus: list[Source],
    tokenizer: Source,
    models: list[tuple[str, int, int]],
    seed: int,
) -> dict[str, Any]:
    from annualbert.vocabulary.packing import encoded_papers, id_type
    from annualbert.vocabulary.reserved import UNK
    from annualbert.vocabulary.tokenizer import load_for_corpus

    pooled = context.folder / "pooled"
    lengths = Counter[str]()  # by document, so that its passages stay together
    with pooled.open("wb") as stream:
        for paper, ids in encoded_papers(
            [year.path for year in corpus], load_for_corpus(tokenizer.path)
        ):
            if not paper["heldout"]:
                stream.write(np.array(ids, "<u4").tobytes())
                lengths[paper["id"]] += len(ids)
    tokens, starts = np.memmap(pooled, "<u4", "r"), [0, *accumulate(lengths.values())]
    order = np.random.default_rng(seed).permutation(len(lengths))
    papers = (tokens[starts[index] : starts[index + 1]] for index in order)
    files, rest = {}, tokens[:0]
    for name, count, words in models:
        file, dtype = context.folder / f"{name}.bin", id_type(words)
        with file.open("wb") as stream:
            lacking = count
            while lacking:
                dealt = rest if len(rest) else next(papers)
                taken, rest = dealt[:lacking], dealt[lacking:]
                stream.write(np.where(taken < words, taken, UNK).astype(dtype).tobytes())
                lacking -= len(taken)
        files[name] = {"dtype": dtype, "tokens": count, "digest": file_digest(file)}
    pooled.unlink()
    return files
