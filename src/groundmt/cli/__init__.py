"""The commands, and the bridge between Snakemake's rules and the stages."""
