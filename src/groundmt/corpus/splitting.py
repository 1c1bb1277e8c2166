"""The stage that lays a corpus out as parallel files, with val and the tests split off by seed."""

from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from groundmt.corpus.formats.columns import CorpusRow, FileLayout, read_corpus_file
from groundmt.corpus.pictures.files import read_image_list, split_crop
from groundmt.corpus.settings import SplittingSettings
from groundmt.corpus.text.tokens import require_sentence
from groundmt.runtime import InputError, log
from groundmt.settings.base import Settings
from groundmt.storage.files import normalized, read_lines, require_equal_lengths, write_lines


class ParallelFiles(Settings):
    """The parallel files of one split, with the source first."""

    texts: list[Path]
    image_list: Path | None


def split_corpus(
    given: dict[str, ParallelFiles | Path],
    laid_out: dict[str, ParallelFiles],
    layout: FileLayout,
    train: str,
    settings: SplittingSettings,
) -> None:
    """Write every split as parallel files.

    Each split that is not `given` is taken out of `train`.
    """
    splits = {
        split: read_corpus_file(files, layout) if isinstance(files, Path) else _read_parallel(files)
        for split, files in given.items()
    }
    if wanted := [split for split in laid_out if split not in given]:
        parts = hold_out(splits[train], len(wanted), settings)
        splits.update(zip([train, *wanted], parts, strict=True))
    for split, files in laid_out.items():
        log.info("%s: %d sentences", split, len(splits[split]))
        for column, file in enumerate(files.texts):
            write_lines(file, (example.texts[column] for example in splits[split]))
        if files.image_list:
            write_lines(files.image_list, (example.image for example in splits[split]))


def _read_parallel(files: ParallelFiles) -> list[CorpusRow]:
    texts = {path: read_lines(path) for path in files.texts}
    listed = {files.image_list: read_image_list(files.image_list)} if files.image_list else {}
    require_equal_lengths(texts | listed)
    for path, lines in texts.items():
        for number, line in enumerate(lines, 1):
            require_sentence(line, line.split(), path, number)
    rows = list(zip(*(texts[path] for path in files.texts), strict=True))
    images = next(iter(listed.values()), [""] * len(rows))
    return [CorpusRow(list(row), image) for row, image in zip(rows, images, strict=True)]


def hold_out(
    examples: list[CorpusRow], parts: int, settings: SplittingSettings
) -> list[list[CorpusRow]]:
    """Split off so many parts, and return what is left and then each part.

    Equal sources stay together, and so do equal pictures.
    """
    size = settings.size_for(len(examples))
    groups = _groups(examples)
    sizes = np.bincount(groups)
    # A pair with an empty side cannot be scored, and training drops it.
    usable = np.unique(groups[[all(example.texts[:2]) for example in examples]])
    if len(usable) <= parts:
        raise InputError(
            f"The corpus has too few distinct sentences and pictures to split off {parts} parts. "
            "Add more, or give val and the tests files of their own."
        )
    order = np.random.default_rng(settings.seed).permutation(usable).tolist()
    part_of = np.zeros(len(sizes), int)
    for part in range(1, parts + 1):
        free, room = [group for group in order if not part_of[group]], size
        # If no group fits, the smallest will do.
        fitting = [group for group in free if sizes[group] <= size]
        for group in fitting[: len(free) - 1 - (parts - part)] or [min(free, key=sizes.item)]:
            if sizes[group] <= room or room == size:
                part_of[group], room = part, room - sizes[group]
    found: list[list[CorpusRow]] = [[] for _ in range(parts + 1)]
    for example, part in zip(examples, part_of[groups].tolist(), strict=True):
        found[part].append(example)
    return found


def _groups(examples: list[CorpusRow]) -> np.ndarray:
    """A number for each example, shared by those that a chain of sources and pictures connects."""
    first: dict[tuple[str, str], int] = {}
    edges = [
        (number, first.setdefault(key, number) if key[1] else number)
        for number, (texts, image) in enumerate(examples)
        for key in (("source", normalized(texts[0].casefold())), ("picture", split_crop(image)[0]))
    ]
    if not edges:
        return np.zeros(0, int)
    graph = coo_array((np.ones(len(edges)), tuple(zip(*edges, strict=True))), (len(examples),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])
