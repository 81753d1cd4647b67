"""What ScilitBERT's targets ask for."""

from annualbert.scilit.analyses import PRETRAINING


def whole_track(wildcards):
    if not RUN.config.inputs.scilit:
        sys.exit("Error: `snakemake scilit` needs `inputs.scilit`: see docs/scilit.md.")
    return reached("scilit")
