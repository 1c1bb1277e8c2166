cores: all
# A job that was killed is simply run again.
rerun-incomplete: true
# Snakemake's own lock would outlive a kill. The Snakefile takes one from the OS.
nolock: true
# Repeats a failed stage's own message below Snakemake's report of the failure.
show-failed-logs: true
