"""Work spread over processes or done ahead in a thread, in order and in bounded memory."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Self, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this many papers, starting processes costs more than it saves.
WORTH_PROCESSES = 5_000


class Workers:
    def __init__(self, cores: int, papers: int) -> None:
        self._in_flight = 2 * cores
        self._pool = None
        if cores > 1 and papers >= WORTH_PROCESSES:
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(cores, context, initializer=_end_with_parent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like `Executor.map`, which would read all of `items` ahead."""
        if self._pool is None:
            yield from map(work, items)
            return
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self._pool.submit(work, item))
            if len(pending) > self._in_flight:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def prefetched(items: Iterator[Item]) -> Iterator[Item]:
    """Make the next item while the caller works on this one. No item may be None."""
    with ThreadPoolExecutor(1) as maker:
        upcoming = maker.submit(next, items, None)
        while (item := upcoming.result()) is not None:
            upcoming = maker.submit(next, items, None)
            yield item


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
