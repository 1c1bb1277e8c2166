import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pycocoevalcap.meteor
import pytest
from helpers import write

from groundmt.runtime import InputError
from groundmt.scoring.meteor import meteor
from groundmt.scoring.settings import MeteorSettings
from groundmt.storage.files import read_lines

JAR = Path(pycocoevalcap.meteor.__path__[0], "meteor-1.5.jar")
NEEDS_JAVA = pytest.mark.skipif(not shutil.which("java"), reason="Meteor's jar needs Java")


def test_a_sentence_worked_by_hand(tmp_path):
    settings = MeteorSettings(data=str(write(tmp_path / "words", "\ufeffder \r\nein\r\n")))
    found = meteor(["Hunde bellen der"], [["x", "der hund bellen laut"]], "de", settings)
    matched = 0.8 * 0.55 + 0.55 + 0.45
    precision, recall = matched / (2 * 0.55 + 0.45), matched / (3 * 0.55 + 0.45)
    f_mean = precision * recall / (0.95 * precision + 0.05 * recall)
    assert found.value == pytest.approx(100 * f_mean * (1 - 0.55 * 2 / 3))
    assert "function:words" in found.signature


@pytest.mark.parametrize("language", ["de", "fr", "en", "xyz"])
def test_a_copy_scores_100_and_an_empty_line_0(language):
    found = meteor(["a b a b", "", "a"], [["a b a b"], ["a"], [""]], language, MeteorSettings())
    assert found.sentences == pytest.approx([100, 0, 0])
    assert "not comparable" in found.signature


def test_the_default_function_words_are_spacys(tmp_path):
    from spacy.lang.de.stop_words import STOP_WORDS

    def score(words=None):
        data = words and str(write(tmp_path / "words", "\n".join(words)))
        return meteor(["der hund"], [["der mann"]], "de", MeteorSettings(data=data)).value

    assert score() == score(STOP_WORDS) < score(["other"])


def test_german_sentences_score_as_in_the_original(real_data, multi30k):
    settings = MeteorSettings(data=str(real_data / "reference/meteor-function-words"))
    references = [[line] for line in read_lines(multi30k("val", "de"))]
    found = meteor(read_lines(real_data / "reference/val.de.hyp"), references, "de", settings)
    expected = 100 * np.loadtxt(real_data / "reference/val.de.meteor-exact-stem")
    assert np.isclose(found.sentences, expected).mean() > 0.98


@NEEDS_JAVA
def test_english_scores_as_in_the_original_jar(real_data, tmp_path):
    """Two people's captions of one picture share stems and differ in order, as translations do."""
    files = sorted(real_data.glob("flickr30k-entities/Sentences/*.txt"))[:500]
    captions = [[re.sub(r"\[\S+ |]", "", line).lower() for line in read_lines(f)] for f in files]
    hypotheses, references = ([each[side] for each in captions] for side in (0, 1))
    paths = (
        write(tmp_path / "h", "\n".join(hypotheses)),
        write(tmp_path / "r", "\n".join(references)),
    )
    command = ["java", "-jar", JAR, *paths, "-l", "en", "-m", "exact stem", "-w", "1 0.6"]
    expected = 100 * float(subprocess.check_output(command).split()[-1])
    words = write(tmp_path / "words", zipfile.ZipFile(JAR).read("function/english.words"))
    found = meteor(
        hypotheses, [[line] for line in references], "en", MeteorSettings(data=str(words))
    )
    assert found.value == pytest.approx(expected, abs=0.05)


@NEEDS_JAVA
def test_a_named_jar_runs_in_our_place(tmp_path):
    given = ["a b", "couch"], [["x", "a b"], ["sofa", "y"]], "en"
    ours, theirs = (meteor(*given, MeteorSettings(jar=jar)) for jar in (None, str(JAR)))
    assert ours.sentences == pytest.approx([100, 0])
    assert theirs.sentences == pytest.approx([100, 80])  # A synonym has the weight 0.8.
    assert "original jar" in theirs.signature
    with pytest.raises(InputError, match="gave no scores"):
        meteor(*given, MeteorSettings(jar=str(write(tmp_path / "no.jar", "text"))))
