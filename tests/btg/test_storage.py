import numpy as np
from btg.world import World

from groundmt.btg.storage import open_tables, write_tables
from groundmt.storage.schemas.phrase_based import PHRASES, PhrasePair


def test_a_quantised_score_is_one_byte_and_opens_as_the_nearest_quarter(tmp_path):
    World(tmp_path, seed=0)
    rows = [PhrasePair(["a"], [str(n)], [-0.1, -0.13, -17.9, -200]) for n in range(100)]
    PHRASES.write(tmp_path / "phrases", rows)
    names, sizes = ("phrases", "reordering", "ngrams", "classes", "class_ngrams"), []
    for quantize in (False, True):
        write_tables(*(tmp_path / name for name in names), tmp_path, quantize)
        sizes.append((tmp_path / "phrases.safetensors").stat().st_size)
    scores = open_tables(tmp_path, classes=True)[0].phrases.scores
    assert scores.dtype == np.float32
    assert scores.tolist() == [[0, -0.25, -18, -63.75]] * 100
    assert abs(sizes[0] - sizes[1] - 100 * 4 * 3) <= 8  # The header is padded.
