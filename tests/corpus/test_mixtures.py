from collections import Counter

from helpers import pairs_of, write_pairs

from groundmt.btg.training.blocks import linked_pairs
from groundmt.corpus.mixtures.stage import mix_sets
from groundmt.corpus.pairs import languages_of
from groundmt.corpus.settings import CleaningSettings
from groundmt.storage.schemas.phrase_based import LINKS, Links
from groundmt.storage.schemas.text import PAIRS


def mixed(folder, backwards=False):
    parts = [
        write_pairs(folder / "train", pairs_of(["a", "b"], ["A", "B"])),
        write_pairs(folder / "more", pairs_of(["c", "", "d", "e", "f"], list("CXDEF"), "more")),
    ]
    mix_sets(parts, folder / "mixed", [2, 0.5], backwards, CleaningSettings())
    return folder / "mixed"


def test_phrases_come_from_the_clean_pairs_as_often_as_their_weights_say(tmp_path):
    pairs = mixed(tmp_path)
    LINKS.write(tmp_path / "links", [Links(pair.id, [0], [0]) for pair in PAIRS.read(pairs)])
    times = Counter(linked_pairs(pairs, tmp_path / "links")["id"].to_pylist())
    assert (times.pop("train:1"), times.pop("train:2")) == (2, 2)
    assert list(times.values()) == [1, 1]
    assert "more:2" not in times


def test_backwards_swaps_the_text_and_the_languages(tmp_path):
    pairs = mixed(tmp_path, backwards=True)
    assert PAIRS.read(pairs)[0][3:5] == (["A"], ["a"])
    assert (languages_of(pairs).source, languages_of(pairs).target) == ("de", "en")
