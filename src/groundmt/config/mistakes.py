"""Finds the settings that have no effect."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from groundmt.config.files import repeated_keys, shipped_config
from groundmt.config.layers import Config
from groundmt.config.schema import SystemEntry, Table
from groundmt.runtime import InputError
from groundmt.settings.base import Settings
from groundmt.storage.files import read_lines
from groundmt.systems import KINDS


class Mistake(NamedTuple):
    """A message with its fix, and what it is about."""

    message: str
    subject: tuple[str, str] | None = None
    """A wildcard and its value, as in ("system", "ovc"). None if it touches every target."""


def find_mistakes(
    config: Config, given: Mapping[str, Any], files: Iterable[Path], flags: Mapping[str, Any]
) -> list[Mistake]:
    """All mistakes in a config, for which the user has `given` settings in `files` and `flags`.

    The `flags` are those of --config, which are there to override the files.
    """
    general = [
        *(message for file in files for message in repeated_keys(file)),
        *_in_choice_of_corpus(config, given),
        *_in_corpus(config),
        *_split_off_beside_files(config),
    ]
    corpus, systems = config.resolved_corpus(), _judged_systems(config)
    targets = cache(lambda: _training_targets(config))
    return [
        *map(Mistake, general),
        *(
            Mistake(message, ("split", name))
            for name, own in corpus.sets.items()
            for message in _idle_keys(f"Set '{name}'", own, own)
        ),
        *(
            Mistake(m, ("table", name))
            for name in corpus.tables
            for m in _in_table(config, name, flags)
        ),
        *(
            Mistake(m, ("system", name))
            for name in systems
            for m in _in_system(config, name, targets)
        ),
    ]


def refuse(mistakes: Iterable[Mistake]) -> None:
    """Raise one error for all of these mistakes, if there are any."""
    if messages := [mistake.message for mistake in mistakes]:
        raise InputError("\n  ".join(["Please correct the config:", *messages]))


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


def _in_corpus(config: Config) -> Iterator[str]:
    corpus = config.resolved_corpus()
    if not corpus.sets.keys() >= {*corpus.splits}:
        yield from _idle_keys(f"Corpus '{config.corpus}'", corpus, corpus)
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


def _in_table(config: Config, name: str, flags: Mapping[str, Any]) -> Iterator[str]:
    """Look only at what the user wrote, since our own tables are there to be narrowed."""
    corpus, (shipped_top, shipped_own) = config.resolved_corpus(), _shipped_tables(config)
    table, top = corpus.tables[name], config.tables.get(name, Table())
    own = config.corpora[config.corpus].tables.get(name, Table())
    # A user's top level is meant to win over a corpus that we ship.
    meant = _edited_keys(top, shipped_top.get(name)) - _edited_keys(own, shipped_own.get(name))
    meant.update(flags.get("tables", {}).get(name, ()))
    for key in sorted((top.model_fields_set & own.model_fields_set) - meant):
        if getattr(top, key) != getattr(own, key):
            yield (
                f"Table '{name}': the corpus's `{key}` is hidden by that of the top-level "
                "table of this name. Rename the table, or set it under the top-level `tables`."
            )
    edited = _edited_keys(table, shipped_own.get(name, {}) | shipped_top.get(name, {}))
    for key in sorted(edited & ({"seeds", "targets"} - flags.keys()) & corpus.model_fields_set):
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


def _judged_systems(config: Config) -> list[str]:
    """All systems but the presets, which are judged in the systems that extend them."""
    tables = config.resolved_corpus().tables.values()
    used = config.systems_behind(row for table in tables for row in table.systems)
    parents = {id(old) for name in config.systems for old in config.ancestry(name)[:-1]}
    return [
        n for n in config.system_names if n in used or id(config.ancestry(n)[-1]) not in parents
    ]


def _in_system(config: Config, name: str, targets: Callable[[], list[str]]) -> Iterator[str]:
    system, ancestry = config.resolved_systems[name], config.ancestry(name)
    kind, entry = next(key for key in KINDS if KINDS[key] is type(system)), ancestry[-1]
    named = set().union(*(each.model_fields_set for each in ancestry))
    for key in sorted(named - {"kind", "extends", "sweep", *type(system).model_fields}):
        yield _of_another_kind(name, kind, key, entry)
    for key, group in system:
        if isinstance(group, Settings):
            yield from _idle_keys(f"System '{name}'", group, getattr(entry, key), f"{key}.")
    for path, why in sorted(system.idle().items()):
        group_name, _, key = path.partition(".")
        writers = ancestry if path in system.method_keys else [entry]
        if any(key in getattr(each, group_name).model_fields_set for each in writers):
            yield f"System '{name}': `{path}` has no effect, since {why}."
    if problem := system.idle_on_text(targets):
        yield f"System '{name}': {problem}."
    if not system.has_model:
        yield from _one_file_for_several_sets(config, name, *system.named_paths())


def _one_file_for_several_sets(config: Config, name: str, pattern: str) -> Iterator[str]:
    corpus = config.resolved_corpus()
    tables = [table for table in corpus.tables.values() if name in table.systems]
    sets = {split for table in tables for split in table.sets_in(corpus)}
    languages = {each for t in tables for each in corpus.targets or t.targets or [corpus.target]}
    for values, wildcard, written in (
        (sets, "{split}", "{split}"),
        (languages, "{target}", "{lang}"),
    ):
        if len(values) > 1 and wildcard not in pattern:
            yield (
                f"System '{name}': one file cannot be its translation of "
                f"{' and '.join(sorted(values))}. Put {written} in `outputs`."
            )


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
