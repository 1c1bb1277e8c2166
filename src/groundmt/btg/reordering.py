"""Trains the reordering model: the log odds that two neighbouring blocks are inverted.

A feature is a template with one or two words. Templates 0-7 read the blocks' first words and
8-15 their last words, in the order that `btg.maxent` names.
"""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from groundmt.artifacts import REORDERING
from groundmt.btg.blocks import AlignedCorpus, Side, sentence_blocks
from groundmt.btg.maxent import TEMPLATES, feature_key, split_keys
from groundmt.corpus.encoding import BEGIN, offsets_of
from groundmt.kernels import Array, helper, kernel
from groundmt.progress import log
from groundmt.settings.stages import ReorderingSettings

_HELD_OUT_EVERY = 20
_ANY_LENGTH = 2**30
# How a block lies against a corner of the link grid: on the source side, then on the target side.
_BEFORE_BEFORE, _AFTER_AFTER, _BEFORE_AFTER, _AFTER_BEFORE = range(4)


@kernel
def sentence_examples(source: Side, target: Side, sentence: int) -> Array:
    """Rows of [inverted, the left block, the right block], where left is first in the source.

    At each corner, the smallest blocks make the straight example, and the largest the inverted.
    """
    blocks = sentence_blocks(source, target, sentence, _ANY_LENGTH)
    i, j = source.text.offsets[sentence], target.text.offsets[sentence]
    rows, columns = source.text.offsets[sentence + 1] - i, target.text.offsets[sentence + 1] - j
    chosen = np.full((rows + 1, columns + 1, 4), -1)
    merits = np.full(chosen.shape, -_ANY_LENGTH)
    for number, (start, end, first, last) in enumerate(blocks):
        size = end - start + last - first
        _offer(chosen, merits, (end - i, last - j, _BEFORE_BEFORE), number, -size)
        _offer(chosen, merits, (start - i, first - j, _AFTER_AFTER), number, -size)
        _offer(chosen, merits, (end - i, first - j, _BEFORE_AFTER), number, size)
        _offer(chosen, merits, (start - i, last - j, _AFTER_BEFORE), number, size)

    meetings = chosen.reshape(-1, 2)
    examples = np.empty((len(meetings), 9), np.int32)
    count = 0
    for place in range(len(meetings)):
        left, right = meetings[place, 0], meetings[place, 1]
        if left >= 0 and right >= 0:
            examples[count, 0] = place % 2
            for edge in range(4):
                examples[count, 1 + edge] = blocks[left][edge]
                examples[count, 5 + edge] = blocks[right][edge]
            count += 1
    return examples[:count].copy()


@helper
def _offer(
    chosen: Array, merits: Array, place: tuple[int, int, int], block: int, merit: int
) -> None:
    if merit > merits[place]:
        chosen[place], merits[place] = block, merit


def example_features(corpus: AlignedCorpus, examples: Array) -> Array:
    """The key of each template's feature, as [templates, examples]."""
    source, target = (side.text.values.astype(np.int64) for side in (corpus.source, corpus.target))
    left, right = examples[:, 1:5], examples[:, 5:9]
    keys: list[Array] = []
    for last in (0, 1):
        words = {
            "left source": source[left[:, last] - last],
            "left target": target[left[:, 2 + last] - last],
            "right source": source[right[:, last] - last],
            "right target": target[right[:, 2 + last] - last],
            None: np.full(len(examples), BEGIN),
        }
        for first, second in TEMPLATES:
            keys.append(feature_key(len(keys), words[first], words[second]))
    return np.stack(keys)


def train_reordering(
    pairs: Path, links: Path, reordering: Path, tagged: bool, settings: ReorderingSettings
) -> None:
    corpus = AlignedCorpus.read(pairs, links, tagged)
    sentences = range(len(corpus.source.text.offsets) - 1)
    found = [sentence_examples(corpus.source, corpus.target, sentence) for sentence in sentences]
    examples = np.concatenate(found)
    inverted = examples[:, 0] == 1
    held_out = np.repeat(sentences, list(map(len, found))) % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 1
    log.info("%d examples, of which %d are inverted", len(examples), inverted.sum())

    flat_bias = float(np.log((inverted.sum() + 1) / ((~inverted).sum() + 1)))
    keys, matrix = _design_matrix(example_features(corpus, examples), ~held_out, settings.min_count)
    figures: dict[str, float] = {}
    if len(keys) and len(set(inverted[~held_out])) == 2:
        model = LogisticRegression(C=settings.prior_variance, max_iter=500, tol=1e-5)
        model.fit(matrix[~held_out], inverted[~held_out])
        weights, bias = model.coef_[0], float(model.intercept_[0])
        if held_out.any():
            figures = _evaluate(inverted[held_out], model.predict(matrix[held_out]))
    else:
        log.warning("Too few examples of both orders for MaxEnt, so it equals the flat model")
        weights, bias = np.zeros(len(keys)), flat_bias

    columns = split_keys(keys, corpus.source_words, corpus.target_words)
    REORDERING.write_columns(
        reordering,
        {**columns, "weight": weights.astype(np.float32)},
        settings=settings,
        tagged=tagged,
        bias=bias,
        flat_bias=flat_bias,
        held_out=figures,
    )


def _design_matrix(features: Array, counted: Array, min_count: int) -> tuple[Array, csr_array]:
    """The features that are common enough in the `counted` examples, and who has which."""
    keys, columns = [], np.empty(features.shape[::-1], np.int32)
    total = 0
    for template, row in enumerate(features):
        distinct, feature = np.unique_inverse(row)
        common = np.bincount(feature[counted], minlength=len(distinct)) >= min_count
        columns[:, template] = np.where(common, total + np.cumsum(common) - 1, -1)[feature]
        keys.append(distinct[common])
        total += len(keys[-1])
    present = columns >= 0
    offsets = offsets_of(present.sum(axis=1)).astype(np.int32)
    entries = np.ones(offsets[-1]), columns[present], offsets
    return np.concatenate(keys), csr_array(entries, shape=(len(columns), total))


def _evaluate(truth: Array, predicted: Array) -> dict[str, float]:
    figures = {
        "accuracy": float((truth == predicted).mean()),
        "always_straight_accuracy": float(1 - truth.mean()),
        "inverted_f1": float(f1_score(truth, predicted, zero_division=0)),
    }
    log.info("Held out: %s", ", ".join(f"{name} {value:.4f}" for name, value in figures.items()))
    return figures
