"""Jobs on generated ids, since the speed of a step does not depend on what the text says."""

from pathlib import Path

import numpy as np

from annualbert.analyses.encoders.starting_model import fetch
from annualbert.chain.jobs import recipe_for
from annualbert.config.loading import parse_config
from annualbert.config.start import StartSetting
from annualbert.storage.store import Store
from annualbert.training.job import Job, TokenFile
from annualbert.training.start import MODEL, Start
from annualbert.training.token_kinds import TokenKinds
from annualbert.vocabulary.packing import write_ids
from annualbert.vocabulary.reserved import FIRST_WORD
from annualbert.vocabulary.tokenizer import save_tokenizer

# The laptop's vocabulary grows from 9,000 words to 24,000 on the sample of arXiv.
WORDS = {"base": 53_100, "laptop": 16_000}
LAPTOP = {"layers": 2, "heads": 4, "hidden": 128, "max_length": 128, "dropout": 0.0}
PRETRAINED, START = "pretrained", {"model": "distilbert/distilbert-base-uncased", "cutoff": 2019}
RATE = {"epochs": 100, "learning_rate": 2e-4}
# A log-normal of about the length of arXiv's titles with their abstracts.
MEDIAN_TOKENS, SPREAD = 140, 0.45


def generated_job(size: str, batch_size: int, tokens: int, folder: Path) -> Job:
    """With the paper's recipe. `folder` becomes its store."""
    if size == PRETRAINED:
        return _continuing_job(batch_size, tokens, Store(folder))
    words = WORDS[size]
    save_tokenizer([f"w{n}" for n in range(words - FIRST_WORD)], Store(folder) / "tokenizer")
    training = {"base": RATE, "batch_size": batch_size, "init": "roberta"}
    config = parse_config({"model": LAPTOP if size == "laptop" else {}, "training": training})
    return Job(
        name=size,
        recipe=recipe_for(config, "base", tokens),
        tokenizer="tokenizer",
        vocabulary=size,
        vocabulary_size=words,
        train=[_token_file(TokenKinds.whole_words(words), tokens, folder)],
        heldout=[],
    )


def _continuing_job(batch_size: int, tokens: int, store: Store) -> Job:
    training = {"start": START, "base": RATE, "batch_size": batch_size}
    settings = {"years": {"base": 2019}, "model": {"max_length": 128}, "training": training}
    config, setting, entry = parse_config(settings), StartSetting.model_validate(START), "start"
    fetch(setting, config.years.modelled, store / entry)
    start = Start.load(store, entry, setting, config.years.modelled)
    job = Job(
        name=PRETRAINED,
        start=start,
        recipe=recipe_for(config, "base", tokens, start=start),
        tokenizer=f"{entry}/{MODEL}",
        vocabulary=PRETRAINED,
        vocabulary_size=start.vocabulary_size,
        train=[],
        heldout=[],
    )
    job.train.append(_token_file(TokenKinds.of(job, store.root), tokens, store.root))
    return job


def _token_file(kinds: TokenKinds, tokens: int, folder: Path) -> TokenFile:
    rng, words = np.random.default_rng(0), kinds.words
    lengths = rng.lognormal(np.log(MEDIAN_TOKENS), SPREAD, tokens // MEDIAN_TOKENS).astype(int)
    zipfian = (words[(len(words) ** rng.random(n)).astype(int) - 1] for n in lengths)
    papers = ((False, [*ids.tolist(), kinds.sep]) for ids in zipfian)
    files = write_ids(papers, len(kinds.predicted), folder)
    return TokenFile(path="train.bin", dtype=files["dtype"], **files["train"])
