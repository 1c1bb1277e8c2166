"""The stage that chooses the nouns that `owl` looks for: the training captions' most frequent."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from groundmt.corpus.text.tokens import plain_word
from groundmt.runtime import InputError, first_few, log
from groundmt.storage.files import read_lines
from groundmt.storage.schemas.pictures import NOUNS, NounCount
from groundmt.storage.schemas.text import MENTIONS, SENTENCES

_OUR_NOUNS = Path(__file__).with_name("nouns.txt")
# These end phrases of Entities too, as in "a man in black", but name no thing.
_NOT_NOUNS = """
    one two three other others another something someone it them
    black white red green blue yellow brown orange pink purple gray grey
"""


def count_nouns(
    sentences: Path,
    nouns: Path,
    most: int,
    words: tuple[str, ...] | None = None,
    mentions: Path | None = None,
) -> None:
    """Store the most frequent nouns, taken from `mentions`, else `words`, else our own list."""
    captions = {
        row.id: [plain_word(token).lower() for token in row.tokens]
        for row in SENTENCES.read(sentences)
    }
    if mentions:
        counts = _count_phrase_heads(captions, mentions)
    else:
        counts = _count_listed(list(captions.values()), words or _our_nouns())
    chosen = [NounCount(*entry) for entry in counts.most_common(most)]
    seen = [row.noun for row in chosen if row.occurrences]
    log.info("%d nouns, %d of them in the captions: %s", len(chosen), len(seen), first_few(seen))
    NOUNS.write(nouns, chosen, source="Entities" if mentions else "a list")


def _count_phrase_heads(captions: dict[str, list[str]], mentions: Path) -> Counter[str]:
    """Count the last words of the visible phrases, as in degradation."""
    heads = Counter(
        captions[row.id][end - 1]
        for row in MENTIONS.read(mentions)
        for end, category in zip(row.ends, row.categories, strict=True)
        if category != "notvisual"
    )
    for word in _NOT_NOUNS.split():
        del heads[word]
    if not heads:
        raise InputError(
            "No training sentence is in Entities, so owl has no nouns. Check `image_list`, "
            "or list some in `vision.owl.words`."
        )
    return heads


def _count_listed(captions: list[list[str]], nouns: Sequence[str]) -> Counter[str]:
    """Count each noun, even of several words. Unseen ones stay, as captions may not be English."""
    spellings = {noun: tuple(noun.lower().split()) for noun in nouns}
    wanted = set(spellings.values())
    found = Counter(
        words
        for length in set(map(len, wanted))
        for caption in captions
        for start in range(len(caption) - length + 1)
        if (words := tuple(caption[start : start + length])) in wanted
    )
    return Counter({noun: found[words] for noun, words in spellings.items()})


def _our_nouns() -> list[str]:
    return [noun for line in read_lines(_OUR_NOUNS) for noun in line.split()]
