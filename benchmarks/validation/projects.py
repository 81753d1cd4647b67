"""The real data, and the series that the checks read. They share one store."""

import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from snakemake.utils import update_config

from annualbert.cli.creation import create_project
from annualbert.shipped import shipped

# Two passes a year in place of the usual four to seven, so that two cores finish in hours.
ROBOTICS = {"corpus": {"name": "robotics"}, "training": {"later": {"epochs": 2}}}


@dataclass
class Projects:
    data: Path
    folder: Path

    def file(self, name: str) -> Path:
        if not (self.data / name).is_file():
            raise SystemExit(
                f"{self.data / name} is missing. docs/reference/validation.md says what it is."
            )
        return self.data / name

    @cached_property
    def abstracts(self) -> pd.DataFrame:
        table = pd.read_json(self.file("corpora/robotics.jsonl.gz"), lines=True)
        return table.assign(text=table["title"] + " " + table["abstract"])

    def whole(self, target: str = "replicates") -> Path:
        """Two chains to the corpus's last year."""
        return self._robotics("robotics", target, 2023, replicates=2)

    def three(self, target: str = "replicates") -> Path:
        return self._robotics("three", target, 2019, replicates=3)

    def fourth(self) -> Path:
        return self._robotics("fourth", "replicates", 2019, seed=3)

    def _robotics(self, name: str, target: str, last: int, **settings: Any) -> Path:
        years, corpus = {"base": 2009, "last": last}, self.file("corpora/robotics.jsonl.gz")
        return self.made(name, corpus, target, years=years, **ROBOTICS, **settings)

    def made(self, name: str, metadata: Path | None, target: str, **settings: Any) -> Path:
        """The results/ of a project at laptop size, once Snakemake has made the target."""
        project, log = self.folder / name, self.folder / f"{name}.log"
        if not project.exists():
            create_project(project)
        config = yaml.safe_load(shipped("workflow/presets/laptop.yaml").read_text())
        inputs = {"metadata": str(metadata) if metadata else None}
        for changes in ({"inputs": inputs, "store": "../store"}, settings):
            update_config(config, changes)
        (project / "config.yaml").write_text(yaml.safe_dump(config))
        # A model of this size gains little from a second thread, so chains run side by side.
        threads = [f"{rule}=1" for rule in ("train", "training_cells", "gpu_cells")]
        options = ["--cores", str(os.cpu_count()), "--set-threads", *threads]
        print(f"Making {target} in {project}. The log is {log}.", file=sys.stderr)
        with log.open("a") as stream:
            command = [sys.executable, "-m", "snakemake", target, *options]
            if subprocess.run(command, cwd=project, stdout=stream, stderr=stream).returncode:
                raise SystemExit(f"Snakemake failed. See {log}.")
        return project / "results"
