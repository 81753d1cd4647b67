"""What was trained on what: Fig. 1, Table 1 and the recipes."""

import math
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from pandas import DataFrame
from safetensors import safe_open

from annualbert.chain.methods import methods_paragraph
from annualbert.report.drawing import arrow, box, canvas, sheet
from annualbert.report.facts import Facts
from annualbert.report.originals import Original
from annualbert.report.section import Caption, Figure, Section, Table, from_the_paper, in_brief
from annualbert.storage import layout
from annualbert.training.job import Recipe
from annualbert.training.portable import BIAS_COPY

MODELS_A_ROW = 13
PAPER_MODELS = from_the_paper(
    "models",
    Original.MODELS,
    "The models that the paper compares, and the size of its own.",
    ["model", "corpus", "tokens are", "vocabulary", "pretraining", "words"],
    [
        ("BERT", "Wikipedia and books", "WordPiece", 28_996, "from scratch", "3.3B"),
        ("BioBERT", "PubMed abstracts", "WordPiece", 28_996, "continual", "4.5B"),
        ("SciBERT", "Semantic Scholar full text", "WordPiece", 31_090, "from scratch", "3.2B"),
        ("BiomedBERT", "PubMed abstracts", "WordPiece", 28_895, "from scratch", "3.2B"),
        (
            "ScholarBERT",
            "Public.Resource.org full text",
            "WordPiece",
            50_000,
            "from scratch",
            "221B",
        ),
        ("AnnualBERT 2008", "arXiv full text", "whole words", 53_072, "from scratch", "1.2B"),
        ("AnnualBERT 2020", "arXiv full text", "whole words", 53_072, "from scratch", "2.7B"),
    ],
)


def methods_section(facts: Facts) -> Section:
    title, figures = "What was trained on what", [_chain(facts)]
    if not facts.models:
        return Section(title, "No model has been trained yet.", figures)
    recipes = {f"M_{name}": model["recipe"] for name, model in facts.models.items()}
    caption = Caption(
        "recipes",
        "The training recipes.",
        "Models that share a recipe share a column. A batch is counted in sequences.",
    )
    tables = [_models(facts), *[PAPER_MODELS] * facts.terms.of_arxiv]
    tables.append(recipe_table(caption, recipes))
    finding, methods = _finding(facts), methods_paragraph(layout.RESULTS, facts.terms)
    text = f"{finding} Every model is a stock Hugging Face folder in `{layout.RESULTS}/`.".strip()
    return Section(title, text, figures, tables, background=finding, methods=methods)


def _finding(facts: Facts) -> str:
    years = list(facts.chain)
    if not years:
        return ""
    start = facts.prepared.start
    origin = f"continues {start.title}" if start else "was trained from scratch"
    text = f"M_{years[0]} {origin} on the {facts.terms.papers} through {years[0]}"
    if len(years) > 1:
        text += f", and each later model, up to M_{years[-1]}, continues the one before"
    if any(len(facts.config.years.period(year)) > 1 for year in years[1:]):
        text += ". In this report, a model's year stands for all the years since the model before"
    return f"{text}."


def _chain(facts: Facts) -> Figure:
    rows = [
        (f"M_{name}", _years(facts, name), facts.models.get(name, {}).get("tokens"))
        for name in facts.prepared.tokens
        if name != layout.ONE_TIME
    ]
    caption = Caption(
        "chain",
        "The chain of models.",
        "Each starts from the weights of the one before and reads the text under it, counted in "
        "training tokens." + " A dashed model is not trained yet." * (len(facts.chain) < len(rows)),
        Original.WORKFLOW,
    )
    data = DataFrame(rows, columns=["model", "years", "tokens"]).astype({"tokens": "Int64"})
    lines, figures = math.ceil(len(rows) / MODELS_A_ROW), list[Figure]()
    with canvas(figures, caption, data, height=0.2 + 1.35 * lines, wide=True) as drawing:
        axes = sheet(drawing, max(8, min(len(rows), MODELS_A_ROW)), 2 * lines)
        for index, (model, years, tokens) in enumerate(rows):
            x, y = index % MODELS_A_ROW, 2 * (index // MODELS_A_ROW)
            box(axes, (x, y), model, "model" if tokens else "absent", 9)
            text = years if len(years) == 4 else f"to {years[-4:]}"
            box(axes, (x, y + 1), text + f"\n{in_brief(tokens or 0)}" * bool(tokens), "data", 8.5)
            arrow(axes, (x, y + 0.66), (x, y + 0.35))
            if index:
                arrow(axes, (max(x - 0.6, -0.5), y), (x - 0.4, y))
    return figures[0]


def _years(facts: Facts, name: str) -> str:
    years = sorted(
        year for summary in facts.prepared.tokens[name] for year in summary["years"]
    ) or [name]
    return "–".join(dict.fromkeys([years[0], years[-1]]))


def _models(facts: Facts) -> Table:
    rows, read = [], 0
    for name, model in facts.models.items():
        job = model["job"]
        read = model["tokens"] + read * bool(model["parent"])
        origin = facts.prepared.start.title if facts.prepared.start else "scratch"
        start = f"M_{job['parent_name']}" if model["parent"] else origin
        sizes = [job["data"]["papers"], model["tokens"], read, job["vocabulary_size"]]
        rows.append([f"M_{name}", start, _years(facts, name), *sizes, _parameters(name)])
    caption = Caption(
        "models",
        "The models and their corpora.",
        "Tokens do not include the held-out text. “So far” adds the tokens of the "
        "models before, each counted once. The vocabulary includes the special tokens.",
        Original.MODELS,
    )
    header = ["model", "from", "years", facts.terms.papers]
    header += ["tokens", "so far", "vocabulary", "parameters"]
    return Table(caption, header, rows)


def _parameters(name: str) -> int:
    with safe_open(layout.model(name) / layout.WEIGHTS, "np") as weights:
        keys = set(weights.keys()) - {BIAS_COPY}
        return sum(math.prod(weights.get_slice(key).get_shape()) for key in keys)


def recipe_table(caption: Caption, recipes: Mapping[str, Mapping[str, Any]]) -> Table:
    """A stored recipe leaves out the later settings that are at their defaults."""
    full = {name: dict(Recipe.model_validate(recipe)) for name, recipe in recipes.items()}
    columns = {}
    for recipe, group in groupby(full, full.__getitem__):
        names = list(group)
        yearly = [name for name in names if name != f"M_{layout.ONE_TIME}"]
        if len(yearly) > 2:
            names[: len(yearly)] = [f"{yearly[0]} to {yearly[-1]}"]
        columns[", ".join(names)] = recipe
    rows = [
        [key.replace("_", " "), *(_setting(recipe[key]) for recipe in columns.values())]
        for key in Recipe.model_fields
    ]
    return Table(caption, ["setting", *columns], rows, folded=True)


def _setting(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
