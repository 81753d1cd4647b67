"""The config, and the one mechanism that decides what reruns."""

import atexit
import os
import shlex
import shutil
import sys
from contextlib import contextmanager

from annualbert.storage import layout, published
from annualbert.pipeline import sizing
from annualbert.chain.jobs import with_replicates
from annualbert.cluster import plugin, watcher
from annualbert.config.loading import parse_config
from annualbert.pipeline.controller import IMPORTABLE, Controller
from annualbert.errors import UserError
from annualbert.config.invocation import Invocation
from annualbert.logs import storage_failure
from annualbert.pipeline.run import Run
from annualbert.pipeline.snakemake_internals import Internals


include: "../inputs/stages.smk"


internals = Internals(workflow)
plugin.adapt()

# A cluster job parses this file again, and must see the run as it was submitted.
with plain_errors():
    internals.refuse_other_modules()
    if internals.is_controller:
        controller = Controller(
            parse_config(config, internals.config_files),
            internals.dry_run,
            internals.conda,
            Invocation.of(sys.argv[1:], internals.overlays, internals.overrides),
        )
        internals.before_the_first_job(start_the_run)
    else:
        controller = None
RUN = controller.run if controller else Run.load()

YEARS = [str(year) for year in RUN.config.years.modelled]
MODELS = RUN.config.model_names
SERIES = with_replicates(MODELS, RUN.config) * RUN.has_series
# A folder for each run, so that no earlier benchmark's time is compared with an input's.
BENCHMARKS = Path("logs/benchmarks", RUN.id)

STEP = LOCAL_STEP = f"{shlex.quote(sys.executable)} -m annualbert.pipeline.steps"
if internals.conda:
    STEP = f"PYTHONPATH={shlex.quote(str(IMPORTABLE.absolute()))} python -m annualbert.pipeline.steps"


# Should Snakemake find another way to overlook a year, the run must not end as a success.
onsuccess:
    if controller and (left := controller.overlooked()):
        sys.exit(f"Error: Snakemake ended without {layout.title(left[0])}. Run again, forcing nothing.")
