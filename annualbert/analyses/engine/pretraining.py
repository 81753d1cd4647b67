"""Models outside the yearly chain, from the same trainer, as one cached task."""

import gc
from collections.abc import Sequence

from annualbert.analyses.engine.cached_tasks import (
    RESUMED_MINUTES,
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Result
from annualbert.chain.estimates import rate_of
from annualbert.errors import UserError
from annualbert.storage.files import file_digest
from annualbert.storage.layout import PROVENANCE, WEIGHTS
from annualbert.storage.store import CACHED_TASKS, PRETRAINING_TASK, Store, Training, mirror
from annualbert.training.job import Job
from annualbert.training.provenance import read_provenance

PRETRAINING = TaskType(PRETRAINING_TASK, f"{__name__}:pretrain", Machine.TRAINING)
ON_ONE_GPU = PRETRAINING._replace(machine=Machine.GPU)


def ask_to_pretrain(
    context: AnalysisContext,
    label: str,
    jobs: Sequence[Job],
    start: Source | None = None,
    task_type: TaskType = PRETRAINING,
) -> Result:
    """Each job continues from the one before, and the first from `start`.

    The jobs' paths must be absolute. Each model is kept in a folder of its job's name.
    """
    store = context.store
    task = CachedTask(task_type, label, {"jobs": list(jobs), "start": start}, RESUMED_MINUTES, 8000)
    result, code = context.ask(task), f"train-{task.entry[-8:]}"
    folder = store / task.entry
    if folder.exists() and not store.holds(task.entry):
        raise UserError(
            f"{folder}, which holds {label}, is damaged. Put its files back from a backup or from "
            "their copies in results/, or delete it to train it again."
        )
    begun = folder.exists() or store.task_resume(task.entry).exists()
    earlier = sorted(
        (store / CACHED_TASKS).glob(f"{task_type.name}-*/{jobs[-1].name}/{PROVENANCE}")
    )
    if jobs[-1].replicate > 1:  # the other replicates' chains are no earlier form of this one
        seed = jobs[-1].recipe.seed
        earlier = [f for f in earlier if read_provenance(f.parent)["recipe"]["seed"] == seed]
    if earlier and not begun and not context.config.approves(code):
        rate, limit = rate_of(earlier, jobs[-1]), context.config.rerun.max_gpu_hours
        if (hours := sum(map(rate.hours, jobs))) > limit:
            again = context.invocation.command(approve=context.config.approving(code))
            raise UserError(
                f"Its text or settings changed, so this would train {label} again, for about "
                f"{hours:.3g} {rate.unit}, more than `rerun.max_gpu_hours` ({limit:g}).\n"
                f"  To go ahead:  {again}\n"
                "  To get the earlier model back from the store, undo the change."
            )
    return result


def pretrain(context: TaskContext, jobs: list[Job], start: Source | None) -> None:
    from annualbert.training.launch import train_to_the_end
    from annualbert.training.launch_spec import LaunchSpec

    parent = None
    if start:
        parent = Training(context.resume / "start")
        mirror(start.path, parent.model)
    for job in jobs:
        weights = file_digest(parent.model / WEIGHTS) if parent else None
        spec = LaunchSpec(
            store=Store(context.resume),
            job=job,
            runtime=context.runtime,
            parent=parent,
            parent_weights=weights,
        )
        train_to_the_end(spec, context.gpus, context.log_file)
        gc.collect()  # the trainer has cycles, and the next year needs the card's memory
        parent = spec.training
        mirror(parent.model, context.folder / job.name)
