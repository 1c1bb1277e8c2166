"""Finds the settings that have no effect."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from groundmt.config.files import repeated_keys, shipped_config
from groundmt.config.layers import Config
from groundmt.config.schema import SystemEntry, Table
from groundmt.runtime import InputError
from groundmt.settings.base import Settings
from groundmt.storage.files import read_lines
from groundmt.systems import KINDS


def find_mistakes(config: Config, given: Mapping[str, Any], files: Iterable[Path]) -> list[str]:
    """A message for each mistake, with its fix. The user has `given` settings, some in `files`."""
    return [
        *(message for file in files for message in repeated_keys(file)),
        *_in_choice_of_corpus(config, given),
        *_in_sets(config),
        *_split_off_beside_files(config),
        *_hidden_tables(config),
        *_in_tables(config),
        *_in_systems(config),
    ]


def _in_choice_of_corpus(config: Config, given: Mapping[str, Any]) -> Iterator[str]:
    own = given.get("corpora", {})
    if own and config.corpus not in own and "corpus" not in given:
        yield (
            f"There is no `corpus`, so '{config.corpus}' will run, and none of your `corpora`. "
            f"Add `corpus: {next(iter(own))}`."
        )
    if (source := config.resolved_corpus().source) in config.locations.targets:
        yield (
            f"The source and the target are both '{source}', so the systems will learn to copy. "
            "Check `source` and `target`."
        )


def _in_sets(config: Config) -> Iterator[str]:
    corpus = config.resolved_corpus()
    if not corpus.sets.keys() >= {*corpus.splits}:
        yield from _idle_keys(f"Corpus '{config.corpus}'", corpus, corpus)
    for name, files in corpus.sets.items():
        yield from _idle_keys(f"Set '{name}'", files, files)
    if "splitting" in config.corpora[config.corpus].model_fields_set and not corpus.held_out:
        yield f"Corpus '{config.corpus}': `splitting` has no effect, since no set is split off."
    for name in sorted({*sum(corpus.absent_tests.values(), ())} - {*corpus.all_sets}):
        if corpus.origin == "files":  # Ours keep theirs when a user narrows `tests`.
            yield f"Corpus '{config.corpus}': `absent_tests` names '{name}', which is no set."


def _split_off_beside_files(config: Config) -> Iterator[str]:
    corpus = config.resolved_corpus()
    key, pattern = ("file", corpus.file) if corpus.file else ("text", corpus.text)
    for split in (split for split in corpus.held_out if split not in corpus.split_off):
        for beside in _patterns_named(split, Path(pattern)):
            if Path(file := config.locations.file(beside, lang=corpus.source)).is_file():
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


def _hidden_tables(config: Config) -> Iterator[str]:
    shipped_top, shipped_own = _shipped_tables(config)
    for name, own in config.corpora[config.corpus].tables.items():
        top = config.tables.get(name, Table())
        both = top.model_fields_set & own.model_fields_set
        # A user's top level is meant to win over a corpus that we ship.
        meant = _edited_keys(top, shipped_top.get(name)) - _edited_keys(own, shipped_own.get(name))
        for key in sorted(both - meant):
            if getattr(top, key) != getattr(own, key):
                yield (
                    f"Table '{name}': the corpus's `{key}` is hidden by that of the top-level "
                    "table of this name. Rename the table, or set it under the top-level `tables`."
                )


def _in_tables(config: Config) -> Iterator[str]:
    """Look only at what the user wrote, since our own tables are there to be narrowed."""
    corpus, (top, own) = config.resolved_corpus(), _shipped_tables(config)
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


def _shipped_tables(config: Config) -> list[dict[str, Any]]:
    """The tables that we ship at the top level, and those of the chosen corpus."""
    shipped = shipped_config()
    owners = shipped, shipped.get("corpora", {}).get(config.corpus, {})
    return [owner.get("tables", {}) for owner in owners]


def _edited_keys(table: Table, shipped: Mapping[str, Any] | None) -> set[str]:
    """The keys that a table sets, other than as we ship it."""
    written = table.model_dump(mode="json", exclude_unset=True)
    return {key for key, value in written.items() if value != (shipped or {}).get(key)}


def _in_systems(config: Config) -> Iterator[str]:
    corpus = config.resolved_corpus()
    used = config.systems_behind(row for table in corpus.tables.values() for row in table.systems)
    parents = {id(old) for name in config.systems for old in config.ancestry(name)[:-1]}
    targets = cache(lambda: _training_targets(config))
    for name in config.system_names:
        entry = config.ancestry(name)[-1]
        if id(entry) in parents and name not in used:
            continue  # It is a preset, which is judged in the systems that extend it.
        system = config.resolved_systems[name]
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
        if problem := system.idle_on_text(targets):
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


def _training_targets(config: Config) -> list[str]:
    """The training set's translations, or none if they are yet to be fetched."""
    from groundmt.corpus.demo.generate import training_captions

    if config.resolved_corpus().origin == "demo":
        return [caption.french for caption in training_captions(config.resolved_corpus().demo)]
    locations, train = config.locations, config.resolved_corpus().train
    given = locations.given(train)
    with suppress(InputError):
        if isinstance(given, str):
            return [row.texts[1] for row in locations.read_file_of(train).rows]
        return read_lines(Path(given["texts"][1]))
    return []
