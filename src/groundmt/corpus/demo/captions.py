"""English captions with Entities markup, and French translations.

In French, colours follow their nouns and agree with them, and some frames swap whole phrases.
"""

import re
from random import Random
from typing import NamedTuple

from groundmt.corpus.demo.scenes import Thing

# In a frame, 0 and 1 stand for two of the scene's things.
_FRAMES = (
    ("0 appears with 1 .", "0 apparaît avec 1 ."),
    ("0 waits without 1 .", "0 attend sans 1 ."),
    ("here , 0 meets 1 .", "ici , 0 rencontre 1 ."),
    ("we often see 0 and 1 .", "nous voyons souvent 0 et 1 ."),
    ("0 , not 1 , is in the story .", "0 , pas 1 , est dans le récit ."),
    ("0 misses 1 .", "1 manque pour 0 ."),
    ("0 is followed by 1 today .", "1 suit 0 ce jour ."),
    ("look : 0 ( and also 1 ) !", "regarde : 0 ( et aussi 1 ) !"),
    ("there is 0 in this drawing .", "ce dessin montre 0 ."),
)
_COLOR_CHANCE = 0.8


class DemoCaption(NamedTuple):
    """A caption, or a part of one: plain, with Entities markup, and translated."""

    english: str
    annotated: str
    french: str


def random_caption(scene: list[Thing], random: Random) -> DemoCaption:
    """Describe two of a scene's things."""
    english, french = random.choice(_FRAMES)
    mentioned = random.sample(list(enumerate(scene, 1)), 2)
    phrases = [_noun_phrase(entity, thing, random) for entity, thing in mentioned]

    def fill(frame: str, form: int) -> str:
        return re.sub(r"\d", lambda slot: phrases[int(slot[0])][form], frame)

    return DemoCaption(fill(english, 0), fill(english, 1), fill(french, 2))


def _noun_phrase(entity: int, thing: Thing, random: Random) -> DemoCaption:
    kind, color = thing.kind, thing.color
    article, masculine, feminine = random.choice([("a", "un", "une"), ("the", "le", "la")])
    english = [article, kind.english]
    french = [feminine if kind.feminine else masculine, kind.french]
    if random.random() < _COLOR_CHANCE:
        english.insert(1, color.english)
        french.append(color.feminine if kind.feminine else color.masculine)
    words = " ".join(english)
    return DemoCaption(words, f"[/EN#{entity}/{kind.category} {words}]", " ".join(french))
