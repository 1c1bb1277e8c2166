"""The stage that tells a user what the workflow has found in the corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, product
from pathlib import Path

from groundmt.corpus.formats.header import FileLayout
from groundmt.corpus.formats.reading import read_corpus_file
from groundmt.corpus.pairs import also_in, count_overlap, languages_of, repeats
from groundmt.corpus.pictures.folders import PictureFolders
from groundmt.corpus.pictures.manifest import (
    PictureSurvey,
    describe_absence,
    survey_pictures,
    unreadable,
)
from groundmt.corpus.sentence_files import stream_sentences
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.warning_signs import unknown_share
from groundmt.planning.checking.requirements import Requirements
from groundmt.runtime import InputError, first_few
from groundmt.settings.base import Settings
from groundmt.settings.shared import MissingPictures
from groundmt.storage.files import print_lines
from groundmt.storage.model_folder import Languages
from groundmt.storage.schemas.text import (
    DRAWN_SPLIT,
    MASK_LEXICON,
    MENTIONS,
    PAIRS,
    SENTENCES,
    Pair,
)

_LOOKS_RAW = 0.2


class ListedPictures(Settings):
    """Where one set's pictures are named and kept, and where a user gets them."""

    image_list: Path
    folders: list[Path]
    origin: str

    @property
    def places(self) -> PictureFolders:
        """Its folders, to look files up in."""
        return PictureFolders(self.folders)


def check_corpus(
    pairs: list[Path],
    sets: list[str],
    listed: dict[str, ListedPictures],
    missing: MissingPictures,
    targets: dict[str, Requirements],
    notice: str | None,
    mistakes: list[str],
    files: list[tuple[Path, FileLayout]],
    drawn: Path | None = None,
    mentions: list[Path] | None = None,
    monolingual: list[Path] | None = None,
    lexicon: Path | None = None,
    trained_on: Sequence[str] = (),
    untranslated: list[Path] | None = None,
) -> None:
    """Describe the corpus, say which targets can run, and fail if the config has `mistakes`.

    `sets` begins with the training set. `pairs` has them in that order, for each target language.
    `files` are the sets that come in one. `trained_on` are the further sets that systems train on,
    and `untranslated` has the sentences of the monolingual ones.
    """
    listed = {name: listed[name] for name in sets if name in listed}
    surveys = {name: survey_pictures(each.image_list, each.places) for name, each in listed.items()}
    by_target = groupby(pairs, lambda path: PAIRS.about(path)["target"])
    lines = [line for _, paths in by_target for line in _text(list(paths), trained_on)]
    lines += (note for file in files for note in read_corpus_file(*file).notes)
    if drawn:
        lines += DRAWN_SPLIT.about(drawn)["notes"]
    for path in monolingual or []:
        count = sum(1 for _ in stream_sentences(path))
        lines.append(f"Monolingual text: {count:,} lines in {path}")
    held_out = [path for path in pairs if PAIRS.about(path)["split"] in {*sets[1:]} - {*trained_on}]
    lines += (_monolingual(path, held_out) for path in untranslated or [])
    lines += _pictures(surveys, listed, missing)
    if mentions:
        lines.append(f"Entities: {sum(map(MENTIONS.size, mentions)):,} sentences match a caption")
    if lexicon:
        lines.append(f"The masker's lexicon: {MASK_LEXICON.size(lexicon):,} entries")
    has_folder = any(folder.is_dir() for each in listed.values() for folder in each.folders)
    lines += _targets(targets, surveys, missing, has_folder)
    print_lines([*lines, notice] if notice else lines)
    if mistakes:
        raise InputError("\n  ".join(["Please correct the config:", *mistakes]))
    if missing == "error":
        _refuse_faulty_pictures(surveys, listed, sets[0])


def _refuse_faulty_pictures(
    surveys: dict[str, PictureSurvey], listed: dict[str, ListedPictures], train: str
) -> None:
    """Raise an error for pictures that are damaged or missing.

    It is no fault to lack pictures that others publish, or a whole set beside the training's.
    """
    for split, (pictures, problems, is_absent) in surveys.items():
        if listed[split].origin or (is_absent and split != train):
            continue
        if is_absent:
            absence = describe_absence(split, pictures, listed[split].places, "")
            raise InputError(f"Check `pictures`: {absence}")
        if problems:
            raise unreadable(split, problems, len(pictures), "")


def _text(pairs: list[Path], trained_on: Sequence[str]) -> Iterator[str]:
    """Describe the sets of one language pair."""
    about, languages = PAIRS.about(pairs[0]), languages_of(pairs[0])
    sets = {PAIRS.about(path)["split"]: PAIRS.read(path) for path in pairs}
    train, *_ = sets.values()
    files = dict(zip(sets, pairs, strict=True))
    held_out = [split for split in list(sets)[1:] if split not in trained_on]
    source_words = {word for row in train for word in row.source}
    target_words = {word for row in train for word in row.target}
    yield f"{languages.source}-{languages.target}, with the tokeniser {languages.tokenizer}"
    for split, rows in sets.items():
        sources, targets = [row.source for row in rows], [row.target for row in rows]
        yield f"  {split}: {len(rows):,} pairs, of {_size(sources):,} and {_size(targets):,} words"
        if rows is train:
            yield f"    distinct words: {len(source_words):,} and {len(target_words):,}"
        elif rows:
            words = (Counter(chain.from_iterable(side)) for side in (sources, targets))
            rates = map(unknown_share, words, (source_words, target_words))
            yield "    unknown words: {:.1%} and {:.1%}".format(*rates)
            yield f"    references: {1 + len(rows[0].alternatives)}"
        yield from _sample(rows, languages)
    for fault, dropped in about["dropped"].items():
        yield f"  Dropped: {len(dropped):,} training pairs {fault}, at lines {first_few(dropped)}"
    if not about["dropped"]:
        yield "  Dropped: no training pair"
    yield f"  Duplicates: {repeats(train):,} training pairs repeat an earlier one"
    yield from _overlap(pairs[0], [row for split in held_out for row in sets[split]])
    for split in (split for split in trained_on if split in files):
        counts = (f"{count_overlap(files[split], files[other]):,} in {other}" for other in held_out)
        yield f"  Overlap: pairs of {split} with a held-out source or target: {', '.join(counts)}"
    yield from (f"  Warning: {text}" for path in pairs for text in PAIRS.about(path)["warnings"])
    raw = [split for split, rows in sets.items() if _looks_raw(rows)]
    if languages.tokenizer == "pretokenized" and raw:
        yield (
            f"  Full stops touch the words before them in {', '.join(raw)}. If this text is raw, "
            "set `tokenizer: raw`."
        )


def _monolingual(sentences: Path, held_out: list[Path]) -> str:
    """Describe a set that a system will translate."""
    about, rows = SENTENCES.about(sentences), SENTENCES.read(sentences)
    known = {
        tuple(getattr(pair, side))
        for path, side in product(held_out, ("source", "target"))
        if PAIRS.about(path)[side] == about["language"]
        for pair in PAIRS.read(path)
    }
    seen = sum(tuple(row.tokens) in known for row in rows)
    size = f"{len(rows):,} lines of {about['language']} to translate"
    return f"{about['split']}: {size}, of which {seen:,} are also in val or a test set"


def _sample(rows: list[Pair], languages: Languages) -> Iterator[str]:
    """A set's first pair, so that a user sees whether each language is on its own side."""
    for row in rows[:1]:
        yield f"    {languages.source}: {TextProcessor.of(languages, 'source').write(row.source)}"
        yield f"    {languages.target}: {TextProcessor.of(languages, 'target').write(row.target)}"


def _overlap(training_pairs: Path, others: list[Pair]) -> Iterator[str]:
    seen = also_in(training_pairs, others)
    which = f" ({first_few(seen)})" if seen else ""
    yield f"  Overlap: {len(seen):,} val or test sources are also in training{which}"
    if images := set(filter(None, PAIRS.table(training_pairs, ["image"])["image"].to_pylist())):
        shared = sum(row.image in images for row in others)
        yield f"  Overlap: {shared:,} val or test sentences have a training picture"


def _pictures(
    surveys: dict[str, PictureSurvey], listed: dict[str, ListedPictures], missing: MissingPictures
) -> Iterator[str]:
    if not surveys:
        return
    readable = {
        (*listed[split].folders, row.image): bool(row.file)
        for split, survey in surveys.items()
        for row in survey.pictures
    }
    yield f"Pictures: {sum(readable.values()):,} of {len(readable):,} can be read"
    for split, (pictures, problems, is_absent) in surveys.items():
        if is_absent:
            places, origin = listed[split].places, listed[split].origin
            yield f"  {split}: {describe_absence(split, pictures, places, origin)}"
            continue
        yield f"  {split}: {len(pictures) - len(problems):,} of {len(pictures):,}"
        if others := [row.image or "no picture" for row in pictures if not row.file]:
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
        sets = [split for split in surveys if split in unusable and split in used]
        if surveys and missing != "blank":
            sets += [split for split in needs.pictured if split not in surveys]
        if sets:
            lacking.insert(0, f"the pictures of {', '.join(sets)}")
        verdict = "Can run with --use-conda" if needs.in_conda else "Can run"
        if lacking:
            verdict = f"Cannot run without {'; '.join(lacking)}"
        by_verdict.setdefault(verdict, []).append(name)
    yield "Targets:"
    yield from (f"  {verdict}: {', '.join(by_verdict[verdict])}" for verdict in sorted(by_verdict))


def _size(sentences: list[list[str]]) -> int:
    return sum(map(len, sentences))


def _looks_raw(rows: list[Pair]) -> bool:
    endings = [word for row in rows for word in (*row.source[-1:], *row.target[-1:])]
    joined = sum(word[-1] in ".。।" and word[-2:-1].isalpha() for word in endings)
    return joined > _LOOKS_RAW * len(endings)
