import gzip
import math
from collections import Counter
from contextlib import suppress

import kenlm
import numpy as np
import pytest
from damage import EDITS, WORDS, damaged, many
from helpers import write, write_ngrams
from hypothesis import given, settings
from hypothesis import strategies as st

from groundmt.btg.database import scratch_database
from groundmt.btg.lm.arpa import export_arpa, import_arpa, read_arpa
from groundmt.btg.lm.automaton import LanguageModel
from groundmt.btg.lm.counting import count_ngrams
from groundmt.corpus.encoding import BEGIN, END, Ragged, Vocabulary
from groundmt.corpus.text.tokenizers import tokenize
from groundmt.corpus.text.tokens import escape
from groundmt.runtime import InputError
from groundmt.storage.files import read_lines
from groundmt.storage.schemas.phrase_based import NGRAMS


def estimated(folder, lines, order, prune=False):
    sentences = tokenize(lines, "pretokenized", "de", "test")
    write_ngrams(folder / "ngrams", sentences, order, prune)
    export_arpa(folder / "ngrams", folder / "lm.arpa")
    return NGRAMS.read(folder / "ngrams")


def test_bigrams_worked_by_hand(tmp_path, caplog):
    rows = {" ".join(row.words): row for row in estimated(tmp_path, ["a b", "a"], 2)}
    assert "Too little data" in caplog.text
    # a, b and </s> follow 1, 1 and 2 distinct words. Discounts free half, for four words.
    assert 10 ** rows["<unk>"].log10_probability == pytest.approx(1 / 8)
    assert 10 ** rows["b"].log10_probability == pytest.approx(0.5 / 4 + 1 / 8)
    assert 10 ** rows["a b"].log10_probability == pytest.approx(0.5 / 2 + 0.5 * 0.25)
    assert 10 ** rows["a"].log10_backoff == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(5))
def test_ngrams_counted_in_parts_are_those_of_a_plain_count(seed, monkeypatch):
    monkeypatch.setattr("groundmt.btg.lm.counting._SENTENCES_AT_ONCE", 7)
    random = np.random.default_rng(seed)
    rows = [random.integers(3, 7, random.integers(0, 9)).tolist() for _ in range(60)]
    sentences = [(BEGIN, *row, END) for row in rows]
    counts = Counter(
        words[i : i + n]
        for n in range(1, 6)
        for words in sentences
        for i in range(len(words) - n + 1)
    )
    predecessors = Counter(ngram[1:] for ngram in counts)
    with scratch_database(100) as database:
        count_ngrams(database, Ragged.of(rows), 5)
        found = [row for n in range(1, 6) for row in database.sql(f"FROM ngrams{n}").fetchall()]
    assert sorted(found) == sorted(
        (*ngram, count, predecessors[ngram] or count) for ngram, count in counts.items()
    )


def test_pruning_leaves_out_the_long_ngrams_that_occur_once(tmp_path):
    rows = estimated(tmp_path, ["a b c", "a b", "c b c"], 4, prune=True)
    assert {" ".join(row.words) for row in rows if len(row.words) > 2} == {"<s> a b", "b c </s>"}
    assert ["c", "b"] in [row.words for row in rows]


@pytest.mark.parametrize(
    ("lines", "prune"),
    [
        (["a b c a", "b a", "<s> ||| a", "c c c c b"], False),
        (["a b c a", "a b c", "a b a", "b a", "c c c c c b"], True),
        (["a"], False),
    ],
)
def test_kenlm_finds_that_every_context_sums_to_one(tmp_path, lines, prune):
    rows = estimated(tmp_path, lines, 4, prune)
    model = kenlm.Model(str(tmp_path / "lm.arpa"))
    words = [row.words[0] for row in rows if len(row.words) == 1 and row.words != ["<s>"]]
    for context in ("", "a", "a b", "c c c", "b b"):
        last = [list(model.full_scores(f"{context} {word}", eos=False))[-1][0] for word in words]
        assert sum(10**score for score in last) == pytest.approx(1, abs=1e-5)


def test_arpa_survives_a_round_trip_as_windows_would_save_it(tmp_path):
    rows = estimated(tmp_path, ["a <s> b", "||| é </s> <unk>"], 3)
    saved = b"\xef\xbb\xbf" + (tmp_path / "lm.arpa").read_bytes().replace(b"\n", b"\r\n").strip()
    import_arpa(write(tmp_path / "lm.gz", gzip.compress(saved)), tmp_path / "again")
    assert NGRAMS.read(tmp_path / "again") == rows


ARPA = r"""\data\
ngram 1=3
ngram 2=1
\1-grams:
-99 <s> -1
-1 </s>
-1 a -1
\2-grams:
-1 <s> a
\end\
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-1 <s> a", "x <s> a", "line 9"),
        ("-1 <s> a", "nan <s> a", "line 9: a log probability"),
        ("-1 <s> a", "-1 a", "line 9: expected"),
        ("-1 <s> a", "-1 b a", "line 9: .* not listed"),
        ("-1 <s> a\n", "", "not a whole ARPA file"),
        ("-1 </s>", "-1 a", "line 7: .* twice"),
        ("-1 a -1", "-1 é -1\n-1 e\u0301 -1", "line 8: .* two Unicode forms"),
        ("</s>", "b", "lacks <s> or </s>"),
        ("2-grams", "3-grams", "line 8: sections"),
    ],
)
def test_a_malformed_arpa_file_is_refused(tmp_path, old, new, message):
    assert len(read_arpa(write(tmp_path / "good", ARPA))) == 5
    with pytest.raises(InputError, match=message):
        read_arpa(write(tmp_path / "bad", ARPA.replace(old, new)))


@pytest.mark.parametrize("word", ["10\xa0000", "1\u30002", "\xa0", "a\x85"])
def test_only_spaces_and_tabs_end_a_word_of_an_arpa_file(tmp_path, word):
    rows = read_arpa(write(tmp_path / "lm", ARPA.replace(" a", f"\t{word}")))
    assert rows[-2:] == [([word], -1, -1), (["<s>", word], -1, 0)]


def test_every_entry_matches_lmplz(tmp_path, real_data, multi30k):
    ours = {
        tuple(row.words): row[1:]
        for row in estimated(tmp_path, read_lines(multi30k("val", "de")), 4)
    }
    theirs = read_arpa(real_data / "reference/val.de.4gram.arpa.gz")
    assert len(ours) == len(theirs)
    worst = max(math.dist(ours[tuple(row.words)], row[1:]) for row in theirs)
    assert worst < 1e-5


def test_counts_and_perplexity_match_kenlm_on_multi30k(tmp_path, multi30k):
    rows = estimated(tmp_path, read_lines(multi30k("train", "de")), 4)
    assert list(Counter(len(row.words) for row in rows).values()) == [18725, 95945, 189550, 249575]
    model, val = kenlm.Model(str(tmp_path / "lm.arpa")), read_lines(multi30k("val", "de"))
    words = sum(len(line.split()) + 1 for line in val)
    assert 10 ** (-sum(map(model.score, val)) / words) == pytest.approx(50.406, abs=1e-3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers")


@settings(max_examples=25)
@given(st.lists(WORDS, min_size=1, max_size=4), st.integers(2, 4))
def test_an_arpa_file_survives(folder, sentences, order):
    write_ngrams(folder / "ngrams", [list(map(escape, words)) for words in sentences], order)
    export_arpa(folder / "ngrams", folder / "arpa")
    import_arpa(folder / "arpa", folder / "again")
    assert NGRAMS.read(folder / "again") == NGRAMS.read(folder / "ngrams")


@pytest.fixture(scope="module")
def arpa(folder):
    write_ngrams(folder / "whole", [["a", "b"], ["b", "b", "c"]], 3)
    export_arpa(folder / "whole", folder / "whole.arpa")
    return (folder / "whole.arpa").read_bytes()


@many
@given(EDITS)
def test_a_damaged_arpa_file_is_refused_or_safe_for_compiled_code(folder, arpa, edits):
    with suppress(InputError):
        NGRAMS.write(folder / "ngrams", read_arpa(write(folder / "arpa", damaged(arpa, edits))))
        model = LanguageModel.read(folder / "ngrams", Vocabulary())
        assert np.isfinite([*model.edges["value"], *model.contexts["backoff"]]).all()
        assert np.count_nonzero(model.edges["key"] >> 32 == 1) == model.known_words
