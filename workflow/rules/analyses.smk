"""Evaluation and mining. Rounds find the cached tasks that the store lacks, and jobs compute them."""


include: "../inputs/analyses.smk"


BATCH_BENCHMARK = "logs/benchmarks/{run}/{target}-{round}-{batch}.tsv"


checkpoint find_tasks:
    """Publish the analyses that have all their tasks, and batch the tasks that are missing."""
    localrule: True
    input:
        before_the_round,
    output:
        ROUND,
    log:
        "logs/{target}/{run}-{round}.log",
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} round --target {wildcards.target} --round {wildcards.round} --log {log}"


rule download:
    """Baselines go into the store from here, since compute nodes are offline."""
    localrule: True
    output:
        touch(BATCH),
    log:
        BATCH_LOG,
    wildcard_constraints:
        batch=rf"{Machine.LOGIN}-\w+",
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} tasks --target {wildcards.target} --round {wildcards.round}"
        " --batch {wildcards.batch} --log {log}"


rule cpu_cells:
    """Data sets, graphs, topological scores, forests."""
    input:
        round_of_a_placeholder,
    output:
        touch(BATCH),
    log:
        BATCH_LOG,
    benchmark:
        BATCH_BENCHMARK
    wildcard_constraints:
        batch=rf"{Machine.CPU}-\w+",
    threads: lambda wildcards: request(wildcards).cores
    resources:
        mem_mb=lambda wildcards: request(wildcards).mem_mb,
        runtime=lambda wildcards: request(wildcards).minutes,
    params:
        step=STEP,
    conda:
        "../../envs/analyses.yaml"
    shell:
        "{params.step} tasks --target {wildcards.target} --round {wildcards.round}"
        " --batch {wildcards.batch} --cores {threads} --log {log}"


rule gpu_cells:
    """Fine-tuning, embeddings and GraphSAGE."""
    input:
        round_of_a_placeholder,
    output:
        touch(BATCH),
    log:
        BATCH_LOG,
    benchmark:
        BATCH_BENCHMARK
    wildcard_constraints:
        batch=rf"{Machine.GPU}-\w+",
    threads: workflow.cores
    resources:
        gpu=0,
        runtime=lambda wildcards: request(wildcards).minutes,
    params:
        step=STEP,
    conda:
        "../../envs/analyses.yaml"
    shell:
        "{params.step} tasks --target {wildcards.target} --round {wildcards.round}"
        " --batch {wildcards.batch} --cores {threads} --gpus {resources.gpu} --log {log}"


use rule gpu_cells as training_cells with:
    wildcard_constraints:
        batch=rf"{Machine.TRAINING}-\w+",
    resources:
        gpu=0,
        **{"runtime": lambda wildcards: request(wildcards).minutes}
        | wall_time("training_cells", minutes_of_a_batch),


rule table:
    """One table, with only the models and tasks behind it."""
    localrule: True
    input:
        table_made_current,
    output:
        layout.RESULTS / "{group}" / "{table}.csv",
    log:
        "logs/{group}/{table}.log",
    wildcard_constraints:
        group="|".join(GROUPS),
        table="|".join(TABLES),
    params:
        step=LOCAL_STEP,
    conda:
        snakemakes_own
    shell:
        "{params.step} table --name {wildcards.table} --log {log}"


use rule table as table_provenance with:
    output:
        layout.RESULTS / "{group}" / "provenance" / "{table}.json",
    log:
        "logs/{group}/{table}-provenance.log",


rule baselines:
    """Only download, for a Snakemake that will itself run on a node without a network."""
    localrule: True
    input:
        lambda _: reached("baselines"),


rule evaluate:
    """The tasks, the vocabularies and link prediction, as far as the inputs allow."""
    localrule: True
    input:
        lambda _: reached("evaluation"),
        layout.REPORT,


rule mine:
    """What the series says about change over the years."""
    localrule: True
    input:
        lambda _: reached("mining"),
        layout.REPORT,


rule placebo:
    """Train the later years again with their text shuffled, and see that the changes vanish."""
    localrule: True
    input:
        PLACEBO.tables[PLACEBO.name],
        layout.REPORT,
