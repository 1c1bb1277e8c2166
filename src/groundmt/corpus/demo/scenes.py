"""Scenes of one animal, one vehicle and one instrument, and their drawings."""

from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw

SIZE = 160
_THING_SIZE = 64
_CORNERS = [(left, top) for left in (4, 84) for top in (4, 84)]
_MAX_SHIFT = 8


class ThingKind(NamedTuple):
    """Something that can be drawn, with its name in both languages."""

    english: str
    french: str
    feminine: bool
    category: str
    shapes: str
    """Ellipses (E), rectangles (R) and polygons (P), with x and y from 0 to 10."""


class Color(NamedTuple):
    """A colour, with its English name and both French forms."""

    english: str
    masculine: str
    feminine: str
    rgb: tuple[int, int, int]


_DRUM = "R 0 4 10 10; P 0 0 1 0 5 4 4 4; P 10 0 9 0 5 4 6 4"
_TRUMPET = "R 0 4 7 6; P 6 5 10 1 10 9; R 2 2 3 4; R 4 2 5 4"
THING_KINDS = (
    ThingKind("cat", "chat", False, "animals", "E 1 3 9 10; P 1 6 1 0 5 4; P 9 6 9 0 5 4"),
    ThingKind("fish", "poisson", False, "animals", "E 0 3 8 7; P 6 5 10 2 10 8"),
    ThingKind("turtle", "tortue", True, "animals", "E 0 2 8 8; E 7 4 10 6; R 1 7 2 10; R 6 7 7 10"),
    ThingKind("car", "voiture", True, "vehicles", "R 0 4 10 8; R 2 1 7 4; E 1 7 4 10; E 6 7 9 10"),
    ThingKind("boat", "bateau", False, "vehicles", "P 0 7 10 7 8 10 2 10; P 5 0 5 6 0 6"),
    ThingKind("rocket", "fusée", True, "vehicles", "P 5 0 7 3 7 7 9 10 1 10 3 7 3 3"),
    ThingKind("drum", "tambour", False, "instruments", _DRUM),
    ThingKind("guitar", "guitare", True, "instruments", "E 2 5 8 10; R 4 0 6 6"),
    ThingKind("trumpet", "trompette", True, "instruments", _TRUMPET),
)
COLORS = (
    Color("red", "rouge", "rouge", (220, 30, 30)),
    Color("green", "vert", "verte", (20, 160, 40)),
    Color("blue", "bleu", "bleue", (30, 60, 230)),
    Color("yellow", "jaune", "jaune", (245, 210, 0)),
    Color("black", "noir", "noire", (15, 15, 15)),
)


class Thing(NamedTuple):
    """One thing of a scene, and where its top left corner is."""

    kind: ThingKind
    color: Color
    left: int
    top: int

    @property
    def box(self) -> tuple[int, int, int, int]:
        """The thing's left, top, right and bottom, in pixels."""
        return self.left, self.top, self.left + _THING_SIZE, self.top + _THING_SIZE


def random_scene(random: Random) -> list[Thing]:
    """Choose a scene's things.

    Each category appears once, so a mask in a caption points at exactly one thing.
    """
    categories = list(dict.fromkeys(kind.category for kind in THING_KINDS))
    return [
        Thing(
            random.choice([kind for kind in THING_KINDS if kind.category == category]),
            random.choice(COLORS),
            left + random.randrange(_MAX_SHIFT),
            top + random.randrange(_MAX_SHIFT),
        )
        for category, (left, top) in zip(categories, random.sample(_CORNERS, 3), strict=True)
    ]


def draw(scene: list[Thing]) -> Image.Image:
    """The picture of a scene."""
    picture = Image.new("RGB", (SIZE, SIZE), "white")
    pen = ImageDraw.Draw(picture)
    for thing in scene:
        for shape, *numbers in map(str.split, thing.kind.shapes.split(";")):
            origin = (thing.left, thing.top) * (len(numbers) // 2)
            points = [at + int(n) * _THING_SIZE / 10 for at, n in zip(origin, numbers, strict=True)]
            if shape == "P":
                pen.polygon(points, fill=thing.color.rgb)
            else:
                (pen.ellipse if shape == "E" else pen.rectangle)(points, fill=thing.color.rgb)
    return picture
