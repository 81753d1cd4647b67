"""ScilitBERT's targets. Its work is done by the cells of analyses.smk."""


include: "../inputs/scilit.smk"


rule scilitbert:
    """The pretrained model, with only the cleaning and the vocabulary behind it."""
    localrule: True
    input:
        lambda _: made_current(PRETRAINING, layout.SCILITBERT),
    output:
        directory(layout.SCILITBERT),
    log:
        "logs/scilit/scilitbert.log",
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} table --name pretraining --log {log}"


rule scilit:
    """From journal abstracts to ScilitBERT, its journal finder and the map of journals."""
    localrule: True
    input:
        whole_track,
        layout.REPORT,
