"""A cached task is one piece of work, such as a seed or a fold, stored by what it reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from annualbert.config.schema import Runtime
from annualbert.storage.files import digest
from annualbert.storage.store import CACHED_TASKS, short
from annualbert.training.job import Job

FORMAT = 1
RESULT = "result.json"
RESUMED_MINUTES = 120  # the most to claim for a task that saves and queues again at a wall limit


class Machine(StrEnum):
    """Each has its rule, and so its resources and its environment."""

    LOGIN = "login"  # the only one with a network
    CPU = "cpu"
    GPU = "gpu"  # one, or the CPU where there is none
    TRAINING = "training"


class TaskType(NamedTuple):
    name: str
    function: str  # "module:name", called with a `TaskContext` and the arguments; returns JSON
    machine: Machine
    version: int = 1  # raise it when the function's results change


class Source(BaseModel, frozen=True):
    """A file or folder that a task reads. Only its digest is part of the task's name."""

    path: Path
    digest: str


@dataclass(frozen=True)
class CachedTask:
    kind: TaskType
    label: str  # for logs
    arguments: Mapping[str, Any]  # JSON values and pydantic models, in lists and dicts
    minutes: float = 1  # roughly, on a cluster; it only decides how tasks are spread over jobs
    memory_mb: int = 4000

    @cached_property
    def entry(self) -> str:
        key = digest([self.kind.version, identity(self.arguments)])
        return f"{CACHED_TASKS}/{self.kind.name}-{short(key)}"

    def spec(self) -> dict[str, Any]:
        """What a job needs to compute it."""
        return {
            "entry": self.entry,
            "label": self.label,
            "function": self.kind.function,
            "arguments": to_jsonable_python(self.arguments),
        }


@dataclass(frozen=True)
class TaskContext:
    """What a task's function is given beside its arguments. None of it may change the result."""

    folder: Path  # empty; what is written here is kept with the result
    resume: Path  # outlives a killed job, and is removed once the task is done
    cores: int = 1
    gpus: int = 0
    runtime: Runtime = Runtime()  # noqa: RUF009
    log_file: Path | None = None


class Unavailable(Exception):
    """This task cannot be had now. The others go on, and the next run tries it again."""


def identity(value: Any) -> Any:
    """What decides a result, as JSON."""
    if isinstance(value, Source):
        return value.digest
    if isinstance(value, Job):
        return value.fingerprint
    if isinstance(value, BaseModel):
        # Without its defaults, so that a release which adds a setting renames no task.
        fields = type(value).model_fields
        return {name: identity(each) for name, each in value if each != fields[name].default}
    if isinstance(value, Mapping):
        return {str(key): identity(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [identity(each) for each in value]
    return value
