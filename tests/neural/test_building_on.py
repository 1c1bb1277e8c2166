"""Ensembles, a start from a finished model, and the weights of sets."""

import math
from collections import Counter
from itertools import chain

import numpy as np
import pytest
import torch
from neural import tiny
from neural.pretrained.families import SENTENCES, card

import groundmt
from groundmt.neural.ensemble.model import combine_models
from groundmt.neural.ensemble.network import EnsembleNetwork
from groundmt.neural.model import HardMasking, NeuralModel
from groundmt.neural.objectives import ObjectiveSettings
from groundmt.neural.search import forced_scores, search
from groundmt.neural.settings import SearchSettings, TrainingSettings
from groundmt.neural.subwords import END, Subwords
from groundmt.neural.training.loop import Trainer
from groundmt.neural.training.origin import from_finished
from groundmt.storage.provenance import Provenance
from groundmt.vision.store import Scene

TOKENS = [sentence.split() for sentence in SENTENCES]
SCENES = [Scene(["a", "b"], np.random.default_rng(0).normal(size=(2, 6)).astype(np.float16))] * 4
SMALL = {"embedding": 8, "hidden": 8, "heads": 2}
SEARCH = SearchSettings(beam=3, max_length=6)


def stored(folder, size=40, width=0, changes=None, **network):
    its_card = card(width, **SMALL | network).model_copy(update=changes)
    model = NeuralModel.untrained(its_card, Subwords.learn(TOKENS, size))
    model.save(folder)
    return model


def combined(folder, *members):
    made = Provenance(corpus="mine", system="both", seed=1, settings={})
    combine_models(list(members), [member.name for member in members], folder, made)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("shape", [{}, tiny.TRANSFORMER])
def test_an_ensemble_of_a_model_with_itself_is_that_model(device, shape, precision):
    one = tiny.network(**shape).to(device)
    thrice = EnsembleNetwork([one] * 3).in_precision(precision)
    one, examples = one.in_precision(precision), tiny.examples(6)
    sources = [each.source for each in examples]
    assert search(thrice, sources, SEARCH) == search(one, sources, SEARCH)
    assert forced_scores(thrice, examples, SEARCH) == forced_scores(one, examples, SEARCH)


def test_an_ensemble_gives_each_word_its_members_mean_probability():
    members = [tiny.network(), tiny.network(width=0, **tiny.TRANSFORMER)]
    both, (example,) = EnsembleNetwork(members), tiny.examples(1)
    (found,) = search(both, [example.source], SEARCH.model_copy(update={"length_penalty": 0}))
    for ids, score in found:
        batch = tiny.batch([example._replace(target=[*ids, END], labels={})], both)
        first, second = (
            member(batch.source, batch.target).flatten().tolist() for member in members
        )
        means = [(math.exp(-a) + math.exp(-b)) / 2 for a, b in zip(first, second, strict=True)]
        assert score == pytest.approx(sum(map(math.log, means)), abs=1e-4)


def test_an_ensembles_folder_opens_like_any_other_and_may_hold_an_older_model(tmp_path):
    stored(tmp_path / "old", changes={"text_rules": 1})
    from_finished(card(), tmp_path / "old", None, None).save(tmp_path / "one")
    combined(tmp_path / "twice", tmp_path / "one", tmp_path / "old")
    combined(tmp_path / "nested", tmp_path / "twice", tmp_path / "one")
    expected = groundmt.load(tmp_path / "one", beam=2).translate(SENTENCES)
    assert groundmt.load(tmp_path / "nested", beam=2).translate(SENTENCES) == expected


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"size": 45}, "their subwords differ.*start_from"),
        ({"changes": {"target": "fr"}}, "for en-de and en-fr"),
        ({"changes": {"tokenizer": "raw"}}, "tokenisers are pretokenized and raw"),
        ({"width": 6, "changes": {"hard_masking": HardMasking(model="", gamma=0)}}, "hard masking"),
    ],
)
def test_members_that_cannot_be_combined_are_refused_with_the_reason(tmp_path, other, reason):
    stored(tmp_path / "one", width=6)
    stored(tmp_path / "other", **other)
    with pytest.raises(groundmt.InputError, match=f"one and other cannot be .*{reason}"):
        combined(tmp_path / "both", tmp_path / "one", tmp_path / "other")
    assert not (tmp_path / "both").exists()


@pytest.mark.parametrize(
    "network", [{}, {"residual": False}, {"fusion": "gated"}, {"fusion": "selective"}]
)
def test_a_grounded_system_starts_as_its_text_only_twin(tmp_path, network):
    twin = stored(tmp_path / "twin")
    grounded = from_finished(card(6, **network), tmp_path / "twin", None, None)
    assert grounded.card.network.hidden == 8
    assert grounded.translate(TOKENS, SCENES, SEARCH) == twin.translate(TOKENS, [], SEARCH)


def test_a_grounded_start_keeps_its_picture_layers_or_is_refused(tmp_path):
    old = stored(tmp_path / "old", width=6)
    new = from_finished(card(6), tmp_path / "old", None, None)
    assert new.translate(TOKENS, SCENES, SEARCH) == old.translate(TOKENS, SCENES, SEARCH)
    for other, key in ((card(), "regions"), (card(6, fusion="gated"), "fusion")):
        with pytest.raises(groundmt.InputError, match=f"trained with another {key}"):
            from_finished(other, tmp_path / "old", None, None)
    with pytest.raises(groundmt.InputError, match="was not made from t5"):
        from_finished(card(6), tmp_path / "old", None, "t5")


def test_an_epoch_has_each_pair_as_often_as_its_weight_says():
    given = tiny.network(), tiny.examples(14), ObjectiveSettings(), TrainingSettings()
    weights = [1] * 2 + [3] * 2 + [0.3] * 10
    drawn = []
    for seed in (1, 2):
        with torch.random.fork_rng():
            times = Counter(chain(*Trainer(*given, seed, weights=weights).epoch_groups()))
        assert [times.pop(index) for index in range(4)] == [1, 1, 3, 3]
        assert list(times.values()) == [1, 1, 1]
        drawn.append(times)
    assert drawn[0] != drawn[1]
