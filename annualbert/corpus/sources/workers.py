"""A process pool in which a task that hangs or kills its process costs only itself."""

import multiprocessing
import resource
import signal
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

MEMORY_BYTES = 4 << 30  # what one task may add to its process
_AHEAD = 1024  # results that may wait behind a slow task


class Lost(NamedTuple):
    """Stands for the result of a task that ended its process twice."""

    reason: str


def isolated_map(
    function: Callable[[Task], Result], tasks: Sequence[Task], workers: int, seconds: float
) -> Generator[Result | Lost, None, None]:
    """Yield each task's result in order. An exception that `function` raises is raised here."""
    processes: dict[Connection, BaseProcess] = {}
    running: dict[Connection, int] = {}
    done: dict[int, tuple[Any, Exception | None]] = {}
    retried: set[int] = set()
    started = 0

    def start(number: int) -> None:
        idle = next((pipe for pipe in processes if pipe not in running), None)
        if idle is None:
            idle, theirs = multiprocessing.Pipe()
            # A fork has the readers loaded, so replacing a worker takes milliseconds.
            processes[idle] = multiprocessing.get_context("fork").Process(
                target=_serve, args=(function, tasks, seconds, theirs, [*processes, idle])
            )
            processes[idle].start()
            theirs.close()
        running[idle] = number
        with suppress(OSError):  # a worker that died while idle shows as the end of its pipe
            idle.send(number)

    def collect(pipe: Connection) -> None:
        number = running.pop(pipe)
        try:
            done[number] = pipe.recv()
        except (EOFError, OSError):
            process = processes.pop(pipe)
            process.join()
            pipe.close()
            if number in retried:
                late = process.exitcode == -signal.SIGALRM
                done[number] = Lost("over the time limit" if late else "reader crashed"), None
            else:
                # The result is kept for good, and the machine may have been at fault.
                retried.add(number)
                start(number)

    try:
        for wanted in range(len(tasks)):
            while wanted not in done:
                while started < min(len(tasks), wanted + _AHEAD) and len(running) < max(workers, 1):
                    start(started)
                    started += 1
                ready = wait(list(running))
                for pipe in [pipe for pipe in running if pipe in ready]:
                    collect(pipe)
            result, error = done.pop(wanted)
            if error:
                raise error
            yield result
    finally:
        for pipe, process in processes.items():
            pipe.close()
            if process.pid:
                process.kill()
                process.join()


def _serve(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    seconds: float,
    pipe: Connection,
    inherited: list[Connection],
) -> None:
    # With these closed, the parent's death ends the pipe and so this loop.
    for other in inherited:
        other.close()
    # With no handler the kernel ends the process at the alarm, even inside native code.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    _limit_resources()
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            task = tasks[pipe.recv()]
            signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e8))
            answer: tuple[Result | None, Exception | None]
            try:
                answer = function(task), None
            except Exception as error:
                answer = None, error
            signal.setitimer(signal.ITIMER_REAL, 0)
            pipe.send(answer)


def _limit_resources() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Only Linux says how much is in use, and the cluster's own limit may be lower.
    with suppress(OSError, ValueError):
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY_BYTES, hard))
