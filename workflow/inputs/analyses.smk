"""What the rules of the analyses ask for, round by round."""

from itertools import count

from annualbert.analyses.engine.cached_tasks import Machine
from annualbert.analyses.catalogue import ANALYSES, GROUPS, analyses_of
from annualbert.analyses.mining.analyses import PLACEBO
from annualbert.pipeline.rounds import read_round

ROUND = str(layout.round_plan("{run}", "{target}", "{round}"))
BATCH = str(Path(ROUND).with_suffix("") / "{batch}")
BATCH_LOG = "logs/{target}/{run}-{round}-{batch}.log"
TABLES = {table: analysis for analysis in ANALYSES for table in analysis.tables}
ALL_GROUPS = GROUPS if RUN.has_series == RUN.config.has_series else ["scilit"]


wildcard_constraints:
    run=r"[\dT]+-[0-9a-f]+",
    round=r"\d+",


def reached(target):
    """The next round of a target, until its tables in results/ are current."""
    if controller is None:
        return []
    with plain_errors():
        internals.fit_the_options()
        if controller.has_reached(target):
            return []
    for number in count():
        round = {"run": RUN.id, "target": target, "round": number}
        if unplanned := internals.awaited(checkpoints.find_tasks, **round):
            # The placeholders make a dry run show which kinds of job may follow.
            machines = (Machine.CPU, Machine.GPU) * internals.dry_run
            shown = [f"{machine}-{PENDING}" for machine in machines]
            return [unplanned, *batch_files(target, number, shown)]
        if not read_round(RUN, target, number)["batches"]:
            return []


def batch_files(target, number, batches):
    return expand(BATCH, run=RUN.id, target=target, round=number, batch=batches)


def before_the_round(wildcards):
    target, number = wildcards.target, int(wildcards.round)
    if number:
        return batch_files(target, number - 1, read_round(RUN, target, number - 1)["batches"])
    needs = [analysis.needs(RUN.config) for analysis in analyses_of(target, RUN.config)]
    corpus = [layout.manifest("corpus")] * any(each.corpus for each in needs)
    return corpus + sorted({layout.model(name) for each in needs for name in each.models})


def round_of_a_placeholder(wildcards):
    return ROUND.format(**wildcards) if wildcards.batch.endswith(PENDING) else []


def request(wildcards):
    if wildcards.batch.endswith(PENDING):
        return sizing.batch_request(minutes=RUN.config.runtime.job_minutes, memory_mb=4000)
    batch = read_round(RUN, wildcards.target, int(wildcards.round))["batches"][wildcards.batch]
    return sizing.batch_request(batch["minutes"], batch["memory_mb"])


def made_current(analysis, *outputs):
    with plain_errors():
        if controller and not controller.has_reached(analysis.name):
            for output in outputs:
                internals.force(output)
    return reached(analysis.name)


def table_made_current(wildcards):
    analysis = TABLES[wildcards.table]
    return made_current(analysis, analysis.tables[wildcards.table], analysis.record)


def minutes_of_a_batch(wildcards, gpus):
    batch = read_round(RUN, wildcards.target, int(wildcards.round))["batches"][wildcards.batch]
    return sizing.pretraining_minutes(RUN, batch["tasks"], gpus)
