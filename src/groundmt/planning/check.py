"""The stage that tells a user what the workflow has found in the corpus."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from groundmt.corpus.pairs import repeats
from groundmt.corpus.pictures.folders import PictureFolders
from groundmt.corpus.pictures.manifest import (
    PictureSurvey,
    describe_absence,
    survey_pictures,
    unreadable,
)
from groundmt.planning.requirements import Requirements
from groundmt.runtime import InputError, first_few
from groundmt.settings.shared import MissingPictures
from groundmt.storage.files import print_lines
from groundmt.storage.schemas.text import MENTIONS, PAIRS, Pair

_LOOKS_RAW = 0.2


def check_corpus(
    pairs: list[Path],
    splits: list[str],
    origins: dict[str, str],
    folders: list[Path],
    missing: MissingPictures,
    targets: dict[str, Requirements],
    notice: str | None,
    image_lists: list[Path] | None = None,
    mentions: Path | None = None,
) -> None:
    """Describe the corpus, and say which targets can run.

    `splits` begins with the training set. `origins` says where each set's pictures are to be had.
    """
    places = PictureFolders(folders)
    listed = zip(splits, image_lists, strict=True) if image_lists and folders else ()
    surveys = {split: survey_pictures(image_list, places) for split, image_list in listed}
    lines = [line for path in pairs for line in _text(path)]
    lines += _pictures(surveys, places, missing, origins)
    if mentions:
        lines.append(f"Entities: {MENTIONS.size(mentions):,} sentences match a caption")
    lines += _targets(targets, surveys, missing, any(map(Path.is_dir, folders)))
    print_lines([*lines, notice] if notice else lines)
    if missing == "error":
        _refuse_faulty_pictures(surveys, places, origins)


def _refuse_faulty_pictures(
    surveys: dict[str, PictureSurvey], places: PictureFolders, origins: dict[str, str]
) -> None:
    """Raise an error for pictures that are damaged or missing.

    It is no fault to lack pictures that others publish, or a whole set beside the training's.
    """
    for place, (split, (pictures, problems, is_absent)) in enumerate(surveys.items()):
        if origins[split] or (is_absent and place > 0):
            continue
        if is_absent:
            raise InputError(f"Check `pictures`: {describe_absence(split, pictures, places, '')}")
        if problems:
            raise unreadable(split, problems, len(pictures), "")


def _text(pairs: Path) -> Iterator[str]:
    rows, about = PAIRS.read(pairs), PAIRS.about(pairs)
    train = [row for row in rows if row.split == about["train"]]
    source_words = {word for row in train for word in row.source}
    target_words = {word for row in train for word in row.target}
    yield f"{about['source']}-{about['target']}, with the tokeniser {about['tokenizer']}"
    for split, count in Counter(row.split for row in rows).most_common():
        part = [row for row in rows if row.split == split]
        sources, targets = [row.source for row in part], [row.target for row in part]
        yield f"  {split}: {count:,} pairs, of {_size(sources):,} and {_size(targets):,} words"
        if split == about["train"]:
            yield f"    distinct words: {len(source_words):,} and {len(target_words):,}"
            continue
        rates = _unknown_rate(sources, source_words), _unknown_rate(targets, target_words)
        yield "    unknown words: {:.1%} and {:.1%}".format(*rates)
        yield f"    references: {1 + len(part[0].alternatives)}"
    for fault, dropped in about["dropped"].items():
        yield f"  Dropped: {len(dropped):,} training pairs {fault}, at lines {first_few(dropped)}"
    if not about["dropped"]:
        yield "  Dropped: no training pair"
    yield from _overlap(rows, about["train"])
    if about["tokenizer"] == "pretokenized" and _looks_raw(train):
        yield "  Full stops touch the words before them. If this text is raw, set `tokenizer: raw`."


def _overlap(rows: list[Pair], train: str) -> Iterator[str]:
    repeated, seen = repeats(rows, train)
    yield f"  Duplicates: {repeated:,} training pairs repeat an earlier one"
    which = f" ({first_few(seen)})" if seen else ""
    yield f"  Overlap: {len(seen):,} val or test sources are also in training{which}"
    if images := {row.image for row in rows if row.split == train and row.image}:
        shared = sum(row.split != train and row.image in images for row in rows)
        yield f"  Overlap: {shared:,} val or test sentences have a training picture"


def _pictures(
    surveys: dict[str, PictureSurvey],
    places: PictureFolders,
    missing: MissingPictures,
    origins: dict[str, str],
) -> Iterator[str]:
    if not surveys:
        return
    readable = {row.image: bool(row.file) for each in surveys.values() for row in each.pictures}
    yield f"Pictures: {sum(readable.values()):,} of {len(readable):,} can be read"
    for split, (pictures, problems, is_absent) in surveys.items():
        if is_absent:
            yield f"  {split}: {describe_absence(split, pictures, places, origins[split])}"
            continue
        yield f"  {split}: {len(pictures) - len(problems):,} of {len(pictures):,}"
        if others := [row.image for row in pictures if not row.file]:
            yield f"    The others (missing: {missing}): {first_few(others)}"


def _targets(
    targets: dict[str, Requirements],
    surveys: dict[str, PictureSurvey],
    missing: MissingPictures,
    has_folder: bool,
) -> Iterator[str]:
    if missing == "error" or not has_folder:
        unusable = {split for split, each in surveys.items() if each.problems}
    elif missing == "drop":
        unusable = {split for split, s in surveys.items() if len(s.problems) == len(s.pictures)}
    else:
        unusable = set()

    by_verdict: dict[str, list[str]] = {}
    for name, needs in targets.items():
        # Dropping takes a picture's sentence from text-only systems too.
        used = {*needs.pictured, *needs.scored} if missing == "drop" else needs.pictured
        lacking = list(needs.lacking)
        if needs.pictured and not surveys:
            lacking.insert(0, "pictures")
        if sets := [split for split in surveys if split in unusable and split in used]:
            lacking.insert(0, f"the pictures of {', '.join(sets)}")
        verdict = "Can run with --use-conda" if needs.in_conda else "Can run"
        if lacking:
            verdict = f"Cannot run without {'; '.join(lacking)}"
        by_verdict.setdefault(verdict, []).append(name)
    yield "Targets:"
    yield from (f"  {verdict}: {', '.join(by_verdict[verdict])}" for verdict in sorted(by_verdict))


def _size(sentences: list[list[str]]) -> int:
    return sum(map(len, sentences))


def _unknown_rate(sentences: list[list[str]], known: set[str]) -> float:
    unknown = sum(word not in known for words in sentences for word in words)
    return unknown / max(1, _size(sentences))


def _looks_raw(rows: list[Pair]) -> bool:
    endings = [side[-1] for row in rows for side in (row.source, row.target)]
    joined = sum(word[-1] in ".。।" and word[-2:-1].isalpha() for word in endings)
    return joined > _LOOKS_RAW * len(endings)
