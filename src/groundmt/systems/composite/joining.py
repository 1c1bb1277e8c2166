"""The stage that tunes the weights with which a network rescores BTG's lists."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from groundmt.btg.model import BtgModel
from groundmt.btg.settings import RescoringSettings
from groundmt.btg.tuning.bleu import bleu_statistics
from groundmt.btg.tuning.mert import CandidatePool, optimize, pool_bleu
from groundmt.corpus.encoding import Vocabulary, offsets_of
from groundmt.corpus.learned import Learned
from groundmt.corpus.pairs import read_given_pairs
from groundmt.corpus.translation import Translation
from groundmt.runtime import InputError, log, tracked
from groundmt.storage import model_folder
from groundmt.storage.model_folder import Languages
from groundmt.storage.provenance import Hardware, Provenance
from groundmt.storage.schemas.text import Pair
from groundmt.systems import open_system
from groundmt.systems.composite.rescoring import NEURAL, PHRASE_BASED, JoinedCard, JoinedModel
from groundmt.systems.opened import RunOptions
from groundmt.vision.store import scenes_of

_RESTARTS = 8


def join_systems(
    btg: Path,
    ovc: Path,
    training_pairs: Path,
    pairs: Path,
    model: Path,
    provenance: Provenance,
    settings: RescoringSettings,
    seed: int,
    device: str = "cpu",
    degraded: Path | None = None,
    objects: list[Path] | None = None,
) -> None:
    """Tune a joined system's weights on the `pairs` of val, and write its model folder.

    The phrase-based system keeps its own weights, so the lists are decoded only once.
    """
    first = BtgModel.load(btg)
    second = open_system(ovc, RunOptions({}, device=device, trust_code=True))
    _require_same_text(first.card, second.card)
    languages, weights = Languages.among(second.card), {**first.card.weights, NEURAL: 0.0}
    card = JoinedCard(**dict(languages), rescoring=settings, weights=weights)
    given = [pair for pair in read_given_pairs(pairs, degraded) if pair.source]
    scenes = scenes_of(objects, [pair.image for pair in given])
    lists = JoinedModel(card, first, second).translate([pair.source for pair in given], scenes)
    pool = _pool(tracked(lists, "Rescoring", len(given)), given, list(card.weights))
    start = np.array(list(card.weights.values()))
    tuned = tune_rescoring(pool, start, seed)
    before, after = (pool_bleu(pool, pool.features @ weights) for weights in (start, tuned))
    log.info("val BLEU %.2f, and %.2f rescored with a weight of %.3f", before, after, tuned[-1])
    weights = dict(zip(card.weights, tuned.tolist(), strict=True))
    outcome = {"ran_with": Hardware(**second.hardware), "val_bleu": after}
    provenance = provenance.completed(training_pairs, pairs, **outcome)
    card = card.model_copy(update={"weights": weights, "provenance": provenance})
    with card.writing(model, Learned.of_pairs(tuned=[pairs]).as_file()) as new:
        for name, part in ((PHRASE_BASED, btg), (NEURAL, ovc)):
            shutil.copytree(part, new / name, copy_function=model_folder.share)


def _require_same_text(btg: Languages, ovc: Languages) -> None:
    """A stored part may be from another corpus."""
    if not btg.can_share_tokens_with(ovc):
        raise InputError(f"The parts' tokenisers differ: {btg.tokenizer} and {ovc.tokenizer}.")


def tune_rescoring(pool: CandidatePool, start: np.ndarray, seed: int) -> np.ndarray:
    """The weights with the best BLEU on the lists.

    The last feature is OVC's. Its weight, 0 in `start`, may come to outweigh the rest.
    """
    reach, centre = 0.5 + np.abs(start), start.copy()
    reach[-1] = centre[-1] = 1.0
    found = optimize(pool, centre, reach, _RESTARTS, np.random.default_rng(seed))
    return max((found, start), key=lambda weights: pool_bleu(pool, pool.features @ weights))


def _pool(lists: Iterator[list[Translation]], pairs: list[Pair], names: list[str]) -> CandidatePool:
    features, statistics = [], []
    for found, pair in zip(lists, pairs, strict=True):
        words = Vocabulary()
        references = words.encode(pair.references)
        statistics.append(bleu_statistics(words.encode(each.tokens for each in found), references))
        features.append(np.array([[each.features[name] for name in names] for each in found]))
    offsets = offsets_of([len(rows) for rows in features])
    return CandidatePool(offsets, np.concatenate(features), np.concatenate(statistics))
