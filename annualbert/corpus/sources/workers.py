"""Reading papers in processes, so that one that hangs or crashes its reader costs only itself."""

import resource
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from pebble import ProcessExpired

from annualbert.parallel import process_pool, read_ahead

Task = TypeVar("Task")
Result = TypeVar("Result")

MEMORY_BYTES = 4 << 30  # what one task may add to its process
_AHEAD = 1024  # results that may wait behind a slow task


class Lost(NamedTuple):
    """Stands for the result of a task that ended its process twice."""

    reason: str


def isolated_map(
    function: Callable[[Task], Result], tasks: Iterable[Task], workers: int, seconds: float
) -> Generator[Result | Lost, None, None]:
    """Yield each task's result in order. An exception that `function` raises is raised here."""
    with process_pool(workers, _limit_resources) as pool:

        def start(task: Task) -> Future[Result]:
            return pool.schedule(function, [task], timeout=seconds)

        for task, future in read_ahead(((task, start(task)) for task in tasks), _AHEAD):
            # Try once more: the machine may have been at fault, and a failure is stored for good.
            if isinstance(future.exception(), ProcessExpired | TimeoutError):
                future = start(task)
            try:
                yield future.result()
            except ProcessExpired:
                yield Lost("reader crashed")
            except TimeoutError:
                yield Lost("over the time limit")


def _limit_resources() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Only Linux says how much is in use, and the cluster's own limit may be lower.
    with suppress(OSError, ValueError):
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY_BYTES, hard))
