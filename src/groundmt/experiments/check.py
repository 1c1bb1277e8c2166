"""The stage that tells a user what the workflow has found in the corpus."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from groundmt.artifacts import MENTIONS, PAIRS, PICTURES, Pair
from groundmt.corpus.text import repeats
from groundmt.files import print_lines
from groundmt.progress import examples

_LOOKS_RAW = 0.2


def check_corpus(
    pairs: list[Path], manifest: Path | None = None, mentions: Path | None = None
) -> None:
    lines = [line for path in pairs for line in _text(path)]
    if manifest:
        lines += _pictures(manifest)
    if mentions:
        lines.append(f"Entities: {MENTIONS.size(mentions):,} sentences match a caption")
    print_lines(lines)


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
        yield f"  Dropped: {len(dropped):,} training pairs {fault}, at lines {examples(dropped)}"
    if not about["dropped"]:
        yield "  Dropped: no training pair"
    yield from _overlap(rows, about["train"])
    if about["tokenizer"] == "pretokenized" and _looks_raw(train):
        yield "  Full stops touch the words before them. If this text is raw, set `tokenizer: raw`."


def _overlap(rows: list[Pair], train: str) -> Iterator[str]:
    repeated, seen = repeats(rows, train)
    yield f"  Duplicates: {repeated:,} training pairs repeat an earlier one"
    which = f" ({examples(seen)})" if seen else ""
    yield f"  Overlap: {len(seen):,} val or test sources are also in training{which}"
    if images := {row.image for row in rows if row.split == train and row.image}:
        shared = sum(row.split != train and row.image in images for row in rows)
        yield f"  Overlap: {shared:,} val or test sentences have a training picture"


def _pictures(manifest: Path) -> Iterator[str]:
    rows = PICTURES.read(manifest)
    absent = [row.image for row in rows if not row.file]
    yield f"Pictures: {len(rows) - len(absent):,} of {len(rows):,} can be read"
    if absent:
        yield f"  The others (missing: {PICTURES.about(manifest)['missing']}): {examples(absent)}"


def _size(sentences: list[list[str]]) -> int:
    return sum(map(len, sentences))


def _unknown_rate(sentences: list[list[str]], known: set[str]) -> float:
    unknown = sum(word not in known for words in sentences for word in words)
    return unknown / max(1, _size(sentences))


def _looks_raw(rows: list[Pair]) -> bool:
    endings = [side[-1] for row in rows for side in (row.source, row.target)]
    joined = sum(word[-1] in ".。।" and word[-2:-1].isalpha() for word in endings)
    return joined > _LOOKS_RAW * len(endings)
