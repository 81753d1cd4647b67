"""What replay does to forgetting: the years after one are trained again with it.

Run in a project that was trained without:  python -m benchmarks.training.replay 2016 2018 0.25
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from annualbert.pipeline.run import Run
from annualbert.storage import layout
from annualbert.storage.store import Store, Training
from annualbert.training import stock
from annualbert.training.job import Job
from annualbert.training.provenance import read_provenance
from annualbert.training.trainer import Trainer
from benchmarks.training import ours


def losses_by_year(trainer: Trainer, chain: list[Job]) -> dict[str, float | None]:
    own, losses = trainer.job, {}
    for job in chain:
        trainer.job = own.model_copy(update={"heldout": job.heldout})
        losses[job.name] = trainer.heldout_loss()
    return losses


def published(job: Job, store: Store) -> Trainer:
    trainer = ours.started(job, store)
    ours.model_of(trainer).load_state_dict(
        stock.read_weights(layout.model(job.name), ours.model_of(trainer))
    )
    return trainer


def with_replay(chain: list[Job], first: int, share: float, store: Store) -> Trainer:
    trainer = published(chain[first - 1], store)
    for index, job in enumerate(chain[first:], first):
        job = ours.changed(job, replay=share)
        job.earlier = [file for each in chain[:index] for file in each.train]
        with TemporaryDirectory() as folder:
            parent = Training(Path(folder))
            stock.write_model(
                ours.model_of(trainer), job.recipe, store / job.tokenizer, parent.model
            )
            trainer = ours.started(job, store, parent=parent)
        ours.train(trainer, lambda _: True)
    return trainer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("after", help="the last year that is kept as it is")
    parser.add_argument("last", help="the last year that is trained again")
    parser.add_argument("share", type=float, help="as `training.replay`")
    arguments, store = parser.parse_args(), Run.load().store
    years = [name for name in layout.published_names() if name <= arguments.last]
    fingerprints = {year: read_provenance(layout.model(year))["fingerprint"] for year in years}
    chain = [Job.load(store.job(*each)) for each in fingerprints.items()]
    first = years.index(arguments.after) + 1
    result = {
        "before": losses_by_year(published(chain[first - 1], store), chain[:first]),
        "without": losses_by_year(published(chain[-1], store), chain),
        "with": losses_by_year(with_replay(chain, first, arguments.share, store), chain),
    }
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    main()
