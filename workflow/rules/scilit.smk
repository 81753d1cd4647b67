"""ScilitBERT's targets. Its work is done by the cells of analyses.smk."""

from annualbert.scilit.analyses import PRETRAINING


rule scilitbert:
    """The pretrained model, with only the cleaning and the vocabulary behind it."""
    localrule: True
    input:
        lambda _: made_current(PRETRAINING, layout.SCILITBERT),
    output:
        directory(layout.SCILITBERT),
    log:
        "logs/scilit/scilitbert.log",
    shell:
        "{LOCAL_STEP} table --name pretraining --log {log}"


def whole_track(wildcards):
    if not RUN.config.inputs.scilit:
        sys.exit("Error: `snakemake scilit` needs `inputs.scilit`: see docs/scilit.md.")
    return reached("scilit")


rule scilit:
    """From journal abstracts to ScilitBERT, its journal finder and the map of journals."""
    localrule: True
    input:
        whole_track,
        layout.REPORT,
