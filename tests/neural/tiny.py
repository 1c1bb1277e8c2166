"""A small random network with inputs to match."""

import numpy as np
import pytest
import torch

from groundmt.neural.batches import Example, ExampleBatcher, Source
from groundmt.neural.network import Network
from groundmt.neural.settings import NetworkSettings
from groundmt.neural.subwords import END, NEVER_OUTPUT

NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no GPU")
TRANSFORMER = {
    "backbone": "transformer",
    "layers": 2,
    "feed_forward": 12,
    "shared_embeddings": True,
}
FIRST_WORD = max(NEVER_OUTPUT) + 1
WIDTH = 6


def network(words=8, width=WIDTH, size=8, **settings):
    torch.manual_seed(0)
    shape = NetworkSettings(embedding=size, hidden=size, heads=2, **settings)
    return Network(FIRST_WORD + words, width, shape).eval()


def examples(count, words=8):
    """Of mixed lengths, with 0 to 3 objects."""
    random = np.random.default_rng(0)

    def sentence():
        return [*(FIRST_WORD + random.integers(words, size=random.integers(1, 6))).tolist(), END]

    made = []
    for number in range(count):
        features = random.normal(size=((3 - number) % 4, WIDTH)).astype(np.float16)
        target = sentence()
        relevant = [index == 0 for index in range(len(features))]
        q = random.dirichlet(np.ones(len(target) - 1)).tolist()
        made.append(Example(Source(sentence(), features), target, {"l_m": relevant, "l_v": q}))
    return made


def batch(examples, network):
    resident = ExampleBatcher(examples, network.feature_width, network.device)
    return next(resident.batches([range(len(examples))]))
