"""A fresh checkout with a two-year series, so that a test can type the documented command."""

import json
import shutil

import yaml
from snakemake.utils import update_config

from annualbert.demo.citations import write_citations
from annualbert.demo.miniature import write_miniature
from tests.cluster.throwaway import CHECKOUT

# An epoch is one step: 2008 has enough to be interrupted in, and 2009 has three.
TINY = {
    "years": {"base": 2008, "last": 2009},
    "corpus": {"generated": True},
    "vocab": {"min_count": 2},
    "model": {"layers": 1, "heads": 2, "hidden": 16, "max_length": 16},
    "training": {"base": {"epochs": 80}, "later": {"epochs": 3}, "min_tokens": 100},
    "runtime": {"placeholder_gpus": True, "log_seconds": 0.01, "micro_batch": 256},
}
QUICK_EVALUATION = {
    "models": ["M_t"],
    "baselines": [],
    "vocabularies": [],
    "tasks": ["arxiv_major"],
    "seeds": 1,
    "links": {"folds": 2, "graphsage": {"width": 8, "train_links": 100}},
}


class Checkout:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def fresh(cls, folder, sources=False):
        """The inputs lie beside it, so that a copy has nothing to rebuild."""
        papers = write_miniature(folder, papers_per_year=24, years=[2008, 2009], sources=sources)
        write_citations(folder, papers)
        checkout = cls(folder / "checkout")
        for name in ("workflow", "profiles", "envs", "scripts"):
            shutil.copytree(CHECKOUT / name, checkout / name)
        for name in ("Snakefile", "config.yaml", "slurm", "slurm-l40"):
            shutil.copy(CHECKOUT / name, checkout / name, follow_symlinks=False)
        (checkout / "annualbert").symlink_to(CHECKOUT / "annualbert")
        inputs = {
            "metadata": str(folder / "data/arxiv-metadata-oai-snapshot.json"),
            "sources": str(folder / "data/sources") if sources else None,
        }
        checkout.edit("config.yaml", TINY | {"inputs": inputs})
        return checkout

    def __truediv__(self, name):
        return self.folder / name

    def edit(self, name, changes):
        settings = yaml.safe_load((self / name).read_text())
        update_config(settings, changes)
        (self / name).write_text(yaml.safe_dump(settings))

    def copy_without(self, folder, *years):
        """A copy in which these years were never trained."""
        copy = Checkout(shutil.copytree(self.folder, folder / "checkout", symlinks=True))
        for year in years:
            for pattern in (f"results/M_{year}", f"store/models/{year}-*", f"logs/train/{year}-*"):
                for path in copy.folder.glob(pattern):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
        return copy

    def weights(self, year):
        return (self / f"results/M_{year}/model.safetensors").read_bytes()

    def provenance(self, year):
        return json.loads((self / f"results/M_{year}/provenance.json").read_text())

    def training_log(self, year):
        return "".join(log.read_text() for log in self.folder.glob(f"logs/train/{year}-*.log"))
