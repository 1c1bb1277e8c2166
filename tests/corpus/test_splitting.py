import pytest

from groundmt.corpus.formats.reading import CorpusRow
from groundmt.corpus.settings import SplittingSettings
from groundmt.corpus.splitting import split_rows
from groundmt.runtime import InputError


@pytest.fixture
def split(tmp_path):
    def run(rows, names=("val", "test"), memory="drawn", **settings):
        return split_rows(rows, list(names), SplittingSettings(**settings), tmp_path / memory)

    return run


def numbered(start, end):
    return [CorpusRow([f"source {n}", f"target {n}"], f"{n}.jpg") for n in range(start, end)]


def numbers(rows):
    return [int(row.image.removesuffix(".jpg")) for row in rows]


def test_a_first_split_is_that_of_release_1e4f950(split):
    _, val, test = split(numbered(0, 50))
    assert (numbers(val), numbers(test)) == ([15, 23, 25, 30, 37], [3, 6, 27, 28, 49])


def test_appended_pairs_go_to_training_unless_they_repeat_a_source_or_picture(split, caplog):
    train, val, test = split(numbered(0, 100))
    repeats = [
        CorpusRow([test[0].texts[0].upper(), "another"], "new.jpg"),
        CorpusRow(["new", "neu"], f"{val[0].image}#xywh=0,0,1,1"),
        test[1],
    ]
    grown = split([*numbered(0, 100), *repeats, *numbered(100, 400), train[0]])
    assert grown == [[*train, *numbered(100, 400), train[0]], val, test]
    assert (
        "Dropped 3 pairs that repeat a val or test source or picture, at rows 101, 102"
        in caplog.text
    )


def test_a_test_pair_is_found_again_when_it_moves_or_its_translation_is_corrected(split):
    train, val, test = split(numbered(0, 100))
    rival = CorpusRow([test[0].texts[0], "put before it"], test[0].image)
    corrected = CorpusRow([test[1].texts[0], "corrected"], test[1].image)
    edited = [rival, *val, test[0], corrected, *test[3:], *train]
    assert split(edited) == [train, val, [test[0], corrected, *test[3:]]]
    assert split(numbered(0, 100)) == [train, val, test]


def test_a_further_test_takes_from_training_alone_and_a_removed_one_can_come_back(split):
    _, val, test = split(numbered(0, 100))
    rows = numbered(0, 200)
    train, same_val, further, same_test = split(rows, ["val", "further", "test"])
    assert (same_val, same_test, len(further)) == (val, test, 20)
    assert sorted([*train, *val, *further, *test]) == sorted(rows)
    assert sorted(split(rows, ["val", "further"])[0]) == sorted([*train, *test])
    assert split(rows)[2] == test


def test_new_settings_or_another_corpus_are_split_as_in_an_empty_folder(split, caplog):
    split(numbered(0, 100))
    assert split(numbered(0, 200), seed=2) == split(numbered(0, 200), memory="a", seed=2)
    assert not caplog.text
    assert split(numbered(190, 400), seed=2) == split(numbered(190, 400), memory="b", seed=2)
    assert "lost most of the pairs of test, so that is drawn anew" in caplog.text


def test_a_size_that_leaves_almost_no_training_data_gets_a_warning(split, caplog):
    split(numbered(0, 100), size=20)
    assert not caplog.text
    split(numbered(0, 100), size=48)
    assert "Only 4 pairs are left for training, since 96 are split off" in caplog.text


def test_a_split_keeps_equal_sources_and_pictures_together_and_follows_its_seed(split):
    examples = [
        CorpusRow([f"{'Ss'[n % 2]}entence {n // 2}", f"Satz {n}"], f"{(n + 1) // 2}#xywh={n},0,1,1")
        if n % 8 < 6
        else CorpusRow([f"alone {n}", "" if n % 8 == 7 else "allein"], "")
        for n in range(400)
    ]
    parts = split(examples)
    assert [len(part) for part in parts] == [320, 40, 40]
    assert sorted(example for part in parts for example in part) == sorted(examples)
    for key in (lambda e: e.texts[0].lower(), lambda e: e.image.partition("#")[0]):
        keys = [{key(example) for example in part} - {""} for part in parts]
        assert sum(map(len, keys)) == len(set.union(*keys))
    assert all(example.texts[1] for example in parts[1] + parts[2])
    assert parts == split(examples, memory="other")
    assert parts != split(examples, seed=2)


def test_three_sentences_can_be_split_and_two_cannot(split):
    examples = [CorpusRow([word, word], "") for word in "aabbcc"]
    assert [len(part) for part in split(examples, size=9)] == [2, 2, 2]
    with pytest.raises(InputError, match="too few distinct"):
        split(examples[:4])
