"""results/report.html. The plan and `publish` delete it whenever it would go out of date."""


def models_asked_for(wildcards):
    """The report waits for this run's models, and never asks for one itself."""
    if controller is None:
        return []
    targets = {Path(target).name for target in workflow.dag_settings.targets} or {"all"}
    return [layout.model(name) for name in MODELS if targets & {"all", f"M_{name}"}]


rule report:
    """The corpus, the vocabulary and the models trained so far give one page."""
    input:
        branch(controller is not None, PLAN),
        models_asked_for,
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
