"""Saved progress of a long job. It lives outside the job's outputs, which Snakemake deletes."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from groundmt.runtime import log
from groundmt.storage.files import digest_of_file, files_under, remove_leftovers, written_atomically


def fingerprint(inputs: Iterable[Path], settings: str) -> str:
    """A digest of the settings and of the content of every input file or folder."""
    digest = hashlib.sha256(settings.encode())
    for path in inputs:
        for file in files_under(str(path)):
            digest.update(bytes.fromhex(digest_of_file(Path(file))))
    return digest.hexdigest()


@dataclass(frozen=True)
class Checkpoint:
    """A job's progress: one file, named after its fingerprint so that no other job finds it."""

    folder: Path
    fingerprint: str

    def saved(self) -> Path | None:
        """The file to resume from, if there is one."""
        path = self.folder / self.fingerprint
        remove_leftovers(path)
        if path.exists():
            log.info("Resuming from %s", path)
            return path
        if any(self.folder.glob("[!.]*")):
            log.info("Starting afresh: %s is from other inputs or settings", self.folder)
        return None

    @contextmanager
    def saving(self) -> Iterator[Path]:
        """Yield a path to write the progress to, which replaces the old once it is whole."""
        with written_atomically(self.folder / self.fingerprint) as new:
            yield new

    def discard(self) -> None:
        """Delete the progress of a job that is done. That of other settings may yet be wanted."""
        (self.folder / self.fingerprint).unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()
