# One workstation. This many jobs use its GPUs at once, spread evenly over the cards.
# With as many shares as cards, as in `--resources gpu_shares=2`, each job has a card of its own.
resources: {gpu_shares: 4}
cores: all

# A profile replaces the default one, so these repeat it.
rerun-incomplete: true
nolock: true
show-failed-logs: true
