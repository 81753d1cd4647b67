"""What the report waits for."""

GROUP_OF_TARGET = {"evaluate": "evaluation", "mine": "mining", "scilit": "scilit"}


@in_the_controller
def asked_for(wildcards):
    """The report waits for this run's models and tables, and never asks for one itself."""
    plan_for(*YEARS * RUN.has_series)
    if not all(map(published.is_intact, (layout.REPORT, layout.REPORT_FILES))):
        internals.force(layout.REPORT)
    paths = {os.path.relpath(target) for target in internals.targets}
    targets = {Path(target).name for target in internals.targets} or {"all"}
    models = [layout.model(name) for name in SERIES if "all" in targets or str(layout.model(name)) in paths]
    models += [layout.model(name) for name in with_replicates(YEARS, RUN.config) if "replicates" in targets]
    models += [layout.SCILITBERT] * (layout.SCILITBERT.name in targets)
    named = [group for target, group in GROUP_OF_TARGET.items() if target in targets]
    groups = [*named, *ALL_GROUPS * ("all" in targets)]
    tables = [TABLES[name].tables[name] for name in TABLES if f"{name}.csv" in targets]
    tables += [PLACEBO.tables[PLACEBO.name]] * (PLACEBO.name in targets)
    models += [PLAN] * RUN.has_series
    return [*models, *tables, *(file for group in groups for file in reached(group))]
