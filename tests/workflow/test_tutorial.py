"""docs/tutorial.md, followed on drawings whose colour only the picture tells."""

import csv
import re
import shlex
from itertools import product

import pytest
from helpers import PROJECT, groundmt, write
from PIL import Image
from workflow.random_edits import save_tiny_resnet

PAGE = (PROJECT / "docs/tutorial.md").read_text("utf-8")
COLOURS = {"red": "rot", "blue": "blau"}
WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
SMALL = """
network: {embedding: 32, hidden: 32, embedding_dropout: 0, state_dropout: 0}
training: {epochs: 12, batch_tokens: 150, learning_rate: 0.01}
"""
WHOLE_PICTURE = """
vision: {resnet_model: resnet, resnet_size: 32}
systems: {ovc: {network: {regions: image, standardize_features: true}}}
"""


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def follow(folder, settings):
    """Returns what the page's last command printed, and the table's rows."""
    lines = [block("csv").splitlines()[0]]
    for number, (first, second) in enumerate(product(WORDS, repeat=2)):
        colour = [*COLOURS][number * 7 % 11 % 2]
        Image.new("RGB", (32, 32), colour).save(write(folder / f"photos/{number}.jpg", b""))
        german = f"Das Bild {first} {second} ist {COLOURS[colour]} und bleibt so."
        lines.append(f"{number}.jpg,The picture {first} {second} has a colour.,{german}")
    write(folder / "captions.csv", "\n".join(lines))
    write(folder / "config.yaml", block("yaml") + settings)
    for command in re.search(r"```\n(groundmt check.*?)```", PAGE, re.DOTALL)[1].splitlines():
        result = groundmt(*shlex.split(command)[1:], "-d", folder, "--cores", 2, quickly=True)
        assert result.returncode == 0, result.stderr
    table = (folder / "results/mine/tables/compare.csv").read_text("utf-8")
    return result.stdout, list(csv.DictReader(table.splitlines()))


def test_the_table_shows_that_a_telling_picture_helps(tmp_path):
    """With a tiny network in place of the detector."""
    save_tiny_resnet(tmp_path / "resnet", 0)
    printed, (twin, grounded) = follow(tmp_path, SMALL + WHOLE_PICTURE)
    assert twin["BLEU gain"] == "baseline"
    assert min(float(grounded["BLEU gain"]), float(grounded["Drop"])) > 0
    assert "ovc uses the picture" in printed


@pytest.mark.slow
def test_the_page_works_with_the_default_detector(tmp_path):
    _, rows = follow(tmp_path, SMALL)
    assert [(row["System"], "±" in row["BLEU"]) for row in rows] == [("ovc_t", True), ("ovc", True)]


def test_init_offers_the_same_table():
    starter = (PROJECT / "src/groundmt/cli/starter.yaml").read_text("utf-8")
    assert f"# {block('yaml').splitlines()[-1].strip()}\n" in starter
