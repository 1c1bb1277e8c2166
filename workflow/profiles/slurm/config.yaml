# Slurm. The account and the partitions are the config's `cluster` settings. Each rule names its
# memory, run time and GPU in rules/, and a retry doubles the first two.
executor: slurm
jobs: 100
cores: 400
local-cores: 2
retries: 2
keep-going: true
latency-wait: 60
set-threads: {align: 2, align_mixture: 2, train: 2, tune: 2}
# Read from a script, no argument passes through a second shell.
slurm-pass-command-as-script: true

# A profile replaces the default one, so these repeat it.
rerun-incomplete: true
nolock: true
show-failed-logs: true
