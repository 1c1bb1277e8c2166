import pytest
from helpers import write

from groundmt.corpus.drawn_splits import SplitArchive
from groundmt.corpus.formats.reading import CorpusRow
from groundmt.corpus.settings import SplittingSettings
from groundmt.corpus.splitting import split_rows
from groundmt.runtime import InputError
from groundmt.storage.schemas.text import DRAWN_SPLIT


@pytest.fixture
def split(tmp_path):
    def run(rows, names=("val", "test"), memory="drawn", folders=(), **settings):
        return split_rows(
            rows,
            list(names),
            SplittingSettings(**settings),
            SplitArchive(tmp_path / memory, tmp_path / f"before {memory}"),
            folders,
        )

    return run


def numbered(start, end):
    return [CorpusRow([f"source {n}", f"target {n}"], f"{n}.jpg") for n in range(start, end)]


def numbers(rows):
    return [int(row.image.removesuffix(".jpg")) for row in rows]


def test_a_seed_draws_the_same_pairs_in_every_release(split):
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
        "Dropped 3 pairs that repeat a val or test sentence or picture, at rows 101, 102"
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
        else CorpusRow([f"alone {n}", "" if n % 8 == 7 else f"allein {n}"], "")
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


@pytest.mark.parametrize(
    "twin",
    [
        lambda n: CorpusRow([f"Source  {n} .", f"other {n}"], f"other{n}.jpg"),
        lambda n: CorpusRow([f"other {n}", f"«TARGET» {n}!"], f"other{n}.jpg"),
        lambda n: CorpusRow([f"other {n}", f"anders {n}"], f"{n}"),
        lambda n: CorpusRow([f"other {n}", f"anders {n}"], f"deep/{n}.jpg"),
    ],
)
def test_a_pair_and_its_near_repeat_stay_in_one_set(split, tmp_path, twin):
    for n in range(50):
        write(tmp_path / f"photos/deep/{n}.jpg", "")
    for part in split([*numbered(0, 50), *map(twin, range(50))], folders=[tmp_path / "photos"]):
        pairs = sorted(row.texts[0].split()[1] for row in part)
        assert pairs
        assert pairs[::2] == pairs[1::2]


def test_every_split_comes_back_with_its_settings_or_its_corpus(split):
    split(numbered(0, 100))
    grown = split(numbered(0, 300))
    assert grown != split(numbered(0, 300), memory="a")
    other_size, of_a_part = split(numbered(0, 300), size=50), split(numbered(100, 140))
    assert split(numbered(0, 301))[1:] == grown[1:]
    assert split(numbered(0, 300), size=50) == other_size
    assert split(numbered(100, 140)) == of_a_part


def test_a_split_of_release_7795ad6_keeps_its_training_set(split, tmp_path):
    train, val, test = split(numbered(0, 100))
    drawn = DRAWN_SPLIT.read(tmp_path / "drawn")
    DRAWN_SPLIT.write(tmp_path / "old", drawn, settings=SplittingSettings(), notes=[])
    rows = [*numbered(0, 100), near := CorpusRow([f"{test[0].texts[0]} .", "new"], "new.jpg")]
    assert split(rows, memory="old") == split(rows, memory="old") == [[*train, near], val, test]
    assert split(rows) == [train, val, test]
