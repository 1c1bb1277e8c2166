"""`groundmt targets`: what a run can be asked for."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from groundmt.planning.config import Config


def list_targets(files: list[Path], settings: list[str]) -> Iterator[str]:
    """A line for each target of the config that Snakemake would make of these."""
    import snakemake.cli
    from snakemake.common.configfile import load_configfile
    from snakemake.utils import update_config

    merged: dict[str, Any] = {}
    for layer in (*map(load_configfile, files), snakemake.cli.parse_config(settings)):
        update_config(merged, layer)
    corpus = Config.parse(merged).resolved_corpus()
    targets = {
        "report": f"One HTML page with examples, curves and {', '.join(corpus.report.tables)}"
    }
    targets |= {name: f"A table of {', '.join(t.systems)}" for name, t in corpus.tables.items()}
    targets = {"compare": f"{targets.pop('compare')} (the default)", **targets}
    width = max(map(len, targets))
    yield from (f"{name:<{width}}  {text}" for name, text in targets.items())
    yield "A path under results/ is a target too. `groundmt check` says which of these can run."
