from base64 import b64encode

import numpy as np
import pytest
from helpers import write

from groundmt.artifacts import OBJECTS
from groundmt.errors import InputError
from groundmt.grounding.embedding import embed_labels
from groundmt.settings.stages import VisionSettings
from groundmt.vision.extractor import Extractor
from groundmt.vision.importing import import_bottom_up, import_pool5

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
    return [tmp_path / "objects" / f"{shard}.parquet" for shard in range(2)]


@pytest.fixture
def bottom_up(tmp_path, shards):
    def run(text, images="a/7.jpg", missing="error", labelled=True):
        names = {"labels": "sky\ntv,television\ndog\n", "attributes": "red\r\nold\r\n"}
        files = {key: write(tmp_path / key, names[key]) for key in names if labelled}
        tsv, image_list = write(tmp_path / "f.tsv", text), write(tmp_path / "list", images)
        extractor = Extractor.named("bottom_up", SETTINGS)
        import_bottom_up([tsv], [image_list], shards, extractor, missing, **files)
        return [row for shard in shards for row in OBJECTS.read(shard)]

    return run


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
        (f"{TEN}\n7\t1", "line 2 .* 2 columns"),
        (TEN[:-3], "line 1 is not"),
        (TEN.replace("\t3\t", "\t4\t"), "line 1 is not"),
        (TEN.replace("\t100\t", "\t0\t"), "must be positive"),
        (TEN.replace(LABELS[0], packed([0, 1, 3], "<i8")), "id 3 is outside a vocabulary of 3"),
        (TEN.replace(FEATURES, packed([1, 2, 3, 4, 5, 1e6])), "float16"),
        (f"8{TEN}", r"no line for a/7\.jpg"),
    ],
)
def test_a_bad_file_is_refused_and_leaves_no_shard(bottom_up, shards, text, message):
    with pytest.raises(InputError, match=message):
        bottom_up(text)
    assert not any(shard.exists() for shard in shards)


def test_a_picture_without_a_line_may_be_blank(bottom_up):
    assert [row.image for row in bottom_up(TEN, "7.jpg\n8.jpg", missing="blank")] == ["7.jpg"]


def test_pool5_rows_follow_the_image_list(tmp_path, shards):
    array, image_list = tmp_path / "val.npy", write(tmp_path / "list", "b.jpg\na.jpg#5\nb.jpg\n")

    def run(values):
        np.save(array, values)
        import_pool5([array], [image_list], shards, Extractor.named("pool5", SETTINGS))
        return {row.image: row.features for shard in shards for row in OBJECTS.read(shard)}

    assert run(np.array([[1, 2], [3, 4], [1, 2]], ">f4")) == {"b.jpg": [1, 2], "a.jpg": [3, 4]}
    with pytest.raises(InputError, match=r"each of the 3 lines .* shape \(2, 2\)"):
        run(np.ones((2, 2)))
    with pytest.raises(InputError, match=r"not a \.npy file of numbers"):
        run(np.array([{}, {}, {}]))
