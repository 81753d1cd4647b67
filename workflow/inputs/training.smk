"""What the rules of the chain ask for, before and after the plan is applied."""

from annualbert.storage.store import short

PLAN = str(layout.manifest("plan"))
TRAINED = str(layout.TRAINED / "{year}-{fingerprint}")
PENDING = "pending"
PUBLISHING = ("publish", "publish_replicate")


def model_of(wildcards):
    """`train` has the whole name as its year, such as 2015r2."""
    return layout.model_name(wildcards.year, int(wildcards.get("replicate", 1)))


@in_the_controller
def every_models_tokens(wildcards):
    return tokens_of(MODELS)


@in_the_controller
def tokens_to_plan(wildcards):
    # Behind a user's own checkpoint, any model may yet be asked for.
    plan_for(*MODELS * internals.user_has_checkpoints)
    return stage_inputs("plan", *tokens_of(controller.models_to_plan))


def plan_for(*models):
    for model in models:
        controller.asked.add(model)
        if not controller.planned(model):
            internals.force(PLAN)


@in_the_controller
def applied_plan(wildcards):
    return PLAN if is_stale("plan") else ancient(PLAN)


@in_the_controller
def previous_model(wildcards):
    year, replicate = layout.split_name(model_of(wildcards))
    if year not in YEARS[1:]:
        return []
    before = layout.model_name(YEARS[YEARS.index(year) - 1], replicate)
    return ancient(str(layout.model(before)))


def pending_plan(wildcards):
    return PLAN if wildcards.fingerprint == PENDING else []


@in_the_controller
def training_needed(wildcards):
    """Nothing if the plan has left the model in results/, and otherwise its training."""
    year = model_of(wildcards)
    if year not in with_replicates(MODELS, RUN.config):
        raise UserError(
            f"{layout.title(year)} is not in this series, which has M_{MODELS[0]} to "
            f"M_{YEARS[-1]}. See `years`, `replicates` and `training.one_time.through` in the config."
        )
    if plan := internals.awaited(checkpoints.apply_plan):
        plan_for(year)
        if not controller.is_published(year):
            internals.force(PLAN)
        # The placeholder makes a dry run show the chain. It is replaced once the plan exists.
        return [plan, TRAINED.format(year=year, fingerprint=PENDING)]
    if controller.is_published(year):
        internals.unforce(PUBLISHING[year not in MODELS], layout.model(year))
        internals.keep_users_outputs(layout.model(year))
        return []
    return TRAINED.format(year=year, fingerprint=short(controller.planned(year)["fingerprint"]))


def wall_time(rule, minutes_of):
    """The resource `runtime`, where a Slurm profile has given the rule its `wall_minutes`."""

    def minutes(wildcards, attempt):
        given = internals.resources_of(rule)
        # A placeholder has no plan yet, and a job on its node has its time already.
        if controller is None or PENDING in wildcards:
            return given["wall_minutes"]
        return min(given["wall_minutes"], attempt * minutes_of(wildcards, given["gpu"]))

    return {"runtime": minutes} if internals.is_given(rule, "wall_minutes") else {}


def minutes_of_a_model(wildcards, gpus):
    return sizing.model_minutes(RUN, wildcards.year, gpus)
