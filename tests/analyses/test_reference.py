"""Catches a change in what a cached task computes, whose old results the store would still serve.

If the change is meant, raise the `version` of its `TaskType` and record the new version with
`python -m tests.analyses.test_reference`. A version that is recorded is never recorded again.
"""

import json
import pkgutil
import tempfile
import zlib
from collections import defaultdict
from contextlib import chdir
from importlib import import_module
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import yaml
from safetensors.numpy import load_file
from snakemake.utils import update_config

from annualbert import analyses, scilit
from annualbert.analyses.catalogue import GROUPS
from annualbert.analyses.engine.cached_tasks import RESULT, TaskType
from annualbert.demo.citations import write_citations
from annualbert.demo.entities import write_entities
from annualbert.demo.journals import write_journals
from annualbert.demo.miniature import write_miniature
from annualbert.pipeline.run import Run
from annualbert.report.page import PARTS
from annualbert.shipped import shipped
from annualbert.storage import layout
from annualbert.storage.store import task_type_of
from tests.inline_steps import analyse, step, train
from tests.tiny import tiny_model

REFERENCE = Path(__file__).with_name("reference.json")
SMALL = {"layers": 1, "heads": 2, "hidden": 16, "max_length": 32}
ONCE = {"epochs": 1}
DATED = {"name": "dated", **dict.fromkeys(["train", "dev", "test"], "dated.csv")}
FORWARD = "the quark,x,2010\nwe study a graph,y,2010\na quark,x,2011\n"
BASELINES = [{"name": "tiny", "model": "./tiny"}]
SETTINGS = {
    "years": {"last": 2011},
    "inputs": {"sources": None},
    "replicates": 2,
    "corpus": {"heldout": 0.15},
    "model": SMALL,
    "training": {"base": ONCE, "later": ONCE, "one_time": {"through": None}, "batch_size": 32},
    "evaluation": {
        "models": ["M_t"],
        "baselines": BASELINES,
        "tasks": ["arxiv_major"],
        "walk_forward": [
            {"name": "frozen", "file": "forward.csv"},
            {"name": "tuned", "file": "forward.csv", "fine_tune": True},
        ],
        "classification": ONCE,
        "ner": ONCE,
        "arxiv": {"train": 100, "dev": 40, "test": 100},
        "links": {"graphsage": {"width": 8, "train_links": 300}, "temporal": {"t0": 2010}},
    },
    "mining": {
        "probes": {"runs": 1, "trees": 2, "largest_subcategories": 2},
        "interpolation_year": 2009,
        "sentences": [{"text": "We study the [MASK].", "words": ["of the"]}],
        "words": ["model"],
        "prescience": {"papers": 10},
        "shuffled_control": True,
        "shifts": {"min_count": 5, "contexts": 10, "early": [2008, 2009], "late": [2010, 2011]},
    },
    "scilit": {
        "tokenizers": {"bpe": 400, "wordpiece": 300},
        "model": SMALL,
        "training": ONCE,
        "fine_tuning": {"journals": ONCE, "topics": ONCE},
    },
}
# Rounding differs between processors, and can turn a single prediction or rank of these.
DISCRETE = {"fine-tuning", "classifier", "article-topics", "forests", "calibration", "shifts"}
DISCRETE |= {"graphsage", "graphsage-t0", "graphsage-later", "filling"}
DISCRETE |= {"forward-head", "forward-tuning", "placebo-changes", "placebo-vectors", "change"}
DISCRETE |= {"frozen", "finder", "cosine", "cosine-later", "simple"}
DISCRETE |= {"subwords"}  # the library breaks ties between word pieces at random
CHAOTIC = {"umap", "own-tokens"}  # of which only the size is compared
TIME = "ms_a_sample"
UNSTABLE_FILES = {RESULT, "provenance.json", "README.md", "config.json", "tokenizer_config.json"}


def task_types():
    modules = (
        import_module(module.name)
        for package in (analyses, scilit)
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    )
    found = (each for module in modules for each in vars(module).values())
    return {each.name: each for each in found if isinstance(each, TaskType)}


def numbers_in(value):
    if isinstance(value, dict):
        value = [part for key in sorted(value.keys() - {TIME}) for part in (key, value[key])]
    if isinstance(value, list):
        return [number for each in value for number in numbers_in(each)]
    if isinstance(value, int | float):
        return [value]
    return [zlib.crc32(str(value).encode()) / 2**32]


def numbers_of(file):
    match file.suffix:
        case ".npy":
            return np.load(file).ravel()
        case ".npz" | ".safetensors":
            arrays = np.load(file) if file.suffix == ".npz" else load_file(file)
            return np.concatenate([arrays[name].ravel() for name in sorted({*arrays} - {"format"})])
        case ".parquet":
            return numbers_in(pq.read_table(file).to_pydict())
        case ".json":
            return numbers_in(json.loads(file.read_bytes()))
        case ".jsonl":
            return numbers_in(list(map(json.loads, file.read_bytes().splitlines())))
    return np.frombuffer(file.read_bytes(), np.uint8)


def summary(parts):
    """How many numbers there are, their mean size, and a mean that moves with their order."""
    numbers = np.arcsinh(np.nan_to_num(np.concatenate([[0.0], *parts]), posinf=0, neginf=0))
    in_order = numbers * np.cos(np.arange(len(numbers)))
    return [len(numbers) - 1, *(round(each.mean(), 8) for each in (abs(numbers), in_order))]


def run_every_analysis():
    """In the working directory. Gives a summary of the values and files of each task type."""
    papers = write_miniature(Path(), papers_per_year=80, years=range(2008, 2012), sources=False)
    write_citations(Path(), papers)
    write_entities(Path(), papers)
    write_journals(Path(), count=24)
    tiny_model(Path("tiny"))
    Path("dated.csv").write_text("text,label,year\n" + "a quark,x,2010\na graph,y,2011\n" * 8)
    Path("forward.csv").write_text("text,label,year\n" + FORWARD * 12)
    settings = yaml.safe_load(shipped("workflow/presets/demo.yaml").read_text())
    update_config(settings, SETTINGS)
    settings["evaluation"]["own_tasks"].append(DATED)
    run = train(settings)
    entries = [entry for group in [*GROUPS, "placebo"] for entry in analyse(run, group)]
    values, files = defaultdict(list), defaultdict(list)
    for entry in entries:
        name, folder = task_type_of(entry), run.store / entry
        values[name].append(numbers_in(json.loads((folder / RESULT).read_bytes())["value"]))
        written = (file for file in sorted(folder.rglob("[!.]*")) if file.is_file())
        files[name] += [numbers_of(file) for file in written if file.name not in UNSTABLE_FILES]
    return {name: [*summary(values[name]), *summary(files[name])] for name in sorted(values)}


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("analysed")):
        yield run_every_analysis()


def test_the_report_has_a_section_for_each_of_them(analysed):
    step(Run.load(), "report")
    page = layout.REPORT.read_text()
    sections = page.count('<section id="section-') - page.count("<h2>Not run</h2>")
    assert sections == sum(map(len, PARTS.values()))


def test_each_task_type_computes_what_its_version_did(analysed):
    found, reference, changed = analysed, json.loads(REFERENCE.read_text()), {}
    for name, task_type in task_types().items():
        key = f"{name} {task_type.version}"
        assert name in found, f"No analysis above asks for {name}."
        assert key in reference, f"Record {key}: see the top of this file."
        tolerance = 0.9 if name in CHAOTIC else 1e-2 if name in DISCRETE else 1e-5
        if found[name] != pytest.approx(reference[key], abs=tolerance):
            changed[key] = (reference[key], found[name])
    assert not changed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        now = run_every_analysis()
    keys = {name: f"{name} {task_type.version}" for name, task_type in task_types().items()}
    recorded = json.loads(REFERENCE.read_text())
    lines = (f' "{key}": {json.dumps(recorded.get(key, now[name]))}' for name, key in keys.items())
    REFERENCE.write_text("{\n" + ",\n".join(sorted(lines)) + "\n}\n")
    print("Recorded:", *sorted(set(keys.values()) - recorded.keys()), sep="\n  ")
