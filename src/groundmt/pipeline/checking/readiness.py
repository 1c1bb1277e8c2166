"""What each target still needs of the user, and which jobs can check the files that are there."""

from collections.abc import Iterator
from functools import cached_property
from importlib.util import find_spec
from itertools import product

from groundmt.pipeline.graph import Job, JobGraph
from groundmt.pipeline.plans.plan import Plan
from groundmt.runtime import InputError
from groundmt.storage.paths import in_path

_LISTING = "list_pictures"
"""`check` looks at the pictures itself, since this stage fails on a set that has none yet."""


class Readiness:
    """Walks the job graph behind every target."""

    def __init__(self, plan: Plan, graph: JobGraph) -> None:
        self._plan, self._graph, corpus = plan, graph, plan.corpus
        targets = {name: graph.files_of(name) for name in (*corpus.tables, "report")}
        self._jobs = {name: graph.behind(files) for name, files in targets.items()}
        wanted = [file for files in targets.values() for file in files]
        self._all_jobs = graph.behind([*wanted, *self._beside_the_targets()])

    def _beside_the_targets(self) -> Iterator[str]:
        """The text of every set, and the translations of external systems that no table has."""
        plan, corpus, paths = self._plan, self._plan.corpus, self._plan.paths
        for target in plan.targets:
            sets = (split for split in corpus.sets_in(target) if split not in corpus.teachers)
            yield from (paths.pairs.format(target=target, split=split) for split in sets)
        for split in corpus.teachers:
            yield paths.sentences.format(split=split, lang=corpus.given_language(split))
        owners = plan.config, *plan.config.corpora.values()
        rows = {row for owner in owners for t in owner.tables.values() for row in t.systems}
        spare = (name for name in plan.systems.keys() - rows if not plan.systems[name].has_model)
        for name, split in product(spare, corpus.tests):
            run = {"target": corpus.target, "system": in_path(name), "seed": corpus.seeds[0]}
            yield paths.outputs.format(**run, split=split, pictures="own")

    def require_files(self) -> list[str]:
        """Refuse a config that names absent files. Returns those that may be yet to fetch."""
        needed, for_later = list[str](), list[str]()
        for job in self._all_jobs:
            absent = for_later if self._is_for_later(job) else needed
            absent.extend(self._graph.absent(job.inputs))
        if needed:
            raise InputError.of_absent_files(needed)
        return for_later

    def _is_for_later(self, job: Job) -> bool:
        """Another language's text, and a test's stored features, may be yet to fetch."""
        corpus, split = self._plan.corpus, job.wildcards.get("split")
        is_import = any(
            f"/objects/{name}/" in job.outputs[0] for name in self._plan.objects.importers
        )
        return bool(self._other_language(job)) or (
            is_import and split not in (corpus.train, corpus.val)
        )

    def _other_language(self, job: Job) -> str | None:
        language = job.wildcards.get("lang") or job.wildcards.get("target")
        return None if language in (self._plan.corpus.source, *self._plan.targets) else language

    @cached_property
    def checks(self) -> list[Job]:
        """The jobs that look for faults in the user's files, and can run now with no long wait."""

        def can_run(job: Job) -> bool:
            needed = self._graph.behind(job.outputs)
            return not any(each.stage.is_costly or self._lacks(each) for each in needed)

        jobs = (job for job in self._all_jobs if job.stage.work == "check")
        jobs = (job for job in jobs if job.stage.name != _LISTING and not self._other_language(job))
        return list(filter(can_run, jobs))

    def _lacks(self, job: Job) -> list[str]:
        absent, language = self._graph.absent(job.inputs), self._other_language(job)
        if absent and language:
            return [f"the text in {language}"]
        return list(filter(None, [*absent, job.stage.lacks()]))

    def verdicts(self, without_pictures: list[str]) -> dict[str, list[str]]:
        """The targets, by whether they can run, given the sets whose pictures cannot be used."""
        by_verdict: dict[str, list[str]] = {}
        for name, jobs in self._jobs.items():
            listed = {job.wildcards["split"] for job in jobs if job.stage.name == _LISTING}
            sets = ", ".join(split for split in without_pictures if split in listed)
            lacking = [f"the pictures of {sets}"] if sets else []
            lacking += dict.fromkeys(each for job in jobs for each in self._lacks(job))
            sources = {job.wildcards["extractor"] for job in jobs if job.stage.work == "detection"}
            libraries = {self._plan.objects.detector(source).environment for source in sources}
            verdict = "Can run" if all(map(find_spec, libraries)) else "Can run with --use-conda"
            if lacking:
                verdict = f"Cannot run without {'; '.join(lacking)}"
            by_verdict.setdefault(verdict, []).append(name)
        return by_verdict
