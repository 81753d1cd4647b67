"""The config that made the models. The project's own may have changed since, so they decide."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from annualbert.config.loading import parse_config
from annualbert.config.schema import Config, Vocab
from annualbert.storage import layout
from annualbert.training.defaults import PAPERS_EPOCHS, SUITED
from annualbert.training.job import FAST, Job, Recipe

_SECTIONS = {
    "years",
    "inputs",
    "corpus",
    "fulltext",
    "vocab",
    "model",
    "training",
    "seed",
    "replicates",
}


def config_text(jobs: Sequence[Job], frozen_through: int | None) -> str:
    notes = ["The settings that made these models. Point `inputs` at your copy of the papers."]
    if frozen_through:
        notes += [
            f"The years through {frozen_through} were frozen, so they may be of an earlier dump",
            f"and other `corpus` settings. Each model's {layout.PROVENANCE} has its own.",
        ]
    settings = config_of(jobs).model_dump(mode="json", include=_SECTIONS)
    settings["inputs"] = {key: settings["inputs"][key] for key in ("metadata", "sources")}
    header = "".join(f"# {note}\n" for note in notes)
    return header + yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)


def config_of(jobs: Sequence[Job]) -> Config:
    """The last run adds only what no model records: the inputs' names, and limits on bad data."""
    last_run = _last_run()
    config = last_run.model_dump(mode="json", include=_SECTIONS)
    newest = max(jobs, key=lambda job: (job.data["cutoff"], job.name != layout.ONE_TIME))
    data, made = newest.data, newest.data["settings"]

    years = {"base": made["years.base"], "last": made["cutoff"], "fold": made["years.fold"]}
    years["step"] = made.get("years.step", 1)
    if data["vocabulary_through"] > data["cutoff"]:  # years without a model yet gave words
        last = max(last_run.years.last, data["vocabulary_through"])
        later = [year for year in last_run.years.fold if year > data["cutoff"]]
        years |= {"last": last, "fold": years["fold"] + later}
    config["years"] |= years

    shares = made["corpus.heldout"]  # several only if frozen years kept theirs
    whole_texts = last_run.corpus.passage_words if "corpus.passage_words" in made else None
    config["corpus"] |= {
        "name": data["name"],
        "generated": data["generated"],
        "passage_words": made.get("corpus.passage_words") or whole_texts,
        "heldout": last_run.corpus.heldout if last_run.corpus.heldout in shares else shares[0],
        "exclude_revised": made["corpus.exclude_revised"],
        "table": made["corpus.table"],
    }
    route, inputs = made["fulltext.route"], last_run.inputs
    config["fulltext"] |= {"route": route} if route else {}
    config["inputs"] = {
        "metadata": _without_folders(inputs.metadata),
        "sources": _without_folders(inputs.sources or ["sources"]) if route else [],
    }
    config["vocab"] = {key: made.get(f"vocab.{key}") for key in Vocab.model_fields}
    config["vocab"]["through"] = jobs[0].data["vocabulary_through"]
    _take_recipes(config, jobs)
    config["training"]["start"] = _start_of(jobs[0], years["base"])
    config["training"]["tokens_per_year"] = made["training.tokens_per_year"]
    config["replicates"] = max(layout.split_name(n)[1] for n in layout.names_with_replicates())
    return parse_config(config)


def _start_of(job: Job, base: int) -> dict[str, Any] | None:
    if not (start := job.start):
        return None
    where = {"model": start.name, "subfolder": start.subfolder, "revision": start.commit}
    return where | {"cutoff": start.cutoff, "allow_lookahead": start.cutoff > base}


def _last_run() -> Config:
    settings = json.loads(layout.RUN.read_bytes())["config"] if layout.RUN.exists() else {}
    settings.get("training", {}).pop("recipe", None)  # the models say which; 0.2.0 allowed `auto`
    return parse_config(settings)


def _take_recipes(config: dict[str, Any], jobs: Sequence[Job]) -> None:
    training = config["training"]
    training["one_time"]["through"] = None
    bundled = {key: value for key, value in FAST.items() if key not in training}
    training["recipe"] = "fast" if bundled.items() <= dict(jobs[-1].recipe).items() else "paper"
    shared = set(Recipe.model_fields) - set(SUITED)
    # Continued models come last, since only they record what applies to continuing.
    for job in sorted(jobs, key=lambda job: job.parent is not None):
        if job.name == layout.ONE_TIME:
            training["one_time"]["through"] = job.data["cutoff"]
        for section in (config, config["model"], training):
            section |= {key: getattr(job.recipe, key) for key in shared & section.keys()}
    # Where models differ in a value, it came from the rule, and null gives each its own again.
    for phase in (None, *PAPERS_EPOCHS):
        section = training[phase] if phase else training
        recipes = [job.recipe for job in jobs if phase in (None, job.phase)]
        for key in SUITED & section.keys():
            if values := {getattr(recipe, key) for recipe in recipes}:
                section[key] = values.pop() if len(values) == 1 else None


def _without_folders(patterns: Sequence[str]) -> list[str]:
    """Where they lay is private."""
    return list(dict.fromkeys(f"data/{Path(pattern).name}" for pattern in patterns))
