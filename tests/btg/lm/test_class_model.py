import math
from collections import Counter, defaultdict
from itertools import pairwise
from random import Random

import pytest
from helpers import pairs_of

from groundmt.btg.lm.class_model import estimate_class_model
from groundmt.btg.lm.clustering import find_classes
from groundmt.btg.settings import LanguageModelSettings
from groundmt.corpus.encoding import Vocabulary
from groundmt.storage.schemas.phrase_based import NGRAMS, WORD_CLASSES
from groundmt.storage.schemas.text import PAIRS


def log_likelihood(words, classes):
    """Of a text under the bigram model of classes that is fitted to it."""
    named = [classes[word] for word in words]
    bigrams, totals, counts = Counter(pairwise(named)), Counter(named), Counter(words)
    return sum(
        math.log(bigrams[before, after] / totals[before] * counts[word] / totals[after])
        for (before, after), word in zip(pairwise(named), words[1:], strict=True)
    )


@pytest.mark.parametrize("seed", range(8))
def test_no_word_would_make_the_text_likelier_in_another_class(seed):
    random, vocabulary = Random(seed), Vocabulary()
    sentences = [
        random.choices("abcdefghij", range(1, 11), k=random.randint(1, 9)) for _ in range(40)
    ]
    text = vocabulary.encode(sentences)
    classes, words = find_classes(text, len(vocabulary), 3).tolist(), text.with_boundaries().values
    found = log_likelihood(words, classes)
    assert set(classes[3:]) == {3, 4, 5}
    for word in range(3, len(vocabulary)):
        for other in (3, 4, 5):
            moved = [*classes[:word], other, *classes[word + 1 :]]
            assert log_likelihood(words, moved) <= found + 1e-5


def estimated(folder, lines, **settings):
    languages = {"source": "x", "target": "y", "tokenizer": "pretokenized"}
    PAIRS.write(folder / "pairs", pairs_of(lines, lines), **languages)
    files = folder / "classes", folder / "ngrams"
    estimate_class_model(folder / "pairs", *files, LanguageModelSettings(**settings))
    return {row.word: row for row in WORD_CLASSES.read(files[0])}, NGRAMS.read(files[1])


def test_the_classes_of_a_small_grammar_are_its_parts_of_speech(tmp_path):
    random, parts = Random(0), ["the a", "dog cat bird", "runs sleeps"]
    lines = [" ".join(random.choice(words.split()) for words in parts) for _ in range(99)]
    rows, ngrams = estimated(tmp_path, [*lines, "the emu runs"], classes=3)
    members = defaultdict(set)
    for row in rows.values():
        members[row.word_class].add(row.word)
    assert members[rows["dog"].word_class] == {"dog", "cat", "bird", "emu", "<unk>"}
    assert members[rows["a"].word_class] == {"the", "a"}
    assert math.exp(rows["emu"].log_probability) == pytest.approx(1 / 100)
    assert ngrams[-1].words == [
        rows[word].word_class for word in ["<s>", "a", "cat", "runs", "</s>"]
    ]


def test_there_may_be_fewer_words_than_classes(tmp_path):
    rows, ngrams = estimated(tmp_path, ["a b", "a b"])
    assert sorted(row.word_class for row in rows.values()) == ["1", "2", "</s>", "<s>", "<unk>"]
    assert [row.log_probability for row in rows.values()] == [0] * 5
    assert sum(len(row.words) == 1 for row in ngrams) == 5
