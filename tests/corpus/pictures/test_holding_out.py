import pytest
from helpers import write

from groundmt.corpus.laying_out import ParallelFiles, read_parallel
from groundmt.corpus.pictures.holding_out import hold_out_pictures
from groundmt.corpus.settings import HoldOutSettings
from groundmt.runtime import InputError

# Each picture has two captions. An echo repeats one, for a picture that has no file.
ROWS = [(f"caption {n} of {n // 2}", f"{n // 2}.jpg") for n in range(20)]
ECHOES = [(caption.upper(), "gone.jpg") for caption, _ in ROWS]


def files(folder, name):
    texts = [folder / f"{name}.{lang}" for lang in ("en", "de")]
    return ParallelFiles(texts=texts, image_list=folder / f"{name}.images")


def held_out(folder, rows, **settings):
    """The rows of the training set and of the test."""
    for lang, column in {"en": 0, "de": 0, "images": 1}.items():
        write(folder / f"given.{lang}", "\n".join(row[column] for row in rows))
    for number in range(10):
        write(folder / f"photos/{number}.jpg", b"")
    given = files(folder, "given")
    train, _, test = laid_out = [files(folder, name) for name in ("train", "val", "test")]
    settings = HoldOutSettings(**{"pictures": 3, **settings})
    hold_out_pictures((given, given, None), laid_out, [folder / "photos"], settings)
    return [{(row.texts[0], row.image) for row in read_parallel(each)} for each in (train, test)]


def test_a_picture_leaves_training_with_all_its_captions_and_their_repeats(tmp_path):
    training, test = held_out(tmp_path, ROWS + ECHOES)
    assert (len(test), len({image for _, image in test})) == (6, 3)
    assert training == {*ROWS, *ECHOES} - test - {(text.upper(), "gone.jpg") for text, _ in test}


def test_the_draw_follows_from_the_seed_and_not_from_the_order(tmp_path):
    drawn = held_out(tmp_path, ROWS)
    assert held_out(tmp_path, ROWS[::-1]) == drawn != held_out(tmp_path, ROWS, seed=2)


def test_too_few_pictures_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"10 training pictures .* too few to hold out 10"):
        held_out(tmp_path, ROWS, pictures=10)
