"""Rescoring, and the attention that the report shows."""

import numpy as np
import pytest
import torch
from neural import tiny

from groundmt.btg.tuning.mert import CandidatePool
from groundmt.neural.batches import Example
from groundmt.neural.layers import Attention, padding_bias
from groundmt.neural.rescoring import log_probabilities, one_by_one
from groundmt.neural.search import forced_scores
from groundmt.neural.settings import SearchSettings
from groundmt.neural.subwords import END
from groundmt.systems.composite.joining import tune_rescoring


@pytest.mark.parametrize("variant", [{}, tiny.TRANSFORMER])
def test_the_prefix_tree_gives_each_translation_its_own_score(variant, device):
    network, examples = tiny.network(words=2, **variant).to(device), tiny.examples(30, words=2)
    targets = [[END], *(example.target for example in examples)]
    sources = [example.source for example in examples[:4]]
    for source, batch in zip(sources, one_by_one(network, sources), strict=True):
        each = [Example(source, target) for target in targets]
        expected = forced_scores(network, each, SearchSettings(length_penalty=0))
        assert log_probabilities(network, batch, targets) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("network_is_right", [True, False])
def test_tuning_follows_the_network_only_if_it_is_right(network_is_right):
    perfect, poor = [4, 3, 2, 1, 4, 3, 2, 1, 4], [1, 0, 0, 0, 4, 3, 2, 1, 4]
    # The phrase-based score prefers the first translation, and the network the second.
    features = np.array([[0.0, -9.0], [-1.0, -2.0]])
    statistics = np.array([poor, perfect] if network_is_right else [perfect, poor], np.int32)
    weights = tune_rescoring(
        CandidatePool(np.array([0, 2]), features, statistics), np.array([1.0, 0.0]), 1
    )
    assert (features @ weights).argmax() == network_is_right


def test_the_attention_weights_are_those_that_mix_the_values():
    torch.manual_seed(0)
    layer, queries, items = Attention(4, 3, heads=1), torch.randn(1, 5, 4), torch.randn(1, 3, 3)
    memory = layer.remember(items, padding_bias(torch.tensor([[True, True, False]]), items))
    mixed = layer.weights(queries, memory) @ memory.values[:, 0]
    torch.testing.assert_close(mixed, layer(queries, memory))
