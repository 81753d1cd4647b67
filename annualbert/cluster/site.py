"""profiles/site.yaml, turned into the resources that the Slurm profiles ask for."""

import re
from pathlib import Path
from typing import Annotated, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from annualbert.errors import UserError
from annualbert.logs import reporting_to
from annualbert.shipped import shipped

SITE = Path("profiles/site.yaml")

Count = Annotated[int, Field(gt=0)]
Resources = dict[str, int | str]


class _Loader(yaml.SafeLoader):
    """Leaves numbers as written: YAML reads 24:00:00 as 86400, and the account 0123 as 83."""


_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: node.value)
_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: node.value)


def gpus_in(gres: str | None) -> re.Match[str] | None:
    """The entry gpu[:TYPE][:COUNT] of a list such as `gpu:a40:8,scratch:100G`."""
    return re.search(r"(?<![^,])gpu(?::(?!\d+(?:,|$))([^:,]+))?(?::(\d+))?(?![^,])", gres or "")


class TrainingJob(BaseModel, extra="forbid"):
    partition: str | None = None
    qos: str | None = None
    constraint: str | None = None
    gres: str | None = None
    gpu_type: str | None = None
    gpus: Count
    cpus_per_gpu: Count = 2
    memory_gb_per_gpu: Count = 12
    wall_minutes: Count = 1440
    sbatch_options: str | None = None

    @model_validator(mode="after")
    def _gres_agrees(self) -> Self:
        if entry := gpus_in(self.gres):
            kind, count = entry.groups()
            if kind not in (None, self.gpu_type) or count not in (None, str(self.gpus)):
                raise ValueError(
                    f"`gres` has {entry[0]}, but `gpu_type` is {self.gpu_type or 'null'} and "
                    f"`gpus` is {self.gpus}. Write just `gpu` there, and the rest in those two"
                )
        return self

    def _whole_gres(self) -> str | None:
        """`gres`, with this job's GPU type and count filled in."""
        if not (entry := gpus_in(self.gres)):
            return self.gres or None
        gpus = ":".join(filter(None, ["gpu", self.gpu_type, str(self.gpus)]))
        return entry.string[: entry.start()] + gpus + entry.string[entry.end() :]

    def resources(self) -> Resources:
        # No `tasks`: Slurm would start the launcher once for each GPU.
        return _given(
            slurm_partition=self.partition or "",  # the cluster's default, not the CPU jobs'
            qos=self.qos or None,
            constraint=self.constraint or None,
            gres=self._whole_gres(),
            gpu=self.gpus,
            gpu_model=self.gpu_type,
            nodes=1,
            cpus_per_task=self.gpus * self.cpus_per_gpu,
            mem_mb=self.gpus * self.memory_gb_per_gpu * 1000,
            runtime=self.wall_minutes,
            # Snakemake empties a rule's log at each start, so Slurm's keeps the earlier parts.
            slurm_extra=f"--open-mode=append {self.sbatch_options or ''}".strip(),
        )


class Site(BaseModel):
    """Any other key is the name of a profile."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, TrainingJob] = Field(init=False)

    account: str | None = None
    qos: str | None = None
    cpu_partition: str | None = None

    def shared_resources(self) -> Resources:
        return _given(
            slurm_account=self.account, qos=self.qos or None, slurm_partition=self.cpu_partition
        )

    def training_job(self, profile: str) -> TrainingJob:
        if profile not in self.__pydantic_extra__:
            raise UserError(
                f"{_site_file()} has no section `{profile}`. Add one, with at least `gpus`."
            )
        return self.__pydantic_extra__[profile]


def shared_resources() -> Resources:
    """What every job gets, unless its rule or `training_resources` says otherwise."""
    return _quoted(read_site().shared_resources())


def gpu_rules(profile: str) -> dict[str, Resources]:
    """Fine-tuning and embedding take one GPU of the kind that trains."""
    training, one_gpu = training_resources(profile), training_resources(profile, gpus=1)
    # The rules ask for the time that their work needs, so that they start sooner.
    training["wall_minutes"] = training.pop("runtime")
    del one_gpu["runtime"]
    return {"train": training, "training_cells": training, "gpu_cells": one_gpu}


def gpu_rule_threads(profile: str) -> Resources:
    return {rule: resources["cpus_per_task"] for rule, resources in gpu_rules(profile).items()}


def training_resources(profile: str, gpus: int | None = None) -> Resources:
    job = read_site().training_job(profile)
    return _quoted(job.model_copy(update={"gpus": gpus or job.gpus}).resources())


def _given(**values: int | str | None) -> Resources:
    return {name: value for name, value in values.items() if value is not None}


def _quoted(resources: Resources) -> Resources:
    """Snakemake evaluates a resource as Python, so a partition named `all` has to be quoted."""
    return {name: repr(v) if isinstance(v, str) else v for name, v in resources.items()}


def _site_file() -> Path:
    return SITE if SITE.exists() else shipped(SITE)


def read_site() -> Site:
    file = _site_file()
    try:
        return Site.model_validate(yaml.load(file.read_bytes(), _Loader) or {})
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"{file} cannot be read: {error}") from None
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            reason = fault["msg"].removeprefix("Value error, ")
            if fault["type"] in ("model_type", "extra_forbidden"):
                reason = "not a setting, nor a profile's section"
            faults.append(f"{'.'.join(map(str, fault['loc']))}: {reason}")
        raise UserError(f"{file}: {'; '.join(faults)}. See docs/guides/cluster.md.") from None


def controller_options() -> list[str]:
    """The options of sbatch that put the controller's own job where CPU jobs go."""
    site = read_site()
    options = {"account": site.account, "qos": site.qos, "partition": site.cpu_partition}
    return [f"--{name}={value}" for name, value in options.items() if value]


if __name__ == "__main__":
    with reporting_to(None):
        print(*controller_options(), sep="\n")
