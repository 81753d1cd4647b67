"""results/report.html. Whatever would put it out of date deletes it."""

TRACK_OF_TARGET = {"evaluate": "evaluation", "mine": "mining", "scilit": "scilit"}


def asked_for(wildcards):
    """The report waits for this run's models and tables, and never asks for one itself."""
    if controller is None:
        return []
    targets = {Path(target).name for target in workflow.dag_settings.targets} or {"all"}
    models = [layout.model(name) for name in SERIES if targets & {"all", f"M_{name}"}]
    models += [layout.SCILITBERT] * (layout.SCILITBERT.name in targets)
    named = [track for target, track in TRACK_OF_TARGET.items() if target in targets]
    tracks = [*named, *ALL_TRACKS * ("all" in targets)]
    tables = [TABLES[name].tables[name] for name in TABLES if f"{name}.csv" in targets]
    return [*models, *tables, *(file for track in tracks for file in reached(track))]


rule report:
    """The corpus, the models and the tables made so far give one page."""
    input:
        branch(controller is not None and RUN.has_series, PLAN),
        asked_for,
    output:
        layout.REPORT,
    log:
        "logs/report.log",
    resources:
        mem_mb=2000,
        runtime=15,
    conda:
        "../../envs/report.yaml"
    shell:
        "{STEP} report --log {log}"
