"""Tells a user what the workflow has found in the corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, product, starmap
from pathlib import Path

from groundmt.corpus.pairs import also_in, count_overlap, languages_of, repeats
from groundmt.corpus.sentence_files import stream_sentences
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.warning_signs import unknown_share
from groundmt.pipeline.checking.pictures import SurveyedPictures
from groundmt.pipeline.checking.readiness import Readiness
from groundmt.pipeline.plans.plan import Plan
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

_LOOKS_RAW = 0.2


def describe_corpus(plan: Plan, readiness: Readiness) -> None:
    """Print what the files hold and which targets can run. `readiness.checks` must have run."""
    corpus, pictures = plan.corpus, SurveyedPictures(plan)
    print_lines([*_sets(plan), *pictures.lines(), *_annotations(plan, readiness), "Targets:"])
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
    chosen = {split for mixture in plan.mixtures.values() for split in mixture.sets}
    trained_on = [split for split in corpus.sets if split in chosen - {*corpus.splits}]
    held_out = []
    for target in plan.targets:
        sets = (split for split in corpus.sets_in(target) if split not in corpus.teachers)
        pairs = {split: Path(paths.pairs.format(target=target, split=split)) for split in sets}
        held_out += [pairs[split] for split in list(pairs)[1:] if split not in trained_on]
        yield from _text(list(pairs.values()), trained_on)
    for split, *_ in locations.laying_out_jobs:
        if corpus.files_of(split).file:
            yield from locations.read_file_of(split).notes
    if corpus.held_out:
        yield from DRAWN_SPLIT.about(Path(paths.drawn_split))["notes"]
    for file in starmap(locations.training_file, product(corpus.monolingual, plan.targets)):
        yield f"Monolingual text: {sum(1 for _ in stream_sentences(Path(file))):,} lines in {file}"
    for split in corpus.teachers:
        sentences = paths.sentences.format(split=split, lang=corpus.given_language(split))
        yield _monolingual(Path(sentences), held_out)


def _annotations(plan: Plan, readiness: Readiness) -> Iterator[str]:
    if mentions := [job.outputs[0] for job in readiness.checks() if job.stage.name == "annotate"]:
        matched = sum(MENTIONS.size(Path(file)) for file in mentions)
        yield f"Entities: {matched:,} sentences match a caption"
    if plan.corpus.tag_lexicon:
        yield f"The masker's lexicon: {MASK_LEXICON.size(Path(plan.mask_lexicon)):,} entries"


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


def _size(sentences: list[list[str]]) -> int:
    return sum(map(len, sentences))


def _looks_raw(rows: list[Pair]) -> bool:
    endings = [word for row in rows for word in (*row.source[-1:], *row.target[-1:])]
    joined = sum(word[-1] in ".。।" and word[-2:-1].isalpha() for word in endings)
    return joined > _LOOKS_RAW * len(endings)
