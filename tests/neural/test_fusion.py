"""How pictures enter the network: the baselines' equations, and what is done to features."""

import numpy as np
import torch
from neural import tiny
from scipy.stats import zscore

from groundmt.neural.fusion import GatedFusion, SelectiveAttention
from groundmt.neural.layers import Standardizer
from groundmt.vision.store import BLANK

WIDTH, REGION_WIDTH = 4, 3
PRESENT = torch.tensor([[True, True, False]])


def inputs():
    torch.manual_seed(0)
    return torch.randn(1, 5, WIDTH), torch.randn(1, 3, REGION_WIDTH)


def gate(layer, word, picture):
    on_word, on_picture = layer.gate.weight.split(WIDTH, 1)
    return torch.sigmoid(on_word @ word + on_picture @ picture + layer.gate.bias)


def test_gated_fusion_adds_the_gated_picture():
    (states, regions), layer = inputs(), GatedFusion(WIDTH, REGION_WIDTH)
    picture = layer.picture.weight @ (regions[0, 0] + regions[0, 1]) / 2
    expected = [word + gate(layer, word, picture) * picture for word in states[0]]
    torch.testing.assert_close(layer(states, regions, PRESENT)[0], torch.stack(expected))


def test_selective_attention_blends_each_word_with_what_it_selects():
    (states, regions), layer = inputs(), SelectiveAttention(WIDTH, REGION_WIDTH)
    keys, values = layer.attention.key_value(regions[0, :2]).split(WIDTH, 1)
    for word, found in zip(states[0], layer(states, regions, PRESENT)[0], strict=True):
        selected = (keys @ layer.attention.query(word) / WIDTH**0.5).softmax(0) @ values
        share = gate(layer, word, selected)
        torch.testing.assert_close(found, (1 - share) * word + share * selected)


def test_standardized_features_have_no_mean_and_unit_variance_and_masked_ones_stay_zero():
    values = np.random.default_rng(0).normal([5, -1, 0], [3, 0.2, 1], (9, 3)).astype(np.float16)
    standardizer = Standardizer(3)
    standardizer.fit([values[:2], BLANK.features, values[2:]])
    found = standardizer(torch.from_numpy(np.vstack([values, np.zeros(3, np.float16)])))
    np.testing.assert_allclose(found[:-1], zscore(values.astype(float)), atol=1e-3)
    assert not found[-1].any()


def test_feature_dropout_acts_in_training_only():
    network = tiny.network(embedding_dropout=0, state_dropout=0, feature_dropout=0.5)
    source = tiny.batch(tiny.examples(3), network).source
    assert torch.equal(*(network.eval().encode(source).states for _ in range(2)))
    assert not torch.equal(*(network.train().encode(source).states for _ in range(2)))


def test_removed_objects_are_as_if_the_picture_lacked_them():
    network, (example,) = tiny.network(hard_masking="remove"), tiny.examples(1)

    def states(**changes):
        changed = example._replace(source=example.source._replace(**changes))
        return network.encode(tiny.batch([changed], network).source).states

    features = example.source.features
    torch.testing.assert_close(
        states(visible=[True, False, True]), states(features=features[::2].copy())
    )
    torch.testing.assert_close(states(visible=[False] * 3), states(features=features[:0]))
