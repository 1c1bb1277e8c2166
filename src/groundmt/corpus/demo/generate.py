"""The stage that writes the demo corpus, in the same formats as real data."""

from collections.abc import Container
from pathlib import Path
from random import Random

from groundmt.corpus.demo.captions import DemoCaption, random_caption
from groundmt.corpus.demo.contrasts import contrastive_lines
from groundmt.corpus.demo.scenes import SIZE, Thing, draw, random_scene
from groundmt.corpus.settings import DEMO_CONTRASTS, DemoSettings
from groundmt.storage.files import write_lines

_CAPTIONS = 5


def generate_demo(folder: Path, pictures: Path, entities: Path, settings: DemoSettings) -> None:
    """Write the text, the pictures and the Entities annotations of all its sets."""

    def write_scene(name: str, scene: list[Thing], captions: list[DemoCaption]) -> None:
        draw(scene).save(pictures / f"{name}.png")
        write_lines(entities / "Sentences" / f"{name}.txt", (c.annotated for c in captions))
        write_lines(entities / "Annotations" / f"{name}.xml", _annotation(scene))

    random, used = Random(settings.seed), set[str]()
    pictures.mkdir(parents=True, exist_ok=True)
    for split in ("train", "val", "test"):
        size = settings.train_scenes if split == "train" else settings.test_scenes
        images, captions = [], []
        for name in (f"{split}{number}" for number in range(size)):
            scene, new = _captioned_scene(random, used)
            write_scene(name, scene, new)
            images += [f"{name}.png"] * _CAPTIONS
            captions += new
        used |= {text for caption in captions for text in (caption.english, caption.french)}
        write_lines(folder / f"{split}.images", images)
        write_lines(folder / f"{split}.en", (caption.english for caption in captions))
        write_lines(folder / f"{split}.fr", (caption.french for caption in captions))

    lines = list(contrastive_lines(settings.test_scenes // 2 or 1, random, used))
    for number, line in enumerate(lines):
        write_scene(f"{DEMO_CONTRASTS}{number}", line.scene, [line.caption])
    for file, texts in {
        "img.order": [f"{DEMO_CONTRASTS}{number}.png" for number in range(len(lines))],
        "src.en": [line.caption.english for line in lines],
        "correct.fr": [line.caption.french for line in lines],
        "incorrect.fr": [line.incorrect for line in lines],
    }.items():
        write_lines(folder / DEMO_CONTRASTS / file, texts)


def training_captions(settings: DemoSettings) -> list[DemoCaption]:
    """The captions of the training set, without drawing or writing anything."""
    random = Random(settings.seed)
    return [each for _ in range(settings.train_scenes) for each in _captioned_scene(random)[1]]


def _captioned_scene(
    random: Random, used: Container[str] = ()
) -> tuple[list[Thing], list[DemoCaption]]:
    """A scene whose captions are not `used` by an earlier set, so that scores are on new text."""
    scene, captions = random_scene(random), list[DemoCaption]()
    while len(captions) < _CAPTIONS:
        caption = random_caption(scene, random)
        if caption.english not in used and caption.french not in used:
            captions.append(caption)
    return scene, captions


def _annotation(scene: list[Thing]) -> list[str]:
    lines = ["<annotation>", f"<size><width>{SIZE}</width><height>{SIZE}</height></size>"]
    for entity, thing in enumerate(scene, 1):
        left, top, right, bottom = thing.box
        lines.append(
            f"<object><name>{entity}</name><bndbox><xmin>{left + 1}</xmin><ymin>{top + 1}</ymin>"
            f"<xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox></object>"
        )
    return [*lines, "</annotation>"]
