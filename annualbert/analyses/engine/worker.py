"""A job that computes a batch of cached tasks. Each is kept as soon as it is done."""

import gc
import time
from dataclasses import replace
from logging import getLogger
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import validate_call

from annualbert.analyses.engine.cached_tasks import FORMAT, RESULT, TaskContext, Unavailable
from annualbert.chain.publishing import require_whole
from annualbert.cluster import slurm
from annualbert.storage import layout
from annualbert.storage.digests import digests_of
from annualbert.storage.files import remove, write_json
from annualbert.storage.store import HASHES, Store
from annualbert.training.launch_spec import Stopped

SECONDS_OF_A_LARGE_TASK = 3

log = getLogger(__name__)


def compute_batch(
    specs: list[dict[str, Any]], store: Store, context: TaskContext, failures: Path
) -> None:
    if context.gpus:
        from annualbert.training.launch import require_gpus  # CPU batches start without torch

        require_gpus(context.gpus, context.runtime)
    deadline, longest = slurm.deadline(), 0.0
    for index, spec in enumerate(specs, start=1):
        if deadline and longest and time.time() + 1.5 * longest > deadline:
            log.info("The next task may not fit in the wall limit, so this job queues again.")
            slurm.requeue()
        started = time.monotonic()
        try:
            if not compute(spec, store, context):
                continue
        except Unavailable as reason:
            log.warning(f"{spec['label']} is left out. {reason}")
            failure = {"entry": spec["entry"], "reason": str(reason)}
            write_json(failures / Path(spec["entry"]).name, failure)
            continue
        except Stopped:
            raise
        except Exception:
            log.error(f"{spec['label']} failed. The tasks before it are kept.")
            raise
        seconds = time.monotonic() - started
        longest = max(longest, seconds)
        if seconds > SECONDS_OF_A_LARGE_TASK:
            gc.collect()  # cycles may hold its model, and the next task needs the memory
        log.info(f"{index}/{len(specs)} {spec['label']}: {seconds:.1f} s")


def compute(spec: dict[str, Any], store: Store, context: TaskContext) -> bool:
    """False if the store has it already."""
    resume = store.task_resume(spec["entry"])

    def write(folder: Path) -> None:
        function = validate_call(resolve_name(spec["function"]))
        _require_unchanged(spec["arguments"], store)
        started = time.monotonic()
        value = function(replace(context, folder=folder, resume=resume), **spec["arguments"])
        _require_unchanged(spec["arguments"], store)
        record = {"format": FORMAT, "label": spec["label"], "value": value}
        seconds = round(time.monotonic() - started, 1)
        write_json(folder / RESULT, record | {"files": digests_of(folder), "seconds": seconds})

    if computed := store.make(spec["entry"], write):
        remove(resume)
    return computed


def _require_unchanged(argument: Any, store: Store) -> None:
    """A task's key comes from its inputs as they were when it was queued, maybe hours ago."""
    if isinstance(argument, dict) and argument.keys() == {"path", "digest"}:
        path = Path(argument["path"])
        if path.is_relative_to(layout.RESULTS):
            require_whole(path)
        for folder in (path, *path.parents):
            if folder.is_relative_to(store.root) and (folder / HASHES).exists():
                store.require(str(folder.relative_to(store.root)))
    elif isinstance(argument, dict | list):
        for each in argument.values() if isinstance(argument, dict) else argument:
            _require_unchanged(each, store)
