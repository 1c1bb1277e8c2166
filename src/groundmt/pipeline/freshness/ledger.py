"""Decides whether a job's outputs are what it would write now. No file's age plays a part.

A finished job leaves a record of its settings, and of the content of all that it read and wrote.
It is fresh while all of that still holds.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from groundmt.pipeline.freshness.digests import Digests
from groundmt.runtime import first_few
from groundmt.storage.files import files_under, remove_leftovers, write_lines
from groundmt.storage.paths import DOWNLOADS, files_in, record_of

_CACHE = Path(".snakemake/groundmt.digests")

_Group = tuple[str, ...]
"""Files and folders that have one digest together."""


class PlannedJob(NamedTuple):
    """All that a job's outputs depend on, and those outputs."""

    settings: str
    inputs: dict[str, str | list[str]]
    also_reads: _Group
    """Files of the user's that are too many to be inputs, or that need not exist."""
    outputs: list[str]
    earlier_warnings: list[str]
    """For a table, the warnings of the jobs before it."""


Record = dict[str, Any]
"""What a finished job leaves: its settings, what it read and wrote, and its warnings."""


class Ledger:
    """The records of a working folder's jobs. Ask about a job after those that make its inputs."""

    def __init__(self) -> None:
        self.digests = Digests(_CACHE)
        self._made: dict[str, str] = {}
        """The digest of each output that is known to be fresh."""
        self.warnings: dict[str, list[str]] = {}
        """The warnings of each job that is known to be fresh, by its first output."""
        self._given: dict[_Group, str] = {}
        """The digests of the user's files, as this run first saw them."""

    def why_stale(self, job: PlannedJob) -> str | None:
        """Why the job must run, or None if it need not."""
        if missing := [path for path in job.outputs if not Path(path).exists()]:
            return f"{first_few(missing)}: not there"
        if not (record := read_record(record_of(job.outputs[0]))):
            # Without a network, users put copies of the downloads in their place.
            return None if job.outputs[0].startswith(DOWNLOADS) else "no record of how it was made"
        if why := self.other_recipe(job, record):
            return why
        for path in job.outputs:
            files, digest = record["wrote"][path]
            if self.digests.of(files, are_ours=True) != digest:
                return f"{path}: damaged or edited"
            self._made[path] = digest
        self.warnings[job.outputs[0]] = record.get("warnings", [])
        return None

    def other_recipe(self, job: PlannedJob, record: Record) -> str | None:
        """How a record's job differs from this one, or None if it would write the same."""
        if record["settings"] != job.settings:
            return "its settings or its revision have changed"
        if record["inputs"] != job.inputs:
            return "it has other inputs"
        read = self.note_inputs(job)
        if changed := [name for name in read if read[name] != record["read"].get(name)]:
            return f"{first_few(changed)}: changed"
        if not (record["read"].keys() == read.keys() and record["wrote"].keys() >= {*job.outputs}):
            return "it has other files"
        if record.get("earlier_warnings", []) != job.earlier_warnings:
            return "the jobs before it have other warnings"
        return None

    def note_inputs(self, job: PlannedJob) -> dict[str, str]:
        """The digest of all that the job reads. Call this before it starts."""
        for group in self._users_files(job):
            if group not in self._given:
                self._given[group] = self._digest(group)
        read = {path: self._made.get(path) or self._given[path,] for path in files_in(job.inputs)}
        if job.also_reads:
            read[_name_of(job.also_reads)] = self._given[job.also_reads]
        return read

    def record(self, job: PlannedJob, warnings: list[str]) -> None:
        """Note that the job has run, unless a file changed under it."""
        file, read, wrote = Path(record_of(job.outputs[0])), self.note_inputs(job), {}
        for path in job.outputs:
            files = files_under(path)
            self._made[path] = self.digests.of(files, are_ours=True)
            wrote[path] = files, self._made[path]
        self.warnings[job.outputs[0]] = warnings
        remove_leftovers(file)
        if any(map(self._has_changed, self._users_files(job))):
            file.unlink(missing_ok=True)
        else:
            record = {"settings": job.settings, "inputs": job.inputs, "read": read, "wrote": wrote}
            record |= {"warnings": warnings, "earlier_warnings": job.earlier_warnings}
            write_lines(file, [json.dumps(record, indent=1)])

    def forget(self, files: Iterable[str]) -> None:
        """Look at these files anew, since a rule of the workflow around ours has written them."""
        written = set(files)
        self._given = {group: d for group, d in self._given.items() if written.isdisjoint(group)}

    def changed_during_run(self) -> list[str]:
        """The user's files that are no longer what this run took them to be."""
        return [_name_of(group) for group in self._given if self._has_changed(group)]

    def _users_files(self, job: PlannedJob) -> Iterator[_Group]:
        yield from ((path,) for path in files_in(job.inputs) if path not in self._made)
        if job.also_reads:
            yield job.also_reads

    def _has_changed(self, group: _Group) -> bool:
        return self._digest(group) != self._given[group]

    def _digest(self, group: _Group) -> str:
        return self.digests.of([file for path in group for file in files_under(path)])


def _name_of(group: _Group) -> str:
    return group[0] if len(group) == 1 else f"{group[0]} or a file that is read with it"


def read_record(file: str | Path) -> Record | None:
    """A job's record, unless that is missing or damaged."""
    with suppress(OSError, ValueError):
        return dict(json.loads(Path(file).read_bytes()))
    return None
