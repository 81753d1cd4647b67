"""A trial of the configured model on this machine. It needs neither Snakemake nor spaCy."""

import argparse
import json
import time
from contextlib import suppress
from pathlib import Path

from annualbert.chain.jobs import recipe_for
from annualbert.config.loading import load_config
from annualbert.config.schema import Config
from annualbert.errors import UserError
from annualbert.logs import reporting_to
from annualbert.storage.series_record import SeriesRecord
from annualbert.storage.store import Store
from annualbert.training.job import Job, Recipe
from annualbert.training.trial.record import shape_of
from annualbert.training.trial.spec import Trial
from annualbert.vocabulary.reserved import FIRST_WORD

PASSED = "The trial passed, and its rate is stored for `snakemake plan`."
# What stands in for the corpus: enough tokens for the full batch, and 49,152 words at base size.
TOKENS, WORDS_A_DIMENSION = 100_000_000, 64


def trial_here(config: Config, gpus: int = 0) -> None:
    began = time.time()
    from annualbert.training.launch import training_processes
    from annualbert.training.trial.supervisor import run_trial

    processes = training_processes(gpus, config.runtime)
    store, recipe = Store.at(config.store), recipe_for(config, "base", TOKENS)
    store.check_format()
    if SeriesRecord.load(store).has_lost(store):
        raise UserError(
            f"This project's store is no longer at {store.root}. `snakemake plan` says what to do."
        )
    assumed = FIRST_WORD + (config.vocab.max_words or WORDS_A_DIMENSION * recipe.hidden)
    size = _largest_planned_vocabulary(store, recipe) or assumed
    trial = Trial(store=store, recipe=recipe, vocabulary_size=size, runtime=config.runtime)
    run_trial(trial, processes, began)
    print(PASSED, flush=True)


def _largest_planned_vocabulary(store: Store, like: Recipe) -> int:
    sizes = [0]
    for file in store.models.glob("*/job.json"):
        with suppress(UserError):  # a damaged job is reported where it is needed
            job = Job.load(file)
            sizes.append(job.vocabulary_size * (shape_of(job.recipe) == shape_of(like)))
    return max(sizes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="python -m annualbert.pipeline.trial", description=__doc__
    )
    parser.add_argument("configs", type=Path, nargs="*", help="laid over the defaults, in order")
    parser.add_argument("--gpus", type=int, default=0, help="how many it must have (default: any)")
    parser.add_argument("--changes", type=json.loads, help="more settings, as JSON")
    arguments = parser.parse_args()
    with reporting_to(None):
        trial_here(load_config(arguments.configs, arguments.changes), arguments.gpus)
