"""The export's own model card, and each model's with an example that works there."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from annualbert.chain.cutoff import lookahead, unchecked_cutoff
from annualbert.corpus.terms import terms_of
from annualbert.storage import layout
from annualbert.training.job import Job


def series_card(
    jobs: Sequence[Job],
    models: Mapping[str, Any],
    methods: str,
    licence: str | None,
    with_report: bool,
) -> str:
    front = {"library_name": "transformers", "pipeline_tag": "fill-mask", "tags": ["annualbert"]}
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template("card.md").render(
        front=yaml.safe_dump(front | ({"license": licence} if licence else {}), sort_keys=False),
        jobs=jobs,
        terms=terms_of(jobs[-1].data),
        yearly=[job for job in jobs if job.name != layout.ONE_TIME],
        models=models,
        methods=methods,
        with_report=with_report,
        cautions=filter(None, [lookahead(jobs), unchecked_cutoff(jobs)]),
    )


def model_card(name: str, published: str) -> str:
    """A card may have been written when its model was another replicate."""
    folder = rf'"{layout.RESULTS}/({layout.REPLICATES}/\d+/)?M_\w+"'
    return re.sub(folder, f'"./{layout.title(name)}"', published)
