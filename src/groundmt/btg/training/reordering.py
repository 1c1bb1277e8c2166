"""Trains the reordering model: the log odds that two neighbouring blocks are inverted.

A feature is a template with one or two words. Templates 0-7 read the blocks' first words and
8-15 their last words, in the order that `btg.maxent` names.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa

from groundmt.btg.maxent import TEMPLATES
from groundmt.btg.settings import ReorderingSettings
from groundmt.btg.training.logistic import ABSENT, fit, predict
from groundmt.corpus.encoding import Vocabulary
from groundmt.runtime import log
from groundmt.runtime.kernels import Array
from groundmt.storage.schemas.phrase_based import REORDERING, REORDERING_EXAMPLES

_HELD_OUT_EVERY = 20
_SMALLEST_WEIGHT = 0.05


def train_reordering(examples: list[Path], reordering: Path, settings: ReorderingSettings) -> None:
    """Fit MaxEnt to the examples, and measure it on every twentieth sentence."""
    inverted = np.array(_column(examples, "inverted"), np.bool_)
    held_out = _column(examples, "line").to_numpy() % _HELD_OUT_EVERY == 0
    log.info("%d examples, of which %d are inverted", len(inverted), inverted.sum())
    words = Vocabulary()
    listed, features = _number_features(examples, words, ~held_out, settings.min_count)

    flat_bias = np.log((inverted.sum() + 1) / ((~inverted).sum() + 1))
    figures: dict[str, float] = {}
    kept = np.ones(len(listed), np.bool_)
    if len(listed) and len(np.unique(inverted[~held_out])) == 2:
        learned = np.flatnonzero(~held_out).astype(np.int32)
        weights = fit(features, inverted, learned, len(listed), settings.prior_variance)
        if len(listed) > settings.prune_above:
            kept = np.abs(weights[:-1]) >= _SMALLEST_WEIGHT
            weights[:-1] *= kept
        if held_out.any():
            figures = _evaluate(inverted[held_out], predict(weights, features[held_out]))
    else:
        log.warning("Too few examples of both orders for MaxEnt, so it equals the flat model")
        weights = np.append(np.zeros(len(listed)), flat_bias)

    templates, firsts, seconds = listed[kept].T
    columns = {
        "template": templates,
        "first": words.spellings().take(firsts),
        "second": words.spellings().take(pa.array(seconds, mask=seconds == ABSENT)),
        "weight": np.float32(weights[:-1][kept]),
    }
    biases = {"bias": float(weights[-1]), "flat_bias": float(flat_bias)}
    REORDERING.write_columns(reordering, columns, settings=settings, **biases, held_out=figures)


def _column(examples: list[Path], name: str) -> pa.ChunkedArray:
    return pa.concat_tables(REORDERING_EXAMPLES.table(path, [name]) for path in examples)[name]


def _number_features(
    examples: list[Path], words: Vocabulary, counted: Array, min_count: int
) -> tuple[Array, Array]:
    """The frequent features, as rows of (template, word, word), and each example's feature ids."""
    features = np.empty((len(counted), 2 * len(TEMPLATES)), np.int32)
    listed: list[Array] = []
    for template, (edge, roles) in enumerate(product(("first", "last"), TEMPLATES)):
        keys = _word_pairs(examples, [f"{role}_{edge}" for role in roles if role], words)
        encoded = keys.dictionary_encode().combine_chunks()
        distinct, which = encoded.dictionary.to_numpy(), encoded.indices.to_numpy()
        common = np.bincount(which[counted], minlength=len(distinct)) >= min_count
        numbers = sum(map(len, listed)) + np.cumsum(common, dtype=np.int32) - 1
        features[:, template] = np.where(common, numbers, ABSENT)[which]
        ids = distinct[common].view(np.int32).reshape(-1, 2)
        listed.append(np.insert(ids, 0, template, axis=1))
    return np.concatenate(listed), features


def _word_pairs(examples: list[Path], columns: list[str], words: Vocabulary) -> pa.ChunkedArray:
    """For each example, the word ids of one or two columns, packed into one 64-bit number."""
    parts = []
    for path in examples:
        table = REORDERING_EXAMPLES.table(path, columns)
        ids = np.full((len(table), 2), ABSENT, np.int32)
        for place, name in enumerate(columns):
            ids[:, place] = words.encode_words(table[name])
        parts.append(ids.view(np.int64).ravel())
    return pa.chunked_array(parts)


def _evaluate(truth: Array, predicted: Array) -> dict[str, float]:
    figures = {
        "accuracy": float((truth == predicted).mean()),
        "always_straight_accuracy": float(1 - truth.mean()),
        "inverted_f1": float(2 * (truth & predicted).sum() / max(1, truth.sum() + predicted.sum())),
    }
    log.info("Held out: %s", ", ".join(f"{name} {value:.4f}" for name, value in figures.items()))
    return figures
