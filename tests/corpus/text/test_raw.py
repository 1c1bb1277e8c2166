"""Raw text: its tokens, its case, and the way back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundmt.corpus.text.processor import TextProcessor, learn_casing
from groundmt.corpus.text.tokens import detokenize, is_punctuation, tokenize, with_typed_masks
from groundmt.storage.files import read_lines, split_words


def tokens_of(line, language="en", method="raw"):
    return tokenize([line], method, language, "test")[0]


@pytest.mark.parametrize(
    ("language", "line", "expected"),
    [
        ("en", "A man's (red) T-shirt: $3.50...", "A man ￭'￭ s (￭ red ￭) T-shirt ￭: $￭ 3.50 ￭..."),
        ("fr", "« L'été », dit-il !", "« L ￭'￭ été » ￭, dit-il !"),
        ("zh", "我们喜欢北京的iPhone 7。", "我们 喜欢 北京 的 iPhone 7 。"),
        ("ja", "猫がいる。", "猫 が い る 。"),
        ("en", "It is 北京.", "It is 北京 ￭."),
        ("hi", "लड़की क्\u200dषमा माँगती है।", "लड़की क्\u200dषमा माँगती है ￭।"),
        ("fa", "می\u200cخواهم؟", "می\u200cخواهم ￭؟"),  # noqa: RUF001
    ],
)
def test_tokens_worked_by_hand(language, line, expected):
    assert tokens_of(line, language) == split_words(expected)
    assert detokenize(tokens_of(line, language), language) == " ".join(split_words(line))


@given(st.text() | st.text("ab1 .,-'<>|▁␛￭j\u0301\u200d"))
def test_any_line_comes_back(line):
    assert detokenize(tokens_of(line), "en") == " ".join(split_words(line))


def test_all_of_multi30k_comes_back(real_data):
    for lang in ("en", "de", "fr"):
        lines = read_lines(real_data / f"multi30k/data/task1/raw/val.{lang}.gz")
        back = [detokenize(tokens, lang) for tokens in tokenize(lines, "raw", lang, "val")]
        assert back == [" ".join(split_words(line)) for line in lines]


def test_a_joined_mark_is_still_punctuation():
    assert list(map(is_punctuation, tokens_of("(a)."))) == [True, False, True, True]


def test_a_first_word_takes_its_usual_case_and_output_gets_a_capital():
    training = ["Ein Hund sieht ein Kind.", "Hunde essen Essen.", "Das Essen mag ein Hund."]
    german = TextProcessor("raw", "de", learn_casing(map(tokens_of, training)))
    lines = ["„Ein Hund“", "Hund.", "Essen ist gut", "Xaver", ""]
    found = list(german.read(lines, "test"))
    assert found == [
        ["„￭", "ein", "Hund", "￭“"],
        ["Hund", "￭."],
        [*lines[2].split()],
        ["Xaver"],
        [],
    ]
    assert list(map(german.write, found)) == lines

    lower_cased = TextProcessor("raw", "en", learn_casing([["a", "dog"], ["Max"], ["the", "cat"]]))
    assert lower_cased.write(["a", "cat"]) == "a cat"


@pytest.mark.parametrize("method", ["raw", "pretokenized", "moses", "spacy"])
def test_typed_tags_survive_every_tokeniser(method):
    *tokens, stop = with_typed_masks(tokens_of("a <color> <people>.", method=method))
    assert (tokens, stop.strip("￭")) == (["a", "<color>", "<people>"], ".")
    assert "<dog>" not in with_typed_masks(tokens_of("<dog>", method=method))
