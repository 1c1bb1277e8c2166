import gzip
import logging
import unicodedata

import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from groundmt.corpus.encoding import RESERVED
from groundmt.corpus.pairing import pair_sentences
from groundmt.corpus.sentence_files import read_sentences
from groundmt.corpus.settings import CleaningSettings
from groundmt.corpus.text.stage import tokenize_set
from groundmt.corpus.text.tokenizers import tokenize
from groundmt.corpus.text.tokens import MASKS, escape, is_punctuation, to_text
from groundmt.runtime import InputError
from groundmt.storage.files import read_lines
from groundmt.storage.schemas.text import PAIRS, SENTENCES

CLEAN = "un café noir\n\nla fin\n"


def words_of(path, method="pretokenized", language="fr"):
    return tokenize(read_lines(path), method, language, path)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.rstrip("\n"),
        CLEAN.replace("\n", "  \n "),
        unicodedata.normalize("NFD", CLEAN),
        *(CLEAN.replace(" ", space) for space in "\t\xa0\r\u2028\x85\f\v"),
    ],
)
@pytest.mark.parametrize("name", ["text", "l'été 1.gz", "TEXT.GZ"])
def test_a_file_as_users_save_it_reads_like_the_clean_one(tmp_path, saved, name):
    content = saved.removesuffix(" ").encode()
    path = write(tmp_path / name, gzip.compress(content) if "." in name else content)
    assert words_of(path) == [["un", "café", "noir"], [], ["la", "fin"]]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_other_encodings_are_refused(tmp_path, encoding):
    with pytest.raises(InputError, match=r"text, line 1: .* Save the file as UTF-8"):
        read_lines(write(tmp_path / "text", CLEAN.encode(encoding)))


def test_a_truncated_archive_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*text\.gz"):
        read_lines(write(tmp_path / "text.gz", gzip.compress(CLEAN.encode())[:-9]))


@pytest.mark.parametrize("line", ["w " * 2001, "w" * 50_001])
def test_a_line_past_the_limit_is_refused(tmp_path, line):
    with pytest.raises(InputError, match="line 2: the limit is 2000 words"):
        words_of(write(tmp_path / "text", f"{'w ' * 2000}\n{line}"))


@given(
    st.lists(st.sampled_from([*"␛<|▁elpu>", *RESERVED, *MASKS.values()]), min_size=1).map("".join)
)
def test_escaping_is_reversible_and_clears_the_reserved_characters(word):
    assert to_text([escape(word)]) == word
    assert not set(escape(word)) & set("<|▁")


def test_punctuation():
    marks = [",", "。", "\uff0c", "«", "...", "&quot;", "&#91;", "&apos;", "&amp;"]
    words = ["&apos;s", "t-shirt", "3.5", "$", "+", escape("|"), "<s>", "&copy"]
    assert [token for token in marks + words if is_punctuation(token)] == marks


@pytest.mark.parametrize(
    ("method", "language", "line", "expected"),
    [
        ("moses", "en", "A man's “hat” fell.", "a man &apos;s &quot; hat &quot; fell ."),
        ("spacy", "en", "Don't stop.", "Do n't stop ."),
        ("spacy", "zh", "我们喜欢北京。", "我们 喜欢 北京 。"),
        ("spacy", "mai", "(क्\u200dष नमस्ते), …", "( क्\u200dष नमस्ते ) , …"),
    ],
)
def test_tokenizers(method, language, line, expected):
    assert tokenize([line], method, language, "test") == [expected.split()]


def test_moses_tokenizer_follows_multi30k(real_data, multi30k):
    raw = words_of(real_data / "multi30k/data/task1/raw/val.en.gz", "moses", "en")
    same = sum(a == b for a, b in zip(raw, words_of(multi30k("val", "en")), strict=True))
    assert same >= 0.99 * len(raw)


def read_corpus(folder, source, target):
    """The pairs of a training set, and of a val with the same text."""
    texts = {"en": write(folder / "text.en", source), "de": write(folder / "text.de", target)}
    roles = {"train": (CleaningSettings(max_words=12), None), "val": (None, folder / "train")}
    for split, role in roles.items():
        for lang, text in texts.items():
            sentences = folder / f"{split}.{lang}"
            tokenize_set(text, texts["en"], sentences, split, "train", lang, "pretokenized")
        pair_sentences(folder / f"{split}.en", folder / f"{split}.de", folder / split, *role)
    return PAIRS.read(folder / "train") + PAIRS.read(folder / "val")


def test_unusable_training_pairs_are_dropped_by_id_and_reported(tmp_path, caplog):
    caplog.set_level(logging.INFO, "groundmt")
    pairs = read_corpus(
        tmp_path, f"NA\n\n{'w ' * 13}\nb\nNA\n", f"null\nx\nx x\n{'x ' * 10}\nnull\n"
    )
    assert [pair.id for pair in pairs] == ["train:1", "train:5", *(f"val:{n}" for n in range(1, 6))]
    assert (pairs[0].source, pairs[0].target) == (["NA"], ["null"])
    for message in (
        "1 training pairs with an empty side, at lines 2",
        "of over 12 words, at lines 3",
        "length ratio over 9, at lines 4",
        "1 repeat an earlier one",
        "Only 2 training pairs",
    ):
        assert message in caplog.text


def test_unequal_files_are_refused_with_each_count(tmp_path):
    with pytest.raises(InputError, match=r"2 lines in .*text\.en\n  1 lines in .*text\.de"):
        read_corpus(tmp_path, "a\nb\n", "x\n")
    assert len(SENTENCES.read(tmp_path / "train.en")) == 2
    assert not (tmp_path / "train.de").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("\n", "\r"), "old Mac line ends.* LF or CRLF"),
        (CLEAN.encode("utf-16"), "it is UTF-16"),
        (CLEAN.encode("utf-16-le"), "it is probably UTF-16"),
        (gzip.compress(CLEAN.encode(), mtime=0), r"gzipped, but not named \.gz"),
        (b"%PDF-1.4\n\xe2\xe3", "line 2: .*it is a PDF"),
        (
            '\ufeff<?xml version="1.0"?>\n<a>b</a>\n',
            "line 1: this is XML or SGML.* one on each line",
        ),
        ('\n<srcset setid="news">\n<seg id="1">a</seg>\n', "line 2: this is XML or SGML"),
        ('<seg id="1">a</seg>\n', "this is XML or SGML"),
        ("<talk>\n<p>a dog</p>\n</talk>\n\n", "this is XML or SGML"),
        ('{"text": "a dog"}\n', "this is JSON"),
    ],
)
def test_a_file_that_is_no_plain_text_is_told_what_it_is(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_sentences(write(tmp_path / "text", content))


def test_a_sentence_may_start_with_markup_or_a_placeholder(tmp_path):
    for line in ("<b>Save</b> it", "<s> a", "{name} is here"):
        assert read_sentences(write(tmp_path / "text", line)) == [line]


def test_a_blank_last_line_is_named_as_the_difference(tmp_path):
    with pytest.raises(InputError, match=r"only difference is a blank last line.* in .*text\.de\."):
        read_corpus(tmp_path, "a\nb\n", "x\ny\n \r\n")
    with pytest.raises(InputError, match=r"3 lines in .*text\.de$"):
        read_corpus(tmp_path, "a\nb\n", "x\n\ny\n")
