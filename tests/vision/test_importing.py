import json
from base64 import b64encode
from contextlib import suppress

import numpy as np
import pytest
from damage import EDITS, damaged, many
from helpers import write
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from groundmt.grounding.embedding import embed_labels
from groundmt.runtime import InputError
from groundmt.storage.schemas.pictures import OBJECTS
from groundmt.vision.detectors import VisionSettings
from groundmt.vision.extractor import Extractor
from groundmt.vision.importing.bottom_up import BottomUpReader
from groundmt.vision.importing.stages import import_bottom_up, import_padded_objects, import_pool5

SETTINGS = VisionSettings(objects=2)


def packed(values, dtype="<f4"):
    return b64encode(np.array(values, dtype)).decode()


BOXES = packed([[0, 0, 200, 100], [50, 25, 100, 50], [100, 0, 210, 75]])
FEATURES = packed([[1, 2], [3, 4], [5, 6]])
LABELS = packed([0, 1, 2], "<i8"), packed([0.125, 0.25, 0.5])
ATTRIBUTES = packed([0, 1, 0], "<i8"), packed([0.9, 0.9, 0.05])
SIX = "\t".join(["7", "200", "100", "3", BOXES, FEATURES])
TEN = "\t".join(["7", "100", "200", *LABELS, *ATTRIBUTES, "3", BOXES, FEATURES])


@pytest.fixture
def shards(tmp_path):
    return [tmp_path / "objects.parquet"]


@pytest.fixture
def bottom_up(tmp_path, shards):
    def run(text, images="a/7.jpg", missing="error", labelled=True, numbered=False, **settings):
        names = {"labels": "sky\ntv,television\ndog\n", "attributes": "red\r\nold\r\n"}
        files = {key: write(tmp_path / key, names[key]) for key in names if labelled}
        tsv, image_list = write(tmp_path / "f.tsv", text), write(tmp_path / "list", images)
        extractor = VisionSettings(objects=2, **settings).extractor("bottom_up")
        files |= {"numbered_tsv": tsv} if numbered else {"tsv": [tsv]}
        import_bottom_up(image_list, *shards, extractor, missing, **files)
        return [row for shard in shards for row in OBJECTS.read(shard)]

    return run


def test_an_id_that_fits_two_pictures_is_refused(bottom_up):
    with pytest.raises(InputError, match=r"The id 7 could be any of a/7.jpg, b/7.jpg"):
        bottom_up(TEN, images="a/7.jpg\nb/7.jpg", missing="blank")
    named = f"a/7.jpg{TEN[1:]}\nb/7.jpg{TEN[1:]}\n"
    assert [row.image for row in bottom_up(named, "a/7.jpg\nb/7.jpg")] == ["a/7.jpg", "b/7.jpg"]


@pytest.mark.parametrize("text", [TEN, f"\ufeffimg_id\timg_h\r\n{TEN}\r\n\r\n8{TEN}\r\n{TEN}\r\n"])
def test_the_most_confident_objects_are_kept_with_their_names(bottom_up, text):
    boxes = [[0.5, 0, 1, 0.75], [0.25, 0.25, 0.5, 0.5]]
    assert bottom_up(text) == [
        ("a/7.jpg", ["dog", "tv"], [None, "old"], [0.5, 0.25], boxes, [5, 6, 3, 4])
    ]


def test_six_columns_give_objects_but_no_relevance(bottom_up, shards, tmp_path):
    (row,) = bottom_up(SIX, labelled=False)
    assert (row.boxes[1], row.features) == ([0.25, 0.25, 0.5, 0.5], [1, 2, 3, 4])
    with pytest.raises(InputError, match="need the objects' labels"):
        embed_labels(shards, tmp_path / "vectors", "any model")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SIX, "line 1 .* no labels"),
        ("8\t1\n7\t1", "line 2 .* 2 columns.* no whole line for a/7.jpg"),
        (TEN.replace("\t", ","), "line 1 .* 1 columns"),
        (TEN[:-3], "line 1 is not"),
        (TEN.replace("\t3\t", "\t4\t"), "line 1 is not"),
        (TEN.replace("\t100\t", "\t0\t"), "must be positive"),
        (TEN.replace(LABELS[0], packed([0, 1, 3], "<i8")), "id 3 is outside a vocabulary of 3"),
        (TEN.replace(FEATURES, packed([1, 2, 3, 4, 5, 1e6])), "float16"),
        (f"8{TEN}", r"no line for a/7\.jpg.*use `numbered_tsv`"),
    ],
)
def test_a_bad_file_is_refused_and_leaves_no_shard(bottom_up, shards, text, message):
    with pytest.raises(InputError, match=message):
        bottom_up(text)
    assert not any(shard.exists() for shard in shards)


def test_a_line_that_is_cut_anywhere_gives_way_to_a_whole_one(bottom_up):
    whole, other = bottom_up(TEN), TEN.replace("7", "8", 1)
    for cut in (TEN[:length] for length in range(1, len(TEN))):
        assert bottom_up(f"{cut}\n{TEN}") == bottom_up(f"{TEN}\n{cut}") == whole
        found = bottom_up(f"{cut}\n{other}", "7.jpg\n8.jpg", missing="blank")
        assert [row.image for row in found] == ["8.jpg"]
        with pytest.raises(InputError, match=r"line 1 .* no whole line for 7\.jpg"):
            bottom_up(f"{cut}\n{other}", "7.jpg\n8.jpg")


def test_a_picture_without_a_line_may_be_blank(bottom_up):
    assert [row.image for row in bottom_up(TEN, "7.jpg\n8.jpg", missing="blank")] == ["7.jpg"]


def test_pool5_rows_follow_the_image_list(tmp_path, shards):
    array, image_list = tmp_path / "val.npy", write(tmp_path / "list", "b.jpg\na.jpg#5\nb.jpg\n")

    def run(values):
        np.save(array, values)
        import_pool5(array, image_list, *shards, SETTINGS.extractor("pool5"))
        return {row.image: row.features for shard in shards for row in OBJECTS.read(shard)}

    assert run(np.array([[1, 2], [3, 4], [1, 2]], ">f4")) == {"b.jpg": [1, 2], "a.jpg": [3, 4]}
    with pytest.raises(InputError, match=r"each of the 3 lines .* shape \(2, 2\)"):
        run(np.ones((2, 2)))
    with pytest.raises(InputError, match=r"not a \.npy file of numbers"):
        run(np.array([{}, {}, {}]))


def test_numbered_ids_are_lines_of_the_image_list_and_never_names(bottom_up):
    other = TEN.replace(FEATURES, packed([[0, 0], [0, 0], [9, 9]]))
    rows = bottom_up(f"1{other[1:]}\n0{TEN[1:]}\n", "1.jpg\n0.jpg\n", numbered=True)
    assert {row.image: row.features[0] for row in rows} == {"1.jpg": 5, "0.jpg": 9}


def test_a_numbered_file_of_a_larger_set_is_refused(bottom_up):
    with pytest.raises(InputError, match=r"line 2 has the id '1'.*from 0 to 0.*another set"):
        bottom_up(f"0{TEN[1:]}\n1{TEN[1:]}\n", numbered=True)


def test_one_object_for_each_name_lets_a_less_confident_one_in(bottom_up):
    two_dogs = TEN.replace(LABELS[0], packed([0, 2, 2], "<i8"))
    (row,) = bottom_up(two_dogs, one_per_name=True)
    assert (row.labels, row.features) == (["dog", "sky"], [5, 6, 1, 2])
    with pytest.raises(InputError, match="needs the objects' names"):
        bottom_up(SIX, labelled=False, one_per_name=True)


@pytest.fixture
def padded(tmp_path, shards):
    def run(values, *names, **settings):
        np.save(tmp_path / "a.npy", values)
        lines = (json.dumps({"obj_category": each, "box": []}) for each in names)
        labels = write(tmp_path / "a.json", "\r\n".join([*lines, "", ""])) if names else None
        image_list = write(tmp_path / "list", "b.jpg\na.jpg#5\n")
        extractor = VisionSettings(**settings).extractor("bottom_up")
        import_padded_objects(tmp_path / "a.npy", image_list, *shards, extractor, labels)
        return {r.image: (r.labels, r.attributes, r.features) for r in OBJECTS.read(*shards)}

    return run


PADDED = np.array([[[1, 2], [3, 0], [0, 0]], [[0, 0]] * 3], float)


@pytest.mark.parametrize("names", [["light blue shirt", "shirt"], "light blue\xa0shirt|| shirt"])
def test_the_authors_arrays_lose_their_padding_and_get_their_names(padded, names):
    found = padded(PADDED, names, [])
    assert found == {
        "b.jpg": (["shirt"] * 2, ["light blue", None], [1, 2, 3, 0]),
        "a.jpg": ([], [], []),
    }
    assert padded(PADDED, names, [], one_per_name=True)["b.jpg"][2] == [1, 2]


def test_the_two_columns_after_res5_are_no_features(padded):
    assert len(padded(np.ones((2, 1, 2050), np.float32))["a.jpg"][2]) == 2048


@pytest.mark.parametrize(
    ("values", "names", "message"),
    [
        (PADDED[:1], [], r"each of the 2 lines .* shape \(1, 3, 2\)"),
        (PADDED[:, 0], [], "one matrix"),
        (PADDED, [["a", "b"]], "1 lines in"),
        (PADDED, [["a"], []], "line 1 names 1 objects, but the array has 2"),
        (PADDED, [["a", "b"], 7], "line 2 must be JSON like"),
    ],
)
def test_arrays_that_do_not_fit_their_lists_are_refused(padded, shards, values, names, message):
    with pytest.raises(InputError, match=message):
        padded(values, *names)
    assert not shards[0].exists()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers")


def bottom_up_line(features):
    boxes = np.tile(np.array([0, 0, 4, 8], "<f4"), len(features))
    return b"\t".join([b"7\t8\t8\t%d" % len(features), b64encode(boxes), b64encode(features)])


def read_bottom_up(folder, content):
    reader = BottomUpReader(Extractor(name="bottom_up", objects=20), None, None)
    return list(reader.read([write(folder / "f.tsv", content)], {"7": "7.jpg"}))


@given(arrays("<f4", st.tuples(st.integers(1, 4), st.integers(1, 4))))
def test_bottom_up_features_survive(folder, features):
    (row,) = read_bottom_up(folder, bottom_up_line(features))
    np.testing.assert_array_equal(row.features, features.ravel())
    assert row.boxes == [[0, 0, 0.5, 1]] * len(features)


@many
@given(EDITS)
def test_damaged_bottom_up_features(folder, edits):
    with suppress(InputError):
        for row in read_bottom_up(folder, damaged(bottom_up_line(np.ones((2, 3), "<f4")), edits)):
            assert len(row.features) >= len(row.boxes) == len(row.labels) > 0
            assert all(0 <= edge <= 1 for box in row.boxes for edge in box)
