"""Tells a user what the workflow has found in the corpus."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, product, starmap
from pathlib import Path

from groundmt.corpus.pairs import languages_of, repeats
from groundmt.corpus.sentence_files import stream_sentences
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.warning_signs import unknown_share
from groundmt.pipeline.checking.pictures import SurveyedPictures
from groundmt.pipeline.checking.readiness import Readiness
from groundmt.pipeline.plans.plan import Plan
from groundmt.reporting.cautions import Cautions
from groundmt.runtime import first_few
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
from groundmt.vision.cost import cost_notice


def describe_corpus(plan: Plan, readiness: Readiness) -> None:
    """Print what the files hold and which targets can run. `readiness.checks` must have run."""
    corpus, pictures = plan.corpus, SurveyedPictures(plan)
    print_lines([*_sets(plan), *_seen(plan, readiness)])
    print_lines([*pictures.lines(), *_annotations(plan, readiness), "Targets:"])
    verdicts = readiness.verdicts(pictures.unusable_sets())
    print_lines(f"  {verdict}: {', '.join(verdicts[verdict])}" for verdict in sorted(verdicts))
    total = sum(map(plan.pictures.count, corpus.splits))
    notice = cost_notice({corpus.vision.extractor(corpus.detector): total})
    if notice and plan.device != "cuda":
        print_lines([notice])
    if corpus.missing == "error":
        pictures.refuse_faults()


def _sets(plan: Plan) -> Iterator[str]:
    corpus, paths, locations = plan.corpus, plan.paths, plan.locations
    for target in plan.targets:
        sets = (split for split in corpus.sets_in(target) if split not in corpus.teachers)
        yield from _text([Path(paths.pairs.format(target=target, split=split)) for split in sets])
    for split, *_ in locations.laying_out_jobs:
        if corpus.files_of(split).file:
            yield from locations.read_file_of(split).notes
    if corpus.held_out:
        yield from DRAWN_SPLIT.about(Path(paths.drawn_split))["notes"]
    for file in starmap(locations.training_file, product(corpus.monolingual, plan.targets)):
        yield f"Monolingual text: {sum(1 for _ in stream_sentences(Path(file))):,} lines in {file}"
    for split in corpus.teachers:
        language = corpus.given_language(split)
        lines = SENTENCES.size(Path(paths.sentences.format(split=split, lang=language)))
        yield f"{split}: {lines:,} lines of {language} to translate"


def _seen(plan: Plan, readiness: Readiness) -> Iterator[str]:
    files = [Path(job.outputs[0]) for job in readiness.checks if "seen" in job.stage.name]
    cautions = Cautions.read(plan.corpus.source, files, warnings=None)
    yield from map("Overlap: {}".format, list(cautions.notes()) or ["no scored sentence is seen"])


def _annotations(plan: Plan, readiness: Readiness) -> Iterator[str]:
    if mentions := [job.outputs[0] for job in readiness.checks if job.stage.name == "annotate"]:
        matched = sum(MENTIONS.size(Path(file)) for file in mentions)
        yield f"Entities: {matched:,} sentences match a caption"
    if plan.corpus.tag_lexicon:
        yield f"The masker's lexicon: {MASK_LEXICON.size(Path(plan.mask_lexicon)):,} entries"


def _text(pairs: list[Path]) -> Iterator[str]:
    """Describe the sets of one language pair."""
    about, languages = PAIRS.about(pairs[0]), languages_of(pairs[0])
    sets = {PAIRS.about(path)["split"]: PAIRS.read(path) for path in pairs}
    train, *_ = sets.values()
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
    if images := {row.image for row in train if row.image}:
        shared = sum(row.image in images for rows in list(sets.values())[1:] for row in rows)
        yield f"  Sentences of other sets that have a training picture: {shared:,}"
    yield from (f"  Warning: {text}" for path in pairs for text in PAIRS.about(path)["warnings"])


def _sample(rows: list[Pair], languages: Languages) -> Iterator[str]:
    """A set's first pair, so that a user sees whether each language is on its own side."""
    for row in rows[:1]:
        yield f"    {languages.source}: {TextProcessor.of(languages, 'source').write(row.source)}"
        yield f"    {languages.target}: {TextProcessor.of(languages, 'target').write(row.target)}"


def _size(sentences: list[list[str]]) -> int:
    return sum(map(len, sentences))
