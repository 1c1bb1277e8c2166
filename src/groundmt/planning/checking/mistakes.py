"""Finds what a config says without effect.

Released versions ran such configs, so a run only warns of these mistakes. `check` fails on them.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from groundmt.planning.checking.config_files import repeated_keys
from groundmt.planning.plan import Plan
from groundmt.planning.recipes import SystemEntry, Table
from groundmt.planning.table_plan import TablePlan
from groundmt.runtime import InputError
from groundmt.settings.base import Settings
from groundmt.storage.files import read_lines
from groundmt.systems import KINDS


@dataclass(frozen=True)
class ConfigOrigins:
    """Where the merged config came from."""

    files: list[Path]
    shipped: Mapping[str, Any]
    """The workflow's own config.yaml."""
    given: Mapping[str, Any]
    """What the user has put over that, in files and on the command line."""


def find_mistakes(plan: Plan, origins: ConfigOrigins) -> list[str]:
    """A message for each mistake, with its fix."""
    return [
        *(message for file in origins.files for message in repeated_keys(file)),
        *_in_choice_of_corpus(plan, origins),
        *_in_sets(plan),
        *_split_off_beside_files(plan),
        *_hidden_tables(plan, origins.shipped),
        *_in_tables(plan, origins.shipped),
        *_in_systems(plan),
    ]


def _in_choice_of_corpus(plan: Plan, origins: ConfigOrigins) -> Iterator[str]:
    own = origins.given.get("corpora", {})
    if own and plan.name not in own and "corpus" not in origins.given:
        yield (
            f"There is no `corpus`, so '{plan.name}' will run, and none of your `corpora`. "
            f"Add `corpus: {next(iter(own))}`."
        )
    if (source := plan.corpus.source) in plan.targets:
        yield (
            f"The source and the target are both '{source}', so the systems will learn to copy. "
            "Check `source` and `target`."
        )


def _in_sets(plan: Plan) -> Iterator[str]:
    corpus = plan.corpus
    if not corpus.sets.keys() >= {*corpus.splits}:
        yield from _idle_keys(f"Corpus '{plan.name}'", corpus, corpus)
    for name, files in corpus.sets.items():
        yield from _idle_keys(f"Set '{name}'", files, files)
    if "splitting" in plan.config.corpora[plan.name].model_fields_set and not corpus.held_out:
        yield f"Corpus '{plan.name}': `splitting` has no effect, since no set is split off."
    for name in sorted({*sum(corpus.absent_tests.values(), ())} - {*corpus.all_sets}):
        if corpus.origin == "files":  # Ours keep theirs when a user narrows `tests`.
            yield f"Corpus '{plan.name}': `absent_tests` names '{name}', which is none of its sets."


def _split_off_beside_files(plan: Plan) -> Iterator[str]:
    corpus = plan.corpus
    key, pattern = ("file", corpus.file) if corpus.file else ("text", corpus.text)
    for split in (split for split in corpus.held_out if split not in corpus.split_off):
        for beside in _patterns_named(split, Path(pattern)):
            if Path(file := plan.locations.file(beside, lang=corpus.source)).is_file():
                yield (
                    f"The set '{split}' is split off the corpus, and {file} is not read. To use "
                    f'that, add `sets: {{{split}: {{{key}: "{beside}"}}}}`. To split it off all '
                    "the same, list it in `split_off`."
                )
                break


def _patterns_named(split: str, pattern: Path) -> list[str]:
    """How files of a set would be named beside the corpus's: t17.{lang} beside corpus.{lang}."""
    stem, dot, rest = pattern.name.partition(".")
    names = [f"{stem}.{split}{dot}{rest}", f"{split}.{pattern.name}"]
    if "{lang}" not in stem:
        names.append(f"{split}{dot}{rest}")
    if "{lang}" in pattern.name:
        names.append(f"{split}.{{lang}}")
    return [str(pattern.with_name(name)) for name in names if name != pattern.name]


def _hidden_tables(plan: Plan, shipped: Mapping[str, Any]) -> Iterator[str]:
    shipped_top, shipped_own = _shipped_tables(plan, shipped)
    for name, own in plan.config.corpora[plan.name].tables.items():
        top = plan.config.tables.get(name, Table())
        both = top.model_fields_set & own.model_fields_set
        # A user's top level is meant to win over a corpus that we ship.
        meant = _edited_keys(top, shipped_top.get(name)) - _edited_keys(own, shipped_own.get(name))
        for key in sorted(both - meant):
            if getattr(top, key) != getattr(own, key):
                yield (
                    f"Table '{name}': the corpus's `{key}` is hidden by that of the top-level "
                    "table of this name. Rename the table, or set it under the top-level `tables`."
                )


def _in_tables(plan: Plan, shipped: Mapping[str, Any]) -> Iterator[str]:
    """Only in what the user wrote, since our own tables are there to be narrowed."""
    corpus, (top, own) = plan.corpus, _shipped_tables(plan, shipped)
    for name, table in corpus.tables.items():
        edited = _edited_keys(table, own.get(name, {}) | top.get(name, {}))
        for key in sorted(edited & {"seeds", "targets"} & corpus.model_fields_set):
            if getattr(corpus, key) not in (None, getattr(table, key)):
                yield (
                    f"Table '{name}': its `{key}` have no effect, since those of the corpus or "
                    "the top level win."
                )
        if "on_val" in edited and table.sets:
            yield f"Table '{name}': `on_val` has no effect, since it has `sets`."
        for row, figures in table.published.items() if "published" in edited else ():
            for metric in (metric for metric in figures if metric not in table.metrics):
                yield f"Table '{name}': the published {metric} of {row} is in none of its columns."
        for row in table.repeated if "repeated" in edited else ():
            if row not in table.systems:
                yield f"Table '{name}': `repeated` names '{row}', which is none of its rows."


def _shipped_tables(plan: Plan, shipped: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Those of the top level, and those of the plan's corpus."""
    owners = shipped, shipped.get("corpora", {}).get(plan.name, {})
    return [owner.get("tables", {}) for owner in owners]


def _edited_keys(table: Table, shipped: Mapping[str, Any] | None) -> set[str]:
    """The keys that a table sets, other than as we ship it."""
    written = table.model_dump(mode="json", exclude_unset=True)
    return {key for key, value in written.items() if value != (shipped or {}).get(key)}


def _in_systems(plan: Plan) -> Iterator[str]:
    config = plan.config
    used = {name for table in plan.corpus.tables for name in TablePlan(plan).systems(table)}
    parents = {id(old) for name in config.systems for old in config.ancestry(name)[:-1]}
    targets = cache(lambda: _training_targets(plan))
    for name in config.system_names:
        entry = config.ancestry(name)[-1]
        if id(entry) in parents and name not in used:
            continue  # It is a preset, which is judged in the systems that extend it.
        system = plan.systems[name]
        kind = next(key for key in KINDS if KINDS[key] is type(system))
        named = set().union(*(each.model_fields_set for each in config.ancestry(name)))
        for key in sorted(named - {"kind", "extends", "sweep", *type(system).model_fields}):
            yield _of_another_kind(name, kind, key, entry)
        for key, group in system:
            if isinstance(group, Settings):
                yield from _idle_keys(f"System '{name}'", group, getattr(entry, key), f"{key}.")
        for path, why in system.idle().items():
            group_name, _, key = path.partition(".")
            if key in getattr(entry, group_name).model_fields_set:
                yield f"System '{name}': `{path}` has no effect, since {why}."
        if problem := system.idle_on(targets):
            yield f"System '{name}': {problem}."


def _of_another_kind(name: str, kind: str, key: str, entry: SystemEntry) -> str:
    owners = " or ".join(other for other in KINDS if key in KINDS[other].model_fields)
    how = "" if key in entry.model_fields_set else ", which it takes from `extends`,"
    return (
        f"System '{name}': `{key}`{how} has no effect, since it is a setting of the kind {owners}, "
        f"and this system is of the kind {kind}."
    )


def _idle_keys(
    owner: str, resolved: Settings, written: Settings, prefix: str = ""
) -> Iterator[str]:
    """The keys that the user has `written`, and that the `resolved` settings have no use for."""
    for key, why in resolved.idle().items():
        if key in written.model_fields_set:
            yield f"{owner}: `{prefix}{key}` has no effect, since {why}."


def _training_targets(plan: Plan) -> list[str]:
    """The training set's translations, or none if they are yet to be fetched."""
    from groundmt.corpus.demo.generate import training_captions

    if plan.corpus.origin == "demo":
        return [caption.french for caption in training_captions(plan.corpus.demo)]
    locations, train = plan.locations, plan.corpus.train
    given = locations.given(train)
    with suppress(InputError):
        if isinstance(given, str):
            return [row.texts[1] for row in locations.read_file_of(train).rows]
        return read_lines(Path(given["texts"][1]))
    return []
