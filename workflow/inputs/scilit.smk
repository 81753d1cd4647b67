"""What ScilitBERT's targets ask for."""

from annualbert.config.scilit import CORPUS_NAME

SCILIT_FOLDERS = {
    "scilit_shards": (layout.corpus(CORPUS_NAME), TABLES["cleaning"]),
    "scilitbert": (layout.SCILITBERT, TABLES["pretraining"]),
    "journal_finder": (layout.JOURNAL_FINDER, TABLES["journals"]),
    "topic_classifier": (layout.TOPIC_CLASSIFIER, TABLES["topics"]),
}


def whole_group(wildcards):
    if not RUN.config.inputs.scilit:
        sys.exit("Error: `snakemake scilit` needs `inputs.scilit`: see docs/guides/scilit.md.")
    return reached("scilit")
