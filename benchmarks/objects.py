"""How well a detector's objects match the phrases of Flickr30K Entities.

It reads a finished run. A phrase counts if Entities gives it a box, and that is found if some
object overlaps one of its boxes with an IoU of 0.5.
"""

import argparse
import json
from itertools import chain
from pathlib import Path

import numpy as np

from groundmt.corpus.degradation.entities import open_entities
from groundmt.corpus.degradation.mentions import carry_over
from groundmt.corpus.text.tokens import plain_word
from groundmt.grounding.threshold import overlaps_any
from groundmt.storage.schemas.text import SENTENCES
from groundmt.vision.store import read_column


def phrases_with_boxes(sentence, entities):
    """Each phrase's last word, and its boxes."""
    boxes = entities.boxes(sentence.image)
    for phrase in carry_over(entities.captions(sentence.image), sentence.tokens) or []:
        if own := [box for owners, box in boxes if phrase.entity in owners]:
            yield plain_word(sentence.tokens[phrase.end - 1]), own


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--results", type=Path, default=Path("results/multi30k_held_out_photos"))
    parser.add_argument("--detector", default="owl")
    arguments = parser.parse_args()
    results, detector = arguments.results, arguments.detector

    shards = sorted(results.glob(f"objects/{detector}/*/shard*.parquet"))
    boxes, labels = read_column(shards, "boxes"), read_column(shards, "labels")
    found, named = [], []
    with open_entities(arguments.data / "flickr30k-entities") as entities:
        for sentence in chain(*map(SENTENCES.read, results.glob("text/*/en.parquet"))):
            for noun, gold in phrases_with_boxes(sentence, entities):
                found.append(overlaps_any(boxes[sentence.image], gold).any())
                named.append(noun in labels[sentence.image])

    print(f"{len(boxes)} photos, {len(found)} phrases")
    figures = {"box_found": np.mean(found), "noun_is_label": np.mean(named)}
    print(json.dumps({name: round(float(value), 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
