"""One language, however its code is spelt, picks the tokeniser and the casing."""

import logging
import re

import pytest
from helpers import write

from groundmt.corpus.pairing import pair_sentences
from groundmt.corpus.settings import CleaningSettings
from groundmt.corpus.text.casing import learn_casing
from groundmt.corpus.text.languages import language_of
from groundmt.corpus.text.processor import TextProcessor
from groundmt.corpus.text.stage import tokenize_set
from groundmt.corpus.text.tokens import to_text
from groundmt.storage.model_folder import Casing
from groundmt.storage.schemas.text import PAIRS


def words(line, code, method="raw", **options):
    (tokens,) = TextProcessor(method, code, **options).read([line], "test")
    return tokens


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        ("zh zh-CN zh_cn ZH cmn cmn_Hans zho_Hans chi", ("zh", "Hans")),
        ("ja ja-JP jpn jpn_Jpan", ("ja", "Jpan")),
        ("pt pt_BR por", ("pt", "Latn")),
        ("de deu_Latn ger de-CH", ("de", "Latn")),
        ("tl", ("tl", "Latn")),
        ("complex", ("complex", "Latn")),
    ],
)
def test_codes_as_others_write_them(codes, expected):
    assert set(map(language_of, codes.split())) == {expected}


@pytest.mark.parametrize("method", ["raw", "spacy"])
@pytest.mark.parametrize("code", ["zh", "zh-CN", "cmn", "zho_Hans"])
def test_every_code_of_chinese_is_segmented(code, method):
    assert words("我们喜欢北京。", code, method) == ["我们", "喜欢", "北京", "。"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("tha", "ฉัน|ชอบ|แมว| |65| |ตัว"),
        ("lo-LA", "ຂ້ອຍ|ມັກ|ແມວ"),
        ("khm_Khmr", "ខ្ញុំ|ចូលចិត្ត|ឆ្មា|។"),
        ("my", "ကျွန်တော်|ထမင်းစား|တယ်|။"),
    ],
)
def test_southeast_asian_text_is_segmented_and_keeps_its_spaces(code, expected):
    line, pieces = expected.replace("|", ""), expected.split("|")
    assert [to_text([token]) for token in words(line, code)] == pieces
    assert TextProcessor("raw", code).write(words(line, code)) == line
    assert words(line, code, side="source") == [piece for piece in pieces if piece != " "]


@pytest.mark.parametrize("method", ["raw", "pretokenized", "moses", "spacy"])
@pytest.mark.parametrize("code", ["en", "tr", "fa", "hi"])
def test_no_tokeniser_cuts_a_word_at_a_mark_a_joiner_or_a_dotted_i(code, method):
    given = ["می\u200cخواهم", "auf\u200clage", "क्\u200dषमा", "അവന്\u200d", "ǂa", "DİN"]
    assert words(" ".join(given), code, method) == [
        *given[:-1],
        "din" if method == "moses" else "DİN",
    ]


@pytest.mark.parametrize(
    ("code", "word", "written"),
    [
        ("tr", "inanıyorum", "İnanıyorum"),
        ("tur_Latn", "ılık", "Ilık"),
        ("nl-BE", "ijs", "IJs"),
        ("de", "ijs", "Ijs"),
        ("de", "iPhone", "iPhone"),
        ("de", "dog@example.org", "dog@example.org"),
    ],
)
def test_a_first_word_is_cased_as_its_language_does(code, word, written):
    casing = learn_casing([["X", word, "x"]], language_of(code))
    processor = TextProcessor("raw", code, casing)
    assert processor.write([word, "x"]) == f"{written} x"
    assert words(f"{written} x", code, casing=casing) == [word, "x"]


@pytest.mark.parametrize(
    ("method", "code", "line", "expected"),
    [
        ("raw", "cmn", "我们喜欢北京。", "我们喜欢北京 ￭。"),
        ("raw", "zh-TW", "我们喜欢北京。", "我们 喜欢 北京 。"),
        ("raw", "th", "ฉันชอบแมว", "ฉันชอบแมว"),
        ("raw", "en", "a’s %s x@y.org &amp;", "a ￭’￭ s %￭ s x ￭@￭ y ￭.￭ org &￭ amp ￭;"),
        ("moses", "tr", "İz a\u200cb", "i \u0307 z a \u200c b"),
        ("spacy", "ja", "猫がいる。", "猫がいる 。"),
        ("raw", "ja", "猫がいる。", "猫 が い る 。"),
    ],
)
def test_the_first_rules_give_the_tokens_of_release_1e4f950(method, code, line, expected):
    assert words(line, code, method, side="source", rules=1) == expected.split()


def test_the_first_rules_case_all_languages_and_words_alike():
    turkish = TextProcessor("raw", "tr", Casing(lower="", capitalized=True), rules=1)
    assert [turkish.write([word]) for word in ("iz", "iPhone")] == ["Iz", "IPhone"]


@pytest.mark.parametrize(
    ("code", "method", "train", "val", "warning"),
    [
        ("cn", "raw", "我今天想去北京", "我今天想去北京", "No segmenter is known for 'cn'"),
        ("zh", "pretokenized", "我今天想去北京", "我今天想去北京", "no spaces .* `tokenizer: raw`"),
        ("en", "pretokenized", "a dog .", "A dog.", "100% of the en words of val .* tokenising"),
        ("en", "raw", "a dog", "ein Hund", "100% of the en words of val .* swapped"),
        ("en", "raw", "a b c d", "a b c e", "25% of the en words of val .* too little"),
        ("en", "raw", "a b c d e", "a b c d f", None),
        ("zh", "raw", "我今天想去北京", "我今天想去北京", None),
    ],
)
def test_unsegmented_text_and_many_unknown_words_get_a_warning_with_a_cause(
    tmp_path, caplog, code, method, train, val, warning
):
    roles = {"train": (CleaningSettings(), None), "val": (None, tmp_path / "train")}
    for (split, role), source in zip(roles.items(), (train, val), strict=True):
        for lang, line in ((code, source), ("de", "ein Hund")):
            text = write(tmp_path / "text", line)
            tokenize_set(text, text, tmp_path / lang, split, "train", lang, method)
        pair_sentences(tmp_path / code, tmp_path / "de", tmp_path / split, *role)
    found = PAIRS.about(tmp_path / "val")["warnings"]
    assert [bool(re.search(warning, each)) for each in found] == ([True] if warning else [])
    assert {*found} <= {r.getMessage() for r in caplog.records if r.levelno == logging.WARNING}
