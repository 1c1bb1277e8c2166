"""The demo's contrastive set: pairs of scenes that one vague English sentence describes."""

from collections.abc import Container, Iterator
from random import Random
from typing import NamedTuple

from groundmt.corpus.demo.captions import DemoCaption, random_caption
from groundmt.corpus.demo.scenes import THING_KINDS, Thing, random_scene


class ContrastiveLine(NamedTuple):
    """A scene with its caption, and the translation that the other scene of its pair has."""

    scene: list[Thing]
    caption: DemoCaption
    incorrect: str


def contrastive_lines(
    pairs: int, random: Random, used: Container[str] = ()
) -> Iterator[ContrastiveLine]:
    """Two lines for each pair. Their scenes differ in one thing, which is called "animal", say.

    No line has a text that another set has `used`.
    """
    found = 0
    while found < pairs:
        scene, place, seed = random_scene(random), random.randrange(3), random.random()
        category = scene[place].kind.category
        kinds = random.sample([kind for kind in THING_KINDS if kind.category == category], 2)
        vague = (kind._replace(english=category.removesuffix("s")) for kind in kinds)
        scenes = [
            [*scene[:place], scene[place]._replace(kind=k), *scene[place + 1 :]] for k in vague
        ]
        first, second = (random_caption(each, Random(seed)) for each in scenes)
        is_new = not any(text in used for text in (first.english, first.french, second.french))
        if is_new and first != second:  # Equal captions speak of the other two things.
            found += 1
            yield ContrastiveLine(scenes[0], first, second.french)
            yield ContrastiveLine(scenes[1], second, first.french)
