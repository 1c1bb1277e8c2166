"""Signs of a fault that leave no doubt, on made-up lengths and on real corpora."""

import numpy as np
import pytest
from helpers import pairs_of

from groundmt.corpus.doubts import shifted_lines, swapped_by_stop_words
from groundmt.storage.files import read_lines
from groundmt.storage.model_folder import Languages


def lengths(count, seed):
    random = np.random.default_rng(seed)
    sources = random.lognormal(4, 0.3, count)
    return sources.round(), (1.2 * sources * random.lognormal(0, 0.12, count)).round()


def finding(sources, targets):
    return shifted_lines("train", range(1, len(sources) + 1), sources, targets)


@pytest.mark.parametrize("seed", range(20))
def test_a_line_that_each_file_lacks_in_another_place_is_found(seed):
    sources, targets = lengths(1000, seed)
    assert finding(sources, targets) is None
    found = finding(np.delete(sources, 400), np.delete(targets, 600))
    first, last = (int(found.split(word)[1].split()[0].strip(":")) for word in ("line ", " to "))
    assert 300 < first < 410 < 590 < last < 700
    assert "1 line later" in found


@pytest.mark.parametrize(("shift", "words"), [(1, "1 line later"), (-3, "3 lines earlier")])
def test_a_small_test_that_is_shifted_is_found(shift, words):
    sources, targets = lengths(30, 0)
    assert words in finding(sources, np.roll(targets, shift))


def test_lengths_that_tell_nothing_are_no_sign():
    unrelated = lengths(50_000, 1)[0], lengths(50_000, 2)[1]
    in_order = np.sort(lengths(500, 3)[0]), np.sort(lengths(500, 4)[1])
    assert [finding(*each) for each in (unrelated, in_order, ([7] * 99, [9] * 99))] == [None] * 3


@pytest.mark.parametrize(
    ("stem", "languages"),
    [
        ("multi30k/data/task1/tok/train.lc.norm.tok", ("en", "de")),
        ("zh-en/train", ("zh", "en")),
        ("kftt/train", ("ja", "en")),
    ],
)
def test_a_real_corpus_passes_until_it_is_shifted(real_data, stem, languages):
    sources, targets = ([*map(len, read_lines(real_data / f"{stem}.{n}"))] for n in languages)
    assert finding(sources, targets) is None
    assert finding(sources[:200], targets[1:201])


def test_function_words_show_that_a_whole_corpus_is_swapped():
    english, german = ["a man is on the beach with his dog"] * 9, ["ein mann ist mit dem hund"] * 9
    languages = Languages(source="en", target="de", tokenizer="pretokenized")
    assert swapped_by_stop_words(pairs_of(english, german), languages) is None
    assert "Swap the files" in swapped_by_stop_words(pairs_of(german, english), languages)
