"""Carries the phrases of an Entities caption over to the corpus's own tokens.

The two are tokenised differently, so they are compared as strings of letters and digits.
"""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from groundmt.corpus.degradation.entities import Caption, Phrase, open_entities
from groundmt.corpus.doubts import refuse_unless_allowed
from groundmt.corpus.settings import Doubt
from groundmt.corpus.text.tokens import plain_word
from groundmt.runtime import InputError, log, tracked
from groundmt.storage.artifact import Box
from groundmt.storage.schemas.pictures import GOLD_BOXES, GoldBoxes
from groundmt.storage.schemas.text import MENTIONS, SENTENCES, Mentions

_ESCAPE_NAMES = ("amp", "quot", "apos", "lt", "gt")


def carry_over(captions: list[Caption], tokens: list[str]) -> list[Phrase] | None:
    """The phrases of the caption that says the same as `tokens`, or None if none does."""
    letters = _letters([plain_word(token) for token in tokens])
    owners = [index for index, word in enumerate(letters) for _ in word]
    for caption in captions:
        caption_letters = _letters(caption.words)
        if owners and "".join(caption_letters) == "".join(letters):
            offsets = [0, *accumulate(map(len, caption_letters))]
            return [
                phrase._replace(start=owners[first], end=owners[last - 1] + 1)
                for phrase in caption.phrases
                if (first := offsets[phrase.start]) < (last := offsets[phrase.end])
            ]
    return None


def _letters(words: list[str]) -> list[str]:
    """Each word's letters and digits. The "amp" of a split "& amp ;" counts as punctuation."""
    return [
        "" if before == "&" and word in _ESCAPE_NAMES else re.sub(r"&\w+;|[\W_]", "", word.lower())
        for before, word in zip(["", *words], words, strict=False)
    ]


def annotate(
    sentences: Path,
    mentions: Path,
    gold_boxes: Path,
    entities: Path | None,
    allowed: Sequence[Doubt] = (),
) -> None:
    """Find each sentence's phrases and each picture's boxes. Unmatched sentences get no row."""
    rows = SENTENCES.read(sentences)
    matched, pictures = [], {}
    with open_entities(entities) as annotations:
        for sentence in tracked(rows, "Reading Entities"):
            if sentence.image is None:
                raise InputError("Entities is joined by picture: set the corpus's `image_list`.")
            captions = annotations.captions(sentence.image)
            boxes = annotations.boxes(sentence.image)
            pictures[sentence.image] = _named_boxes(sentence.image, captions, boxes)
            phrases = carry_over(captions, sentence.tokens)
            if phrases is not None:
                matched.append(as_mentions(sentence.id, phrases, boxes))
    log.info("%d of %d sentences match an Entities caption", len(matched), len(rows))
    about = SENTENCES.about(sentences)
    if not matched and about["split"] == about["train"]:
        finding = (
            f"No training sentence matches a caption of its picture in {entities}. Check the "
            "pictures' names and their order, or use a `tag_lexicon` in place of `entities`."
        )
        refuse_unless_allowed("unmatched_entities", finding, allowed)
    MENTIONS.write(mentions, matched)
    GOLD_BOXES.write(gold_boxes, pictures.values())


def as_mentions(
    id: str, phrases: list[Phrase], boxes: Sequence[tuple[list[str], Box]] = ()
) -> Mentions:
    """A sentence's row, with those of its picture's boxes that its phrases name."""
    mentioned = {phrase.entity for phrase in phrases}
    return Mentions(
        id,
        [phrase.start for phrase in phrases],
        [phrase.end for phrase in phrases],
        [phrase.category for phrase in phrases],
        [box for entities, box in boxes if mentioned.intersection(entities)],
    )


def _named_boxes(
    image: str, captions: list[Caption], boxes: list[tuple[list[str], Box]]
) -> GoldBoxes:
    """A picture's boxes, named by category, since a caption's word would leak what was masked."""
    categories = {
        phrase.entity: phrase.category for caption in captions for phrase in caption.phrases
    }
    names = [
        next((categories[entity] for entity in entities if entity in categories), "other")
        for entities, _ in boxes
    ]
    return GoldBoxes(image, names, [box for _, box in boxes])
