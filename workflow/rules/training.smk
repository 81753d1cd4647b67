"""The chain. Weights and checkpoints live in the store, where Snakemake cannot delete them."""

from snakemake.exceptions import IncompleteCheckpointException

from annualbert.store import short

TRAINED = str(layout.TRAINED / "{name}-{fingerprint}")
PENDING = "pending"


def previous_model(wildcards):
    if controller is None or wildcards.name not in YEARS[1:]:
        return []
    return ancient(str(layout.model(YEARS[YEARS.index(wildcards.name) - 1])))


def pending_plan(wildcards):
    return PLAN if wildcards.fingerprint == PENDING else []


def training_needed(wildcards):
    """Nothing if the plan has left the model in results/, and otherwise its training."""
    name = wildcards.name
    if name not in MODELS:
        raise WorkflowError(
            f"M_{name} is not in this series, which has M_{MODELS[0]} to M_{YEARS[-1]}. See "
            "`years` and `training.one_time.through` in the config."
        )
    try:
        checkpoints.settle.get()
    except IncompleteCheckpointException as unsettled:
        if controller.stale_stages or not controller.is_published(name):
            force(PLAN)
        # The placeholder makes a dry run show the chain. It is replaced once the plan exists.
        return [unsettled.targetfile, TRAINED.format(name=name, fingerprint=PENDING)]
    if controller.is_published(name):
        return []
    return TRAINED.format(name=name, fingerprint=short(controller.planned(name)["fingerprint"]))


rule plan:
    """Say what a run would train and why, after the CPU stages only."""
    localrule: True
    input:
        layout.manifest("tokens"),
    log:
        "logs/plan.log",
    shell:
        "{LOCAL_STEP} preview --log {log}"


checkpoint settle:
    """Withdraw stale models and restore stored ones; stop first if that needs the user's word."""
    localrule: True
    input:
        after("plan", layout.manifest("tokens")),
    output:
        PLAN,
    log:
        "logs/settle.log",
    shell:
        "{LOCAL_STEP} settle --log {log}"


rule train:
    """This year's tokens and last year's model give this year's model, in the store."""
    input:
        pending_plan,
        previous_model,
    output:
        touch(TRAINED),
    log:
        "logs/train/{name}-{fingerprint}.log",
    threads: workflow.cores
    resources:
        gpu=0,
    conda:
        "../../envs/training.yaml"
    shell:
        "{STEP} train --name {wildcards.name} --fingerprint {wildcards.fingerprint}"
        " --gpus {resources.gpu} --log {log}"


rule publish:
    """Show a model of the store as results/M_{name}."""
    localrule: True
    input:
        training_needed,
        previous_model,
    output:
        directory(layout.model("{name}")),
    log:
        "logs/publish/{name}.log",
    wildcard_constraints:
        name=r"\d{4}|all",
    shell:
        "{LOCAL_STEP} publish --name {wildcards.name} --log {log}"
