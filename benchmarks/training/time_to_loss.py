"""The time that the fast recipe needs for the held-out loss at which the stock trainer ends.

`make bench-loss PROJECT=DIR` runs it on the base year of a project in which `snakemake plan` has
run with the laptop preset. It writes results/bench_loss.json there.
"""

import argparse
import json
import os
from pathlib import Path
from statistics import median
from typing import Any

import torch

from annualbert.storage import layout
from annualbert.storage.files import write_json
from annualbert.storage.store import Store
from annualbert.training.job import Job
from benchmarks.training import ours, stock
from benchmarks.training.contestants import now

FORMAT = 1
RATES = [5e-4, 1e-3, 2e-3, 4e-3]
# Of the peer's steps. Each is a whole run, with a schedule of its own that ends at zero.
BUDGETS = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2]


class Stopwatch:
    """From the end of the first step, so that neither side is charged for its set-up."""

    def __init__(self) -> None:
        self._started, self.tokens = 0.0, 0

    def __call__(self, tokens: int) -> bool:
        self._started = self._started or now()
        self.tokens += tokens
        return True

    def read(self) -> dict[str, float]:
        return {"seconds": now() - self._started, "tokens": self.tokens}


def our_run(job: Job, store: Store, steps: int | None = None) -> dict[str, Any]:
    trainer, watch = ours.started(job, store), Stopwatch()
    trainer.schedule.steps = steps or trainer.schedule.steps
    ours.train(trainer, watch)
    return {**watch.read(), "steps": trainer.schedule.steps, "loss": trainer.heldout_loss()}


def contest(
    baseline: Job, fast: Job, store: Store, seed: int, budgets: list[float]
) -> dict[str, Any]:
    baseline, watch = ours.changed(baseline, seed=seed), Stopwatch()
    start = ours.model_of(ours.started(baseline, store)) if baseline.recipe.frequency_bias else None
    model = stock.train(baseline, store, watch, start=start)
    theirs = {**watch.read(), "loss": stock.heldout_loss(model, baseline, store)}
    steps = theirs["tokens"] / (fast.recipe.batch_size * (fast.recipe.max_length - 2))
    tried = []
    for budget in budgets:
        job = ours.changed(fast, seed=seed, epochs=2 * baseline.recipe.epochs + 1)
        tried.append(our_run(job, store, round(budget * steps)))
        if reached := tried[-1]["loss"] <= theirs["loss"]:
            break
    speedup = theirs["seconds"] / tried[-1]["seconds"] if reached else 0.0
    return {"seed": seed, "stock": theirs, "fast": tried, "speedup": speedup}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, nargs="?", default=Path())
    parser.add_argument("--epochs", type=int, default=1, help="of the stock trainer")
    parser.add_argument("--rates", type=float, nargs="+", default=RATES, help="to try for it")
    parser.add_argument("--same-start", action="store_true", help="give it our initialisation")
    parser.add_argument("--budgets", type=float, nargs="+", default=BUDGETS, help="ours, in turn")
    parser.add_argument("--seeds", type=int, nargs="*", default=[0, 1, 2])
    parser.add_argument("--output", type=Path, default=layout.RESULTS / "bench_loss.json")
    arguments = parser.parse_args()
    os.chdir(arguments.project)
    (paper, store), (fast, _) = ours.base_year("paper"), ours.base_year("fast")
    baseline = ours.changed(paper, epochs=arguments.epochs)
    if not arguments.same_start:
        baseline = ours.changed(baseline, init="roberta", frequency_bias=False)
    # Our trainer does the peer's arithmetic sooner, so it searches for the peer's rate.
    sweep = {
        rate: our_run(ours.changed(baseline, learning_rate=rate), store)["loss"]
        for rate in (arguments.rates if len(arguments.rates) > 1 else [])
    }
    best = min(sweep, key=sweep.__getitem__, default=arguments.rates[0])
    if sweep and best in (min(sweep), max(sweep)):
        print(f"The best rate, {best:g}, is at an end of those tried: widen --rates.")
    baseline = ours.changed(baseline, learning_rate=best)
    contests = [contest(baseline, fast, store, seed, arguments.budgets) for seed in arguments.seeds]
    result = {
        "format": FORMAT,
        "speedup_to_loss": median(each["speedup"] for each in contests) if contests else None,
        "threads": torch.get_num_threads(),
        "loss_by_learning_rate": sweep,
        "recipes": {"stock": baseline.recipe.model_dump(), "fast": fast.recipe.model_dump()},
        "seeds": contests,
    }
    write_json(arguments.output, result)
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    main()
