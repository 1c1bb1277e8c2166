"""Keeps what a job is about to replace, and brings it back when the config returns to its recipe.

Each version of a job's outputs lies in a numbered folder under `set_aside/`, with the job's record.
Outputs are moved and never copied, so a file that the user has put among them goes along.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from groundmt.pipeline.freshness.digests import Digests, digest_of_moved
from groundmt.pipeline.freshness.ledger import Ledger, PlannedJob, Record, read_record
from groundmt.storage.files import files_under
from groundmt.storage.paths import record_of, set_aside_of

RECORD_FILE = "record.json"


def put_aside(outputs: list[str]) -> None:
    """Move a job's outputs out of its way. Without the first, the others are worth nothing."""
    if not Path(outputs[0]).exists():
        return
    versions = _versions(outputs[0])
    version = Path(set_aside_of(outputs[0]), str(int(versions[0].name) + 1 if versions else 1))
    version.mkdir(parents=True)
    for old in filter(Path.exists, map(Path, outputs)):
        shutil.move(old, version / old.name)
    with suppress(FileNotFoundError):
        shutil.move(record_of(outputs[0]), version / RECORD_FILE)


def holds_users_work(outputs: list[str], digests: Digests) -> bool:
    """Whether someone has edited one of a job's outputs, or has put a file in a folder of them."""
    wrote = (read_record(record_of(outputs[0])) or {}).get("wrote", {})
    for path in filter(os.path.exists, outputs):
        files, digest = wrote.get(path, ([], None))
        is_edited = digest and digests.of(files, are_ours=True) != digest
        if is_edited or (Path(path).is_dir() and not {*files} >= {*files_under(path)}):
            return True
    return False


def find_version(job: PlannedJob, ledger: Ledger) -> Path | None:
    """The latest version that is whole, and is what this job would write."""
    for version in _versions(job.outputs[0]):
        record = read_record(version / RECORD_FILE)
        is_alike = record and not ledger.other_recipe(job, record)
        if record and is_alike and all(whole_files(record, path, version) for path in job.outputs):
            return version
    return None


def bring_back(version: Path, outputs: list[str]) -> None:
    """Put a version in the place of a job's present outputs, which are set aside in turn."""
    put_aside(outputs)
    for place in map(Path, (*outputs, record_of(outputs[0]))):
        place.parent.mkdir(parents=True, exist_ok=True)
    for place in map(Path, outputs):
        place.unlink(missing_ok=True)  # The learning curve of a training that was cut off.
        with suppress(FileNotFoundError):
            shutil.move(version / place.name, place)
    shutil.move(version / RECORD_FILE, record_of(outputs[0]))
    with suppress(OSError):
        version.rmdir()


def whole_files(record: Record, output: str, folder: Path) -> list[Path]:
    """The files of an output that now lies in `folder`, or none if any of them has changed."""
    files, digest = record["wrote"][output]
    places = {file: folder / Path(file).relative_to(Path(output).parent) for file in files}
    is_whole = digest_of_moved({file: str(place) for file, place in places.items()}) == digest
    return list(places.values()) if is_whole else []


def _versions(output: str) -> list[Path]:
    """The latest comes first."""
    found = (path for path in Path(set_aside_of(output)).glob("*") if path.name.isdecimal())
    return sorted(found, key=lambda path: -int(path.name))
