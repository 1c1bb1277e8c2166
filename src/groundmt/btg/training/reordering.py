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


def train_reordering(examples: list[Path], reordering: Path, settings: ReorderingSettings) -> None:
    """Fit MaxEnt to the examples, and measure it on every twentieth sentence."""
    inverted = np.array(_column(examples, "inverted"), np.bool_)
    held_out = _column(examples, "line").to_numpy() % _HELD_OUT_EVERY == 0
    log.info("%d examples, of which %d are inverted", len(inverted), inverted.sum())
    table, features = _number_features(examples, ~held_out, settings.min_count)

    flat_bias = np.log((inverted.sum() + 1) / ((~inverted).sum() + 1))
    figures: dict[str, float] = {}
    if len(table) and len(np.unique(inverted[~held_out])) == 2:
        learned = np.flatnonzero(~held_out)
        weights = fit(features, inverted, learned, len(table), settings.prior_variance)
        if held_out.any():
            figures = _evaluate(inverted[held_out], predict(weights, features[held_out]))
    else:
        log.warning("Too few examples of both orders for MaxEnt, so it equals the flat model")
        weights = np.append(np.zeros(len(table)), flat_bias)

    REORDERING.write_columns(
        reordering,
        {**{name: table[name] for name in table.column_names}, "weight": np.float32(weights[:-1])},
        settings=settings,
        bias=float(weights[-1]),
        flat_bias=float(flat_bias),
        held_out=figures,
    )


def _column(examples: list[Path], name: str) -> pa.ChunkedArray:
    return pa.concat_tables(REORDERING_EXAMPLES.table(path, [name]) for path in examples)[name]


def _number_features(
    examples: list[Path], counted: Array, min_count: int
) -> tuple[pa.Table, Array]:
    """The features that are common enough in the `counted` examples, and each example's."""
    vocabulary = Vocabulary()
    words = {
        name: vocabulary.encode_words(_column(examples, name))
        for name in REORDERING_EXAMPLES.schema.names
        if name.endswith(("_first", "_last"))
    }
    spellings, radix = vocabulary.spellings(), len(vocabulary)
    features = np.empty((len(counted), 2 * len(TEMPLATES)), np.int32)
    parts: list[pa.Table] = []
    for template, (edge, (first, second)) in enumerate(product(("first", "last"), TEMPLATES)):
        keys = np.int64(words[f"{first}_{edge}"]) * radix + words.get(f"{second}_{edge}", 0)
        encoded = pa.array(keys).dictionary_encode()
        distinct, which = encoded.dictionary.to_numpy(), encoded.indices.to_numpy()
        common = np.bincount(which[counted], minlength=len(distinct)) >= min_count
        numbers = sum(map(len, parts)) + np.cumsum(common) - 1
        features[:, template] = np.where(common, numbers, ABSENT)[which]
        firsts, seconds = (spellings.take(ids) for ids in np.divmod(distinct[common], radix))
        columns = {
            "template": np.full(len(firsts), template, np.int32),
            "first": firsts,
            "second": seconds if second else pa.nulls(len(firsts), pa.string()),
        }
        parts.append(pa.table(columns))
    return pa.concat_tables(parts), features


def _evaluate(truth: Array, predicted: Array) -> dict[str, float]:
    figures = {
        "accuracy": float((truth == predicted).mean()),
        "always_straight_accuracy": float(1 - truth.mean()),
        "inverted_f1": float(2 * (truth & predicted).sum() / max(1, truth.sum() + predicted.sum())),
    }
    log.info("Held out: %s", ", ".join(f"{name} {value:.4f}" for name, value in figures.items()))
    return figures
