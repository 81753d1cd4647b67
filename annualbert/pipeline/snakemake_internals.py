"""Every use of Snakemake's internals, which is why its version is pinned.

Its own triggers go by time and by .snakemake/, and it deletes outputs with all that they hold.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from logging import LogRecord
from pathlib import Path
from typing import Any

import snakemake.io
from snakemake.exceptions import IncompleteCheckpointException
from snakemake.logging import logger
from snakemake.settings.enums import RerunTrigger
from snakemake.settings.types import DeploymentMethod

from annualbert.errors import UserError
from annualbert.shipped import shipped
from annualbert.storage import layout, published

_their_remove = snakemake.io.remove


class Internals:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.is_controller: bool = workflow.is_main_process  # a cluster job parses the rules too
        self.dry_run: bool = workflow.output_settings.dryrun
        self.conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self.config_files = [Path(file) for file in workflow.configfiles]
        self.overlays: list[Path] = workflow.config_settings.configfiles
        self.overrides: dict[str, Any] = workflow.config_settings.config or {}
        snakemake.io.remove = _remove_but_rescue
        logger.addFilter(_is_more_than_an_exit_status)

    def refuse_other_modules(self) -> None:
        """The ways of loading the workflow as a module that would go wrong quietly."""
        modifier = self._workflow.modifier
        paths = (layout.model("{year}"), layout.REPORT, layout.manifest("plan"), layout.DONE)
        if modifier.rule_whitelist is not None:
            raise UserError(
                "annualbert's rules work only together. Load them once, with `use rule * from`, "
                "and change their resources with `--set-resources`."
            )
        if modifier.modify_rulename("train") != "train":
            raise UserError(
                "annualbert's rules cannot be renamed: the profiles give out GPUs, and Slurm jobs "
                "are recognised, by their names. Take `as` out of `use rule *`."
            )
        if any(modifier.path_modifier.replace_prefix(str(path)) != str(path) for path in paths):
            raise UserError(
                "annualbert writes to results/ and work/, so its module takes no `prefix` or "
                "`replace_prefix`. Use `workdir:` or `--directory`, and `store` in the config."
            )

    def before_the_first_job(self, start: Callable[[list[Any]], None]) -> None:
        """Snakemake keeps only the last `onstart`, so `start` goes ahead of whichever that is."""
        workflow, register = self._workflow, self._workflow.onstart

        def put_first(handler: Callable[[Any], None]) -> None:
            def both(log: Any) -> None:
                start(list(workflow.dag.jobs))
                handler(log)

            workflow._onstart = both

        def onstart(handler: Callable[[Any], None]) -> None:
            register(handler)
            if workflow._onstart is handler:
                put_first(handler)

        put_first(workflow._onstart)
        workflow.onstart = onstart

    def fit_the_options(self) -> None:
        """Refuse or adjust the options of Snakemake that would break the workflow.

        Call it while the DAG is built: the options are not yet set when the rules are read.
        """
        workflow, dag = self._workflow, self._workflow.dag
        if workflow.execution_settings and workflow.execution_settings.no_hooks:
            raise UserError("annualbert hands its settings to jobs in a hook. Drop `--no-hooks`.")
        # Other triggers publish a current model again, and Snakemake then overlooks later years.
        if set(workflow.rerun_triggers) != {RerunTrigger.MTIME}:
            logger.warning("annualbert needs `--rerun-triggers mtime`, and sets it for this run.")
            workflow.dag_settings.rerun_triggers = frozenset({RerunTrigger.MTIME})
        # A rule that is asked for by name stands for its outputs, and not for its benchmark too.
        named = {rule for rule in dag.targetrules if rule.benchmark and _is_ours(rule)}
        dag.targetrules = dag.targetrules - named
        dag.targetfiles = dag.targetfiles | {str(file) for rule in named for file in rule.output}

    def force(self, file: object) -> str:
        """Have the job that makes `file` run, if the targets need that file."""
        self._workflow.dag.forcefiles.add(str(file))
        return str(file)

    def unforce(self, rule: str, file: Path) -> None:
        """Snakemake looks no further than a forced job, and would overlook the later years."""
        self._workflow.dag.forcerules.discard(self._workflow.get_rule(rule))
        self._workflow.dag.forcefiles.discard(str(file))

    def keep_users_outputs(self, file: object) -> None:
        """Cancel the reruns of users' own jobs that were due only to `file`, which is current.

        Snakemake marked them to run while a checkpoint might still have changed it.
        """
        dag = self._workflow.dag
        for job in dag.jobs if self._users_rules else []:
            reason = dag.reason(job)
            if not _is_ours(job.rule) and str(file) in reason.updated_input_run:
                reason.updated_input_run.remove(str(file))
                for output in [] if reason else job.output:
                    self.keep_users_outputs(output)

    def awaited(self, checkpoint: Any, **wildcards: object) -> str | None:
        """A checkpoint's output, until the DAG has been built again behind it."""
        try:
            checkpoint.get(**wildcards)
        except IncompleteCheckpointException as incomplete:
            return incomplete.targetfile
        return None

    def is_given(self, rule: str, resource: str) -> bool:
        """Whether a profile or `--set-resources` gives it."""
        return resource in self._workflow.resource_settings.overwrite_resources.get(rule, {})

    def resources_of(self, rule: str) -> dict[str, Any]:
        resources = self._workflow.get_rule(rule).resources
        return {name: resources[name].value for name in ("wall_minutes", "gpu")}

    @property
    def targets(self) -> Iterable[str]:
        return self._workflow.dag_settings.targets

    @property
    def on_a_cluster(self) -> bool:
        return self._workflow.non_local_exec

    @property
    def user_has_checkpoints(self) -> bool:
        return any(rule.is_checkpoint for rule in self._users_rules)

    @cached_property
    def _users_rules(self) -> list[Any]:
        return [rule for rule in self._workflow.rules if not _is_ours(rule)]


def _is_ours(rule: Any) -> bool:
    file = Path(rule.snakefile).resolve()
    return (
        file == shipped("Snakefile").resolve() or file.parent == shipped("workflow/rules").resolve()
    )


def _is_more_than_an_exit_status(record: LogRecord) -> bool:
    """A step of ours that fails has said why, and Snakemake's exception would bury that."""
    text = str(record.msg)
    return not ("CalledProcessError" in text and "annualbert.pipeline.steps" in text)


async def _remove_but_rescue(file: Any, *flags: bool, **options: bool) -> None:
    if layout.is_published(Path(file)) and Path(file).exists():
        published.rescue(Path(file))
    await _their_remove(file, *flags, **options)
