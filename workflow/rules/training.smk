"""The chain. Weights and checkpoints live in the store, where Snakemake cannot delete them."""


include: "../inputs/training.smk"


rule plan:
    """Say what a run would train and why, after the CPU stages only."""
    localrule: True
    input:
        every_models_tokens,
    log:
        "logs/plan.log",
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} preview --log {log}"


checkpoint apply_plan:
    """Unpublish stale models and restore stored ones; stop first if that needs the user's word."""
    localrule: True
    input:
        tokens_to_plan,
    output:
        PLAN,
    log:
        "logs/apply_plan.log",
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} apply-plan --log {log}"


rule train:
    """This year's tokens and last year's model give this year's model, in the store."""
    input:
        pending_plan,
        previous_model,
    output:
        touch(TRAINED),
    log:
        "logs/train/{year}-{fingerprint}.log",
    benchmark:
        BENCHMARKS / "train-{year}-{fingerprint}.tsv"
    threads: workflow.cores
    resources:
        gpu=0,
        **wall_time("train", minutes_of_a_model),
    params:
        step=STEP,
    conda:
        "../../envs/training.yaml"
    shell:
        "{params.step} train --year {wildcards.year} --fingerprint {wildcards.fingerprint}"
        " --gpus {resources.gpu} --log {log}"


rule publish:
    """Show a model of the store as results/M_{year}."""
    localrule: True
    input:
        training_needed,
        previous_model,
    output:
        directory(layout.model("{year}")),
    log:
        "logs/publish/{year}.log",
    wildcard_constraints:
        year=r"\d{4}|all",
    params:
        step=LOCAL_STEP,
        model=model_of,
    conda:
        snakemakes_own
    shell:
        "{params.step} publish --year {params.model} --log {log}"


use rule publish as publish_replicate with:
    output:
        directory(layout.RESULTS / layout.REPLICATES / "{replicate}" / "M_{year}"),
    log:
        "logs/publish/{year}r{replicate}.log",
    wildcard_constraints:
        year=r"\d{4}",
        replicate=r"[2-9]|[1-9]\d",


rule replicates:
    """Every year of every chain."""
    localrule: True
    input:
        [layout.model(name) for name in with_replicates(YEARS, RUN.config)],


rule series_record:
    """The project's record of its series, of which the store has a copy."""
    localrule: True
    input:
        applied_plan,
    output:
        layout.SERIES,
    log:
        "logs/series_record.log",
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} record --log {log}"
