"""What the job that splits a corpus needs of its earlier splits."""

import json
from pathlib import Path

from groundmt.corpus.settings import SplittingSettings
from groundmt.pipeline.freshness.ledger import read_record
from groundmt.pipeline.plans.plan import Plan
from groundmt.storage.paths import files_in, record_of


def split_archive(plan: Plan) -> dict[str, Path]:
    """The fields of `corpus.drawn_splits.SplitArchive`."""
    return {"current": Path(plan.paths.drawn_split), "earlier": Path(plan.paths.earlier_splits)}


def adopt_split(plan: Plan) -> None:
    """Remember the sets in `splits/`, if nothing else does. Snakemake is about to delete them."""
    if Path(plan.paths.drawn_split).exists() or not Path(plan.paths.splits).exists():
        return
    from groundmt.corpus.drawn_splits import SplitArchive
    from groundmt.corpus.laying_out import ParallelFiles, adopt_laid_out

    files = {
        split: ParallelFiles(**plan.locations.laid_out(split)) for split in plan.corpus.held_out
    }
    adopt_laid_out(files, _settings_of_laid_out(plan), SplitArchive(**split_archive(plan)))


def _settings_of_laid_out(plan: Plan) -> SplittingSettings:
    """The settings that the files were drawn with, by their job's record, or else the config's."""
    sets = plan.corpus.train, *plan.corpus.held_out
    record = read_record(record_of(files_in(list(map(plan.locations.laid_out, sets)))[0]))
    recorded = record and json.loads(record["settings"])["arguments"].get("splitting")
    return SplittingSettings.parse(recorded) if recorded else plan.corpus.splitting
