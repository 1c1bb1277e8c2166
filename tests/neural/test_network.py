from itertools import product

import pytest
import torch
from neural import tiny

from groundmt.corpus.text.tokenizers import tokenize
from groundmt.corpus.text.tokens import MASKS
from groundmt.neural.batches import Example, share_among_subwords
from groundmt.neural.network import Network
from groundmt.neural.search import forced_scores, search
from groundmt.neural.settings import NetworkSettings, SearchSettings
from groundmt.neural.subwords import END, NEVER_OUTPUT, Subwords

NETWORKS = [
    {},
    {"residual": False},
    {"width": 0},
    {"fusion": "gated"},
    {**tiny.TRANSFORMER, "fusion": "selective"},
    tiny.TRANSFORMER,
    {**tiny.TRANSFORMER, "width": 0},
]


def force(network, source, targets, settings):
    return forced_scores(network, [Example(source, [*t, END]) for t in targets], settings)


def test_the_default_network_has_about_the_papers_size():
    network = Network(10_000, 2048, NetworkSettings())
    assert sum(p.numel() for p in network.parameters()) == pytest.approx(11.3e6, rel=0.02)


@pytest.mark.parametrize("residual", [True, False])
def test_eq_3_adds_the_averages_of_vasr_and_of_the_annotations(residual):
    network, seen = tiny.network(residual=residual), {}
    network.encoder.register_forward_hook(lambda _, __, output: seen.update(text=output))
    network.fusion.output.register_forward_hook(lambda _, __, output: seen.update(vasr=output))
    encoded = network.encode(tiny.batch(tiny.examples(1), network).source)
    torch.testing.assert_close(encoded.summary, seen["vasr"].mean(1) + seen["text"].mean(1))
    torch.testing.assert_close(encoded.states, seen["vasr"] + residual * seen["text"])


@pytest.mark.parametrize("variant", NETWORKS)
def test_batched_output_equals_single_output(variant, device):
    network = tiny.network(**variant).to(device)
    sources = [example.source for example in tiny.examples(9)]
    settings = SearchSettings(beam=3)
    for source, together in zip(sources, search(network, sources, settings), strict=True):
        (alone,) = search(network, [source], settings)
        assert [h.ids for h in together] == [h.ids for h in alone]
        assert [h.score for h in together] == pytest.approx([h.score for h in alone], abs=1e-4)


@pytest.mark.parametrize("variant", NETWORKS)
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.05)])
def test_the_forced_score_equals_the_searchs_score(variant, precision, tolerance, device):
    network = tiny.network(**variant).to(device).in_precision(precision)
    sources, settings = [example.source for example in tiny.examples(5)], SearchSettings(beam=4)
    for source, found in zip(sources, search(network, sources, settings), strict=True):
        targets, scores = zip(*found, strict=True)
        assert force(network, source, targets, settings) == pytest.approx(scores, abs=tolerance)
        assert len({*map(tuple, targets)}) == 4
        assert all(targets)
        assert not {id for target in targets for id in target} & {*NEVER_OUTPUT, END}


def test_a_wide_beam_finds_what_brute_force_does():
    network, source = tiny.network(words=2), tiny.examples(1, words=2)[0].source
    words = [tiny.FIRST_WORD, tiny.FIRST_WORD + 1]
    targets = [list(target) for length in range(1, 8) for target in product(words, repeat=length)]
    settings = SearchSettings(beam=300, length_penalty=0)
    scores = force(network, source, targets, settings)
    ranked = sorted(zip(scores, targets, strict=True), reverse=True)
    (found,) = search(network, [source], settings)
    assert [hypothesis.ids for hypothesis in found[:5]] == [target for _, target in ranked[:5]]


@pytest.mark.parametrize("max_length", [None, 4])
def test_a_network_that_never_ends_is_stopped_at_the_length_limit(max_length):
    network, sources = tiny.network(), [example.source for example in tiny.examples(5)]
    network.output_bias.data[END] = -30
    results = search(network, sources, SearchSettings(beam=3, max_length=max_length))
    for source, found in zip(sources, results, strict=True):
        assert {len(ids) + 1 for ids, _ in found} == {max_length or 2 * len(source.ids) + 10}


def test_the_tiny_transformer_has_the_published_size():
    shape = NetworkSettings(
        backbone="transformer", embedding=128, hidden=128, shared_embeddings=True
    )
    size = sum(p.numel() for p in Network(10_000, 0, shape).parameters())
    assert size == pytest.approx(2.6e6, rel=0.01)


def test_subwords_keep_every_word_and_never_split_a_tag():
    lines = ["<s> </s> <unk> <people> ||| | @@ ▁ a▁b NA null", "ﬁ ½ क्\u200dष می\u200cخواهم"]
    sentences = [*tokenize(lines, "pretokenized", "en", "test"), list(MASKS.values())]
    subwords = Subwords.learn(sentences, 60)
    assert [subwords.decode(subwords.encode(words)) for words in sentences] == sentences
    assert subwords.encode(sentences[-1])[:-1] == NEVER_OUTPUT[3:]
    assert subwords.places(sentences[-1]) == [range(n, n + 1) for n in range(len(MASKS))]
    assert not set(subwords.encode(sentences[0])) & set(NEVER_OUTPUT)


def test_a_words_weight_is_shared_equally_among_its_subwords():
    subwords = Subwords.learn([["aa", "b", "c"]] * 9, 32)
    assert share_among_subwords([0.4, 0.6], ["aa", "bcc"], subwords) == pytest.approx(
        [0.4, 0.2, 0.2, 0.2]
    )
