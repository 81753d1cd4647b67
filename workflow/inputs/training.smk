"""What the rules of the chain ask for, before and after the plan is settled."""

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
        # Snakemake looks no further than a forced job, and would overlook the later years.
        workflow.dag.forcerules.discard(workflow.get_rule("publish"))
        workflow.dag.forcefiles.discard(str(layout.model(name)))
        return []
    return TRAINED.format(name=name, fingerprint=short(controller.planned(name)["fingerprint"]))
