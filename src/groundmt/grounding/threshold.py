"""Chooses γ and applies it.

A value of γ suits only one way of embedding words, so `auto` fits it on the training data.
Entities gives the truth: an object is relevant if it overlaps a box of the caption's phrases.
"""

from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score, roc_auc_score, roc_curve

from groundmt.grounding.relevance import is_relevant
from groundmt.runtime import InputError, log
from groundmt.storage.artifact import Box
from groundmt.storage.schemas.grounding import RELEVANCE, SIMILARITY, Relevance, Similarity
from groundmt.storage.schemas.text import MENTIONS
from groundmt.vision.store import read_column

_MIN_OVERLAP = 0.5
_LOPSIDED_SHARE = 0.05
# Rounding moves a word pair's cosine this much between sentences, and γ must not fall in between.
_ROUNDING = 1e-5


def overlaps_any(boxes: list[Box], gold: list[Box]) -> NDArray[np.bool_]:
    """For each box, whether its intersection over union with some gold box is at least a half."""
    one, other = np.reshape(boxes, (-1, 1, 4)), np.reshape(gold, (1, -1, 4))
    corners = np.maximum(one, other)[..., :2], np.minimum(one, other)[..., 2:]
    intersection = _area(np.concatenate(corners, axis=-1))
    union = _area(one) + _area(other) - intersection
    return np.asarray(((intersection >= _MIN_OVERLAP * union) & (intersection > 0)).any(axis=1))


def _area(boxes: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).clip(0).prod(axis=-1))


def best_gamma(oss: NDArray[np.float32], truth: NDArray[np.bool_]) -> float:
    """The γ that maximises the true-positive rate minus the false-positive rate (Youden's J).

    F1 would do worse: when similarity says little, calling every object relevant maximises it.
    """
    false_rate, true_rate, thresholds = roc_curve(truth, oss, drop_intermediate=False)
    cuts = 1 + np.flatnonzero(thresholds[1:-1] - thresholds[2:] > _ROUNDING)
    if not cuts.size:
        return float(oss.max()) + _ROUNDING
    best = cuts[np.argmax((true_rate - false_rate)[cuts])]
    return float(thresholds[best] + thresholds[best + 1]) / 2


def decide_relevance(
    similarity: Path,
    objects: list[Path],
    relevance: Path,
    gamma: Literal["auto"] | float,
    mentions: Path | None = None,
) -> None:
    """Choose γ on the training set, and write d for it."""
    training, about = SIMILARITY.read(similarity), SIMILARITY.about(similarity)
    all_oss = np.array([value for row in training for value in row.oss], np.float32)
    if not all_oss.size:
        raise InputError("No training picture has an object, so nothing can be grounded.")
    oss, truth = _judged(training, objects, mentions)
    has_truth = 0 < truth.sum() < truth.size

    method = "given"
    if gamma == "auto":
        method = "fitted to Entities boxes" if has_truth else "the median OSS"
        gamma = best_gamma(oss, truth) if has_truth else float(np.median(all_oss)) + _ROUNDING
    figures = {"relevant_share": float(is_relevant(all_oss, gamma).mean())}
    if has_truth:
        figures["true_share"] = float(truth.mean())
        figures["auc"] = float(roc_auc_score(truth, oss))
        figures["f1"] = float(f1_score(truth, is_relevant(oss, gamma)))
    log.info("gamma = %.3f (%s)", gamma, method)
    log.info("On training data: %s", ", ".join(f"{k} {v:.3f}" for k, v in figures.items()))
    if not _LOPSIDED_SHARE < figures["relevant_share"] < 1 - _LOPSIDED_SHARE:
        log.warning("Nearly all or nearly no objects are relevant, so masking will teach little")

    origin = {key: about.get(key, "") for key in ("model", "revision")}
    rows = _decided(training, gamma)
    RELEVANCE.write(relevance, rows, **origin, gamma=gamma, method=method, **figures)


def apply_gamma(similarity: Path, of_training: Path, relevance: Path) -> None:
    """Write d for val or a test set, with the γ of the training set's d."""
    about = RELEVANCE.about(of_training)
    RELEVANCE.write(relevance, _decided(SIMILARITY.read(similarity), about["gamma"]), **about)


def _decided(rows: list[Similarity], gamma: float) -> list[Relevance]:
    oss = {row.id: np.array(row.oss, np.float32) for row in rows}
    return [Relevance(id, is_relevant(values, gamma).tolist()) for id, values in oss.items()]


def _judged(
    rows: list[Similarity], objects: list[Path], mentions: Path | None
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """The OSS of each object whose sentence is annotated, and whether it is truly relevant."""
    gold = {row.id: row.boxes for row in MENTIONS.read(mentions)} if mentions else {}
    boxes = read_column(objects, "boxes")
    judged = [row for row in rows if row.oss and row.id in gold]
    oss = [value for row in judged for value in row.oss]
    truth = [hit for row in judged for hit in overlaps_any(boxes[row.image], gold[row.id])]
    return np.array(oss, np.float32), np.array(truth, np.bool_)
