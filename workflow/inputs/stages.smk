"""What all stages share: the start of a run, and the forcing of a stage that is out of date."""

# A drawing shows every job, even in a finished project.
DRAWING = any(word.startswith(("--dag", "--rulegraph", "--filegraph")) for word in sys.argv)


@contextmanager
def plain_errors():
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")  # any exception would be shown with a traceback
    except OSError as error:
        sys.exit(f"Error: {storage_failure(error) or error}")


def start_the_run(jobs):
    with plain_errors():
        wanted = [model_of(job.wildcards) for job in jobs if job.rule.name in PUBLISHING]
        controller.start(wanted, {job.rule.name for job in jobs})
        atexit.register(controller.say_last_lines)  # a user's own `onsuccess` would replace ours
        if internals.on_a_cluster and shutil.which("sbatch"):
            watcher.watch(Path.cwd())


def in_the_controller(inputs_of):
    """A job on its node has its inputs already."""

    def inputs(wildcards):
        if controller is None:
            return []
        with plain_errors():
            internals.fit_the_options()
            return inputs_of(wildcards)

    return inputs


def is_stale(stage):
    return DRAWING or stage in controller.stale_stages


def stage_inputs(stage, *files):
    """The stage runs whenever the controller finds it out of date."""
    if is_stale(stage):
        internals.force(layout.manifest(stage))
    # `str` would drop the flags that Snakemake puts on a checkpoint's output.
    return [file if isinstance(file, str) else str(file) for file in files]


def snakemakes_own(wildcards):
    """The conda environment of the small local jobs: none, as they run where Snakemake does."""
    return None
