# Train on 4 L40s. Account, partitions and GPUs are set in profiles/site.yaml.
__use_yte__: true
__definitions__:
  - from annualbert.cluster import site

executor: slurm
jobs: 50
cores: 256  # the most that one job may ask for
local-cores: 1
default-resources: ?site.shared_resources()
set-threads: ?site.gpu_rule_threads("slurm-l40")
set-resources: ?site.gpu_rules("slurm-l40")

latency-wait: 90  # a network file system can show a node's files a minute late
slurm-logdir: logs/slurm
slurm-keep-successful-logs: true
slurm-requeue: true
slurm-status-command: squeue  # with sacct, Snakemake waits for ever for a cancelled job
slurm-init-seconds-before-status-checks: 4
seconds-between-status-checks: 4
