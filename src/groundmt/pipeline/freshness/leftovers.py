"""Finds the results that the config no longer needs, for `groundmt clean`.

A file is taken only if a record shows that a job wrote it, and it has not changed since.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from groundmt.pipeline.freshness.ledger import Record, read_record
from groundmt.pipeline.freshness.set_aside import RECORD_FILE, whole_files
from groundmt.pipeline.graph import JobGraph
from groundmt.pipeline.guards import find_within, users_results
from groundmt.pipeline.plans.plan import Plan
from groundmt.runtime import InputError
from groundmt.storage.paths import RECORDS, SET_ASIDE, Paths, existing

_LARGE_BYTES = 10**9
_TIMESTAMP = ".snakemake_timestamp"
_PROGRESS = re.compile(r"events\.out\.tfevents\..*|[0-9a-f]{64}")
"""The names of TensorBoard's files and of checkpoints."""


class Leftover(NamedTuple):
    """One result that can go."""

    place: Path
    reason: str
    files: list[Path]


def find_leftovers(plan: Plan, graph: JobGraph) -> list[Leftover]:
    """The results that were set aside or that no rule can make, less those that are inputs."""
    jobs = graph.behind(file for table in plan.corpus.tables for file in graph.files_of(table))
    inputs = users_results(plan, jobs)
    return [
        leftover
        for find in (_recorded, _progress)
        for leftover in find(plan.paths, graph.can_make)
        if leftover.files
        and not any(find_within(path, inputs) for path in (leftover.place, *leftover.files))
    ]


def _recorded(paths: Paths, can_make: Callable[[str], bool]) -> Iterator[Leftover]:
    root = Path(paths.root)
    for file in sorted((root / SET_ASIDE).rglob(RECORD_FILE)):
        if record := read_record(file):
            yield Leftover(file.parent, "set aside", _written(record, file, file.parent))
    for card in sorted((root / SET_ASIDE).glob("*/models/*/*/*/*/model.json")):
        if not (card.parents[1] / RECORD_FILE).exists():
            yield Leftover(card.parents[1], "set aside", _listed_by_cards(card.parent))
    for file in sorted((root / RECORDS).rglob("*.json")):
        first, *_ = (record := read_record(file) or {}).get("wrote") or [""]
        is_split = first.startswith(f"{paths.splits}/")
        if first.startswith(f"{root}/") and not (is_split or can_make(first)):
            files = _written(record, file)
            log = filter(Path.exists, [Path(paths.log(first))] if files else [])
            yield Leftover(Path(first), "orphaned", [*files, *log])


def _written(record: Record, file: Path, folder: Path | None = None) -> list[Path]:
    """A record's file and those of its outputs, or none if the user has changed one of them.

    The outputs lie in `folder` if they were moved.
    """
    files = [file]
    for output in record["wrote"]:
        place = (folder or Path(output).parent) / Path(output).name
        if place.exists():
            if not (own := whole_files(record, output, place.parent)):
                return []
            files += [*own, *filter(Path.exists, [place / _TIMESTAMP])]
    return files


def _listed_by_cards(folder: Path) -> list[Path]:
    """The files of a whole model that has no record, as its card and its parts' list them."""
    from groundmt.storage.model_folder import CARD_FILE, ModelCard, part_folders, read_card

    try:
        card = ModelCard.among(read_card(folder).items())
        card.check_files(folder)
    except InputError:
        return []
    own = (folder / Path(name).name for name in (CARD_FILE, _TIMESTAMP, *card.checksums))
    parts = (file for part in part_folders(folder) for file in _listed_by_cards(part))
    return [*filter(Path.is_file, own), *parts]


def _progress(paths: Paths, can_make: Callable[[str], bool]) -> Iterator[Leftover]:
    """The checkpoints of trainings that were given up, and orphans' TensorBoard files."""
    for pattern in (paths.checkpoint, paths.tensorboard):
        for folder in map(Path, existing(pattern)):
            model = Path(folder.parents[2], "models", *folder.parts[-2:])
            is_given_up = pattern == paths.checkpoint and model.exists()
            files = [file for file in folder.iterdir() if _PROGRESS.fullmatch(file.name)]
            if is_given_up or not can_make(str(model)):
                yield Leftover(folder, "given up" if is_given_up else "orphaned", files)


def remove(leftovers: Iterable[Leftover], root: Path) -> None:
    """Delete these files, and the folders below `root` that are then empty."""
    for file in (file for leftover in leftovers for file in leftover.files):
        file.unlink(missing_ok=True)
        with suppress(OSError):
            for folder in file.parents[: len(file.parents) - len(root.parents) - 1]:
                folder.rmdir()


def size_of(files: Iterable[Path]) -> int:
    """The bytes of these files. Models share their large ones, and each counts once."""
    return sum({status.st_ino: status.st_size for status in map(Path.stat, files)}.values())


def in_megabytes(size: int) -> str:
    """A number of bytes, for a reader."""
    return f"{size / 1e6:,.1f} MB"


def notice_of_size(paths: Paths) -> str | None:
    """What a run says once the results that were set aside have grown large."""
    folder = Path(paths.root, SET_ASIDE)
    if (size := size_of(filter(Path.is_file, folder.rglob("*")))) < _LARGE_BYTES:
        return None
    return f"Earlier results take {in_megabytes(size)} in {folder}. `groundmt clean` removes them."
