"""Refuses the ways of loading this workflow as a module that would go wrong quietly."""

import sys

from annualbert import layout

if workflow.modifier.rule_whitelist is not None:
    sys.exit(
        "Error: annualbert's rules work only together. Load them once, with `use rule * from`, "
        "and change their resources with `--set-resources`."
    )

if workflow.modifier.modify_rulename("train") != "train":
    sys.exit(
        "Error: annualbert's rules cannot be renamed: the profiles give out GPUs, and Slurm jobs "
        "are recognised, by their names. Take `as` out of `use rule *`."
    )

if any(
    workflow.modifier.path_modifier.replace_prefix(str(path)) != str(path)
    for path in (layout.model("{name}"), layout.REPORT, layout.manifest("plan"), layout.TRAINED)
):
    sys.exit(
        "Error: annualbert writes to results/ and work/, so its module takes no `prefix` or "
        "`replace_prefix`. Use `workdir:` or `--directory`, and `store` in the config."
    )
