"""annualbert: one language model per year of science.

dumps -> corpus -> vocabulary -> tokens -> plan -> M_2008 -> ... -> M_2020 -> report
"""

from pathlib import Path


configfile: Path(workflow.basedir) / "config.yaml"


include: "workflow/rules/setup.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/vocabulary.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/report.smk"


rule all:
    """Every model, and the report."""
    default_target: True
    localrule: True
    input:
        [layout.model(name) for name in MODELS],
        layout.REPORT,
