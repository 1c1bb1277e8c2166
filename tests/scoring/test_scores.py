"""The four metrics of `groundmt score`, on files that once gave wrong figures."""

import json
import math

import pytest
from helpers import write

from groundmt.runtime import InputError
from groundmt.scoring.files import as_json, as_lines, score_files
from groundmt.scoring.scores import bleu_for_stopping, bleu_of, sentence_statistics
from groundmt.scoring.settings import MeteorSettings


@pytest.fixture
def results(tmp_path):
    def run(lang, *texts):
        hyp, *refs = (write(tmp_path / str(n), f"{text}\n") for n, text in enumerate(texts))
        return score_files(hyp, refs, lang, None, MeteorSettings())

    return run


def figures(results):
    return {key: value and round(value, 2) for key, (value, _) in results.items()}


@pytest.mark.parametrize("code", ["zh", "zh-CN", "zh_TW", "cmn", "zho_Hans", "yue"])
def test_every_code_of_chinese_gives_one_score(results, code):
    found = figures(results(code, "我今天想去北京看朋友。", "我明天想去北京看朋友。"))
    assert (found["bleu"], found["ter"]) == (80.71, round(100 / 11, 2))


@pytest.mark.parametrize("codes", [("de", "deu_Latn"), ("de", "de-AT"), ("ja", "ja-JP")])
def test_so_does_every_code_of_another_language(results, codes):
    texts = "der Hunde bellen 猫がいる。", "die Hund bellen 犬がいる。"
    assert results(codes[0], *texts) == results(codes[1], *texts)


def test_thai_is_scored_on_characters_and_its_ter_on_words(results):
    found = figures(results("tha", "ฉันชอบแมว", "ฉันชอบหมา"))
    # Six of nine characters match in a row, and the ม once more.
    assert found["bleu"] == round(100 * (7 / 9 * 5 / 8 * 4 / 7 * 3 / 6) ** 0.25, 2)
    assert found["ter"] == 33.33


def test_an_unknown_code_for_unspaced_text_gets_a_warning(results, caplog):
    results("zh", *["我今天想去北京看朋友。"] * 2)
    assert not caplog.text
    results("cn", *["我今天想去北京看朋友。"] * 2)
    assert "no spaces between its words" in caplog.text


@pytest.mark.parametrize("order", [1, -1])
def test_an_empty_reference_is_absent(results, order):
    hypothesis, references = "the cat sat on", ["the cat sat on the mat by the door", ""][::order]
    found = figures(results("en", hypothesis, *references))
    assert (found["bleu"], found["ter"]) == (28.65, 55.56)
    assert found == figures(results("en", hypothesis, max(references)))
    assert round(bleu_of(*sentence_statistics([hypothesis], [references])), 2) == 28.65


def test_a_line_past_the_limit_is_refused(results):
    with pytest.raises(InputError, match="1, line 2: the limit is 2000 words"):
        results("en", "a\nb", "a\n" + "word " * 55_000)


def test_ter_is_not_computed_past_250_words_and_the_others_are(results):
    line = " ".join(f"w{number}" for number in range(251))
    assert figures(results("en", *[line[3:]] * 2))["ter"] == 0
    found = results("en", f"a\n{line}", f"a\n{line}")
    assert figures(found) == {"bleu": 100, "chrf": 100, "ter": None, "meteor": 100}
    assert json.loads(as_json(found))["ter"] is None
    assert "TER    not computed: sentence 2 has over 250 words" in as_lines(found)


def test_meteor_is_not_computed_for_one_word_repeated_a_thousand_times(results):
    assert figures(results("en", *["a " * 1000] * 2))["meteor"] is None


def test_val_bleu_tells_epochs_apart_on_targets_of_under_four_words():
    references = [["red dog"], ["cat"]]
    assert bleu_for_stopping(["red dog", "cat"], references) == pytest.approx(100)
    assert bleu_for_stopping(["red dog", "dog"], references) == pytest.approx(100 * (2 / 3) ** 0.5)
    one_long = [["red dog"], ["a b c d"]]
    assert bleu_for_stopping(["red dog", "a b"], one_long) == pytest.approx(100 * math.exp(-1 / 2))
