"""The default settings train good models on real abstracts. See docs/reference/validation.md."""

import pytest
import yaml

from annualbert.cli.creation import create_project
from annualbert.shipped import shipped
from tests.cluster.throwaway import cluster  # noqa: F401
from tests.workflow.project import Project

# ruff: noqa: F811
pytestmark = pytest.mark.full
LAPTOP = yaml.safe_load(shipped("workflow/presets/laptop.yaml").read_text())["model"]


@pytest.fixture
def leads_over_the_bigram(cluster, shared_data, tmp_path):
    def train(model, base, last):
        create_project(tmp_path)
        project = Project(tmp_path)
        settings = {
            "model": model,
            "years": {"base": base, "last": last},
            "inputs": {"metadata": str(shared_data / "corpora/robotics.jsonl.gz")},
            "runtime": {"placeholder_gpus": True},
        }
        (project / "config.yaml").write_text(yaml.safe_dump(settings))
        project.configure("profiles/site.yaml", slurm={"gpus": 1, "cpus_per_gpu": 1})
        command = ("snakemake", "--profile", "slurm", f"results/M_{last}")
        controller = cluster.start(*command, cwd=tmp_path)
        output = controller.communicate(timeout=2 * 3600)[0]
        assert controller.returncode == 0, output
        models = [project.provenance(year) for year in range(base, last + 1)]
        return [each["bigram_loss"] - each["heldout_loss"] for each in models]

    return train


def test_every_year_beats_the_bigram_by_far_at_laptop_size(leads_over_the_bigram):
    assert min(leads_over_the_bigram(LAPTOP, 2007, 2010)) >= 0.7


def test_a_wider_and_deeper_model_beats_it_too(leads_over_the_bigram):
    assert leads_over_the_bigram(LAPTOP | {"layers": 4, "hidden": 256}, 2005, 2005)[0] > 0
