"""The config, and the one mechanism that decides what reruns."""

import shlex
import shutil
import sys
from contextlib import contextmanager

from snakemake.settings.types import DeploymentMethod

from annualbert import layout
from annualbert.cluster import watcher
from annualbert.config.loading import parse_config
from annualbert.controller import Controller
from annualbert.errors import UserError
from annualbert.run import Run
from annualbert.sizing import extraction_request, stage_request


@contextmanager
def plain_errors():
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")  # any exception would be shown with a traceback


CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method

# A cluster job parses this file again, and must see the run as it was submitted.
with plain_errors():
    if workflow.is_main_process:
        settings = parse_config(config, [Path(file) for file in workflow.configfiles])
        controller = Controller(settings, workflow.output_settings.dryrun, CONDA)
        RUN = controller.run
    else:
        controller, RUN = None, Run.load()

YEARS = [str(year) for year in RUN.config.years.modelled]
MODELS = YEARS + [layout.ONE_TIME] * bool(RUN.config.one_time_through)
SERIES = MODELS * RUN.has_series
PLAN = str(layout.manifest("plan"))

# A rule without a conda environment always runs in Snakemake's own, activated or not.
STEP = LOCAL_STEP = f"{shlex.quote(sys.executable)} -m annualbert.steps"
if CONDA:
    STEP = f"PYTHONPATH={shlex.quote(str(workflow.basedir))} python -m annualbert.steps"


def force(file):
    """Have the job that makes `file` run, if the targets need that file.

    Snakemake's own triggers go by time and by .snakemake/, and both can mislead.
    """
    workflow.dag.forcefiles.add(str(file))


def after(stage, *inputs):
    """The inputs of a CPU stage, which runs whenever the controller finds it out of date."""

    def inputs_of(wildcards):
        if controller is None:
            return []
        if stage in controller.stale_stages:
            force(layout.manifest(stage))
        return [str(path) for path in inputs]

    return inputs_of


onstart:
    if controller:
        with plain_errors():
            jobs = list(workflow.dag.jobs)
            controller.start(
                [job.wildcards.name for job in jobs if job.rule.name == "publish"],
                reads_metadata=any(job.rule.name == "corpus_shards" for job in jobs),
            )
            if workflow.non_local_exec and shutil.which("sbatch"):
                watcher.watch(Path.cwd())
