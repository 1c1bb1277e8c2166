"""Small corpora for tests."""

from groundmt.artifacts import PAIRS, Pair


def pairs_of(sources, targets, split="train", images=None):
    images = images or [None] * len(sources)
    return [
        Pair(f"{split}:{line}", split, image, source.split(), target.split(), [])
        for line, (source, target, image) in enumerate(zip(sources, targets, images, strict=True), 1)
    ]


def write_pairs(path, rows):
    PAIRS.write(path, rows, source="en", target="de", tokenizer="pretokenized", train="train")
    return path


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
