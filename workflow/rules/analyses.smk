"""Evaluation and mining. Rounds find the cells that the store lacks, and jobs compute them."""

from itertools import count

from annualbert.tracks.catalogue import ANALYSES, TRACKS, analyses_of
from annualbert.analysis.cells import Machine
from annualbert.tracks.rounds import read_round
from annualbert.sizing import batch_request

ROUND = str(layout.round_plan("{run}", "{goal}", "{round}"))
BATCH = ROUND.removesuffix(".json") + "/{batch}"
BATCH_LOG = "logs/{goal}/{run}-{round}-{batch}.log"
CELLS = "cells --goal {wildcards.goal} --round {wildcards.round} --batch {wildcards.batch}"
TABLES = {table: analysis for analysis in ANALYSES for table in analysis.tables}
ALL_TRACKS = TRACKS if RUN.has_series == RUN.config.has_series else ["scilit"]


wildcard_constraints:
    run=r"[\dT]+-[0-9a-f]+",
    round=r"\d+",


def reached(goal):
    """The next round of a goal, until its tables in results/ are current."""
    if controller is None:
        return []
    with plain_errors():
        if controller.has_reached(goal):
            return []
    for number in count():
        try:
            checkpoints.find_cells.get(run=RUN.id, goal=goal, round=number)
        except IncompleteCheckpointException as unplanned:
            # The placeholders make a dry run show which kinds of job may follow.
            machines = (Machine.CPU, Machine.GPU) * workflow.output_settings.dryrun
            shown = [f"{machine}-{PENDING}" for machine in machines]
            return [unplanned.targetfile, *batch_files(goal, number, shown)]
        if not read_round(RUN, goal, number)["batches"]:
            return []


def batch_files(goal, number, batches):
    return expand(BATCH, run=RUN.id, goal=goal, round=number, batch=batches)


def before_the_round(wildcards):
    goal, number = wildcards.goal, int(wildcards.round)
    if number:
        return batch_files(goal, number - 1, read_round(RUN, goal, number - 1)["batches"])
    needs = [analysis.needs(RUN.config) for analysis in analyses_of(goal, RUN.config)]
    corpus = [layout.manifest("corpus")] * any(each.corpus for each in needs)
    return corpus + sorted({layout.model(name) for each in needs for name in each.models})


def round_of_a_placeholder(wildcards):
    return ROUND.format(**wildcards) if wildcards.batch.endswith(PENDING) else []


def request(wildcards):
    if wildcards.batch.endswith(PENDING):
        return batch_request(minutes=RUN.config.runtime.job_minutes, memory_mb=4000)
    batch = read_round(RUN, wildcards.goal, int(wildcards.round))["batches"][wildcards.batch]
    return batch_request(batch["minutes"], batch["memory_mb"])


def made_current(analysis, output):
    with plain_errors():
        if controller and not controller.has_reached(analysis.name):
            force(output)
    return reached(analysis.name)


def table_made_current(wildcards):
    analysis = TABLES[wildcards.table]
    return made_current(analysis, analysis.tables[wildcards.table])


checkpoint find_cells:
    """Publish the analyses that have all their cells, and batch the cells that are missing."""
    localrule: True
    input:
        before_the_round,
    output:
        ROUND,
    log:
        "logs/{goal}/{run}-{round}.log",
    shell:
        "{LOCAL_STEP} round --goal {wildcards.goal} --round {wildcards.round} --log {log}"


rule download:
    """Baselines go into the store from here, since compute nodes are offline."""
    localrule: True
    output:
        touch(BATCH),
    log:
        BATCH_LOG,
    wildcard_constraints:
        batch=rf"{Machine.LOGIN}-\w+",
    shell:
        "{LOCAL_STEP} " + CELLS + " --log {log}"


rule cpu_cells:
    """Data sets, graphs, topological scores, forests."""
    input:
        round_of_a_placeholder,
    output:
        touch(BATCH),
    log:
        BATCH_LOG,
    wildcard_constraints:
        batch=rf"{Machine.CPU}-\w+",
    threads: lambda wildcards: request(wildcards).cores
    resources:
        mem_mb=lambda wildcards: request(wildcards).mem_mb,
        runtime=lambda wildcards: request(wildcards).minutes,
    conda:
        "../../envs/analyses.yaml"
    shell:
        "{STEP} " + CELLS + " --cores {threads} --log {log}"


use rule cpu_cells as graphsage_cells with:
    wildcard_constraints:
        batch=rf"{Machine.DGL}-\w+",
    conda:
        "../../envs/graphsage.yaml"


rule gpu_cells:
    """Fine-tuning and embeddings."""
    input:
        round_of_a_placeholder,
    output:
        touch(BATCH),
    log:
        BATCH_LOG,
    wildcard_constraints:
        batch=rf"{Machine.GPU}-\w+",
    threads: workflow.cores
    resources:
        gpu=0,
        runtime=lambda wildcards: request(wildcards).minutes,
    conda:
        "../../envs/analyses.yaml"
    shell:
        "{STEP} " + CELLS + " --cores {threads} --gpus {resources.gpu} --log {log}"


use rule gpu_cells as training_cells with:
    wildcard_constraints:
        batch=rf"{Machine.TRAINING}-\w+",


rule table:
    """One table, with only the models and cells behind it."""
    localrule: True
    input:
        table_made_current,
    output:
        layout.RESULTS / "{track}" / "{table}.csv",
    log:
        "logs/{track}/{table}.log",
    wildcard_constraints:
        track="|".join(TRACKS),
        table="|".join(TABLES),
    shell:
        "{LOCAL_STEP} table --name {wildcards.table} --log {log}"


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
