# Snakemake applies this to every run, on top of any --profile: keep resources out of it.
__use_yte__: true
__definitions__:
  - import os, sys

# The workflow holds a lock of its own, which goes with a killed controller.
nolock: true
rerun-incomplete: true
# Settings reach the rules as files that change only with their content. Code is no trigger.
rerun-triggers: [mtime]
scheduler: greedy
quiet: [reason, host]

# Under another profile, this machine's cores would cap the threads of cluster jobs.
?if not any(word.startswith(("--profile", "--executor", "--jobs", "-j")) for word in sys.argv) and "SNAKEMAKE_PROFILE" not in os.environ:
  cores: all
