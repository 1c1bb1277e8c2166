"""The two phases of a filler's training. Each is a stage.

The first reads all captions as text. The second goes on from there with the captions that have a
picture. It is the same for a filler that sees the pictures and for its twin, which does not.
"""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import torch
from torch.nn import functional

from groundmt.filling.model import Filler, FillerCard, batches_of_one_length
from groundmt.filling.network import STATE_WIDTH
from groundmt.filling.picture import PictureScorer
from groundmt.filling.settings import FillerShape, PictureSchedule, TextSchedule
from groundmt.filling.words import candidate_words, context_words
from groundmt.runtime import InputError, log, tracked
from groundmt.storage.schemas.grounding import PROMPTED_WORDS
from groundmt.storage.schemas.pictures import PICTURES
from groundmt.storage.schemas.text import CAPTIONS, MaskedCaption
from groundmt.vision.store import BLANK, Scene, extractor_of, read_scenes

_NO_CANDIDATE, _WARMUP, _WEIGHT_DECAY = -1, 0.05, 0.05
_Scenes = Mapping[str, Scene]


def train_on_text(
    captions: Path,
    val_captions: Path,
    filler: Path,
    shape: FillerShape,
    schedule: TextSchedule,
    seed: int,
    device: str = "cpu",
) -> None:
    """Train a new filler on the text of all captions."""
    rows = CAPTIONS.read(captions)
    candidates = candidate_words(rows, shape.words)
    torch.manual_seed(seed)
    model = Filler.untrained(
        FillerCard(shape=shape, known=context_words(rows), candidates=candidates)
    )
    model.network.to(device)
    fit(model, rows, {}, schedule, seed)
    _log_accuracy(model, CAPTIONS.read(val_captions), {})
    model.save(filler)


def train_on_pictured(
    start: Path,
    captions: Path,
    val_captions: Path,
    filler: Path,
    schedule: PictureSchedule,
    seed: int,
    device: str = "cpu",
    manifest: Path | None = None,
    prompted: Path | None = None,
    objects: Sequence[Path] = (),
    val_objects: Sequence[Path] = (),
) -> None:
    """Train a filler further, on the captions whose picture the `manifest` has, or else on all.

    With `prompted` words and the pictures' views in `objects`, it learns to look at those.
    """
    model, rows = Filler.load(start), CAPTIONS.read(captions)
    if manifest:
        present = {picture.image for picture in PICTURES.read(manifest) if picture.file}
        rows = [row for row in rows if row.image in present]
    scenes, val_scenes = read_scenes(objects), read_scenes(val_objects)
    torch.manual_seed(seed)
    if prompted:
        vectors = {row.word: row.vectors for row in PROMPTED_WORDS.read(prompted)}
        words = torch.tensor([vectors[word] for word in model.card.candidates])
        model.network.picture = PictureScorer.centred_on(STATE_WIDTH, words, scenes.values())
        model.card = model.card.model_copy(update={"extractor": extractor_of(objects[0])})
    model.network.to(device)
    fit(model, rows, scenes, schedule, seed)
    _log_accuracy(model, CAPTIONS.read(val_captions), val_scenes)
    model.save(filler)


def fit(
    model: Filler, rows: list[MaskedCaption], scenes: _Scenes, schedule: TextSchedule, seed: int
) -> None:
    """Make each hidden word likelier, unless it is too rare to be a candidate."""
    ids = {word: number for number, word in enumerate(model.card.candidates)}
    sentences, random = [row.degraded for row in rows], Random(seed)
    answers = [[ids.get(word, _NO_CANDIDATE) for word in row.hidden] for row in rows]
    network = model.network.train()
    adam = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
    )
    for epoch in range(schedule.epochs):
        order = random.sample(range(len(rows)), len(rows))
        batches = list(batches_of_one_length(sentences, order, schedule.batch_tokens))
        if not batches:
            raise InputError("No caption that has a picture has a mask, so no filler can learn.")
        random.shuffle(batches)
        task, started = f"Epoch {epoch + 1} of {schedule.epochs}", time.process_time()
        # Every mask weighs the same, though a batch of a rare length has few.
        masks_per_batch, total = sum(map(len, answers)) / len(batches), 0.0
        for number, batch in enumerate(tracked(batches, task, part=(epoch + 1, schedule.epochs))):
            seen = [scenes.get(rows[index].image or "", BLANK) for index in batch]
            scores = model.scores([sentences[index] for index in batch], seen)
            hidden = [answer for index in batch for answer in answers[index]]
            wanted = torch.tensor(hidden, device=scores.device)
            loss = functional.cross_entropy(
                scores, wanted, ignore_index=_NO_CANDIDATE, reduction="sum"
            )
            adam.zero_grad()
            torch.autograd.backward(loss / masks_per_batch)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            done = (epoch + (number + 0.5) / len(batches)) / schedule.epochs
            share = min(done / _WARMUP, (1 - done) / (1 - _WARMUP))
            adam.param_groups[0]["lr"] = share * schedule.learning_rate
            adam.step()
            total += loss.item() / masks_per_batch / len(batches)
        log.info("%s: loss %.3f, %.0f CPU s", task, total, time.process_time() - started)


def count_right(model: Filler, rows: list[MaskedCaption], scenes: _Scenes) -> tuple[int, int]:
    """How many masks it fills with the very word that they hide, and how many there are."""
    seen = [scenes.get(row.image or "", BLANK) for row in rows]
    filled = model.fill([row.degraded for row in rows], seen)
    hits = [
        guess == word
        for row, tokens in zip(rows, filled, strict=True)
        for guess, word in zip(row._replace(tokens=tokens).hidden, row.hidden, strict=True)
    ]
    return sum(hits), len(hits)


def _log_accuracy(model: Filler, rows: list[MaskedCaption], scenes: _Scenes) -> None:
    right, masks = count_right(model, rows, scenes)
    log.info("On val: %d of %d masks are right (%.1f%%)", right, masks, 100 * right / max(1, masks))
