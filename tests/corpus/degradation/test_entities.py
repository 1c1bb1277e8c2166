import shutil

import pytest
from helpers import pairs_of, write

from groundmt.corpus.degradation.captions import collect_captions
from groundmt.corpus.degradation.masker import Masker
from groundmt.corpus.degradation.masking import degrade_set, learn_lexicon
from groundmt.corpus.degradation.mentions import annotate
from groundmt.corpus.pairs import mix
from groundmt.corpus.text.stage import tokenize_set
from groundmt.runtime import InputError
from groundmt.settings.shared import DegradationSettings
from groundmt.storage.schemas.pictures import GOLD_BOXES
from groundmt.storage.schemas.text import CAPTIONS as CAPTIONS_FILE
from groundmt.storage.schemas.text import DEGRADED, MASK_LEXICON, MENTIONS, SENTENCES, Sentence

CAPTIONS = (
    "[/EN#1/people Someone] waits .\r\n"
    '[/EN#1/people/other A tall man] \'s [/EN#2/clothing red T-shirt] says " R&B " '
    "on [/EN#3/other a blue sign] in [/EN#0/notvisual it] .\r\n"
)
LINE = "a tall man &apos;s red t - shirt says r &amp; amp ; b on a blue sign in it"
XML = """<annotation><size><width>200</width><height>100</height></size>
<object><name>9</name><name>1</name>
  <bndbox><xmin>1</xmin><ymin>26</ymin><xmax>100</xmax><ymax>100</ymax></bndbox></object>
<object><name>7</name>
  <bndbox><xmin>101</xmin><ymin>1</ymin><xmax>201</xmax><ymax>50</ymax></bndbox></object>
<object><name>3</name><nobndbox>1</nobndbox></object></annotation>"""


@pytest.fixture
def entities(tmp_path):
    write(tmp_path / "entities/Sentences/5.txt", CAPTIONS)
    write(tmp_path / "entities/Annotations/5.xml", XML)
    sentences = [
        Sentence("train:1", "train", 1, "sub/5.jpg", LINE.split(), []),
        Sentence("test:1", "test", 1, "6.jpg", ["a", "green", "man"], []),
    ]
    SENTENCES.write(tmp_path / "sentences", sentences, language="en", train="train")
    return tmp_path / "entities"


def degraded(folder, entities, val=None, **settings):
    annotate(folder / "sentences", folder / "mentions", folder / "boxes", entities)
    sentences, mentions, lexicon = (folder / name for name in ("sentences", "mentions", "lexicon"))
    settings = DegradationSettings(**settings)
    val = val or folder
    learn_lexicon(sentences, mentions, val / "sentences", lexicon, settings, val / "mentions")
    degrade_set(sentences, lexicon, folder / "degraded", settings, mentions)
    return [" ".join(row.tokens) for row in DEGRADED.read(folder / "degraded")]


@pytest.mark.parametrize("form", ["folder", "zip", "zip in its folder", "zip with a top folder"])
def test_last_words_and_colours_are_masked_in_the_corpuss_own_tokens(tmp_path, entities, form):
    if form == "zip with a top folder":
        entities = tmp_path / shutil.make_archive(tmp_path / "e", "zip", tmp_path, "entities")
    elif form != "folder":
        archive = tmp_path / shutil.make_archive(tmp_path / "e/annotations", "zip", entities)
        entities = archive if form == "zip" else archive.parent
    assert degraded(tmp_path, entities) == [
        "a tall <people> &apos;s <color> t - <clothing> "
        "says r &amp; amp ; b on a <color> sign in it",
        "a <color> <people>",
    ]
    assert MENTIONS.read(tmp_path / "mentions")[0].boxes == [[0, 0.25, 0.5, 1]]
    assert GOLD_BOXES.read(tmp_path / "boxes")[0][1:] == (
        ["people", "other"],
        [[0, 0.25, 0.5, 1], [0.5, 0, 1, 0.5]],
    )


def test_scope_categories_and_colours_are_settings(tmp_path, entities):
    first, _ = degraded(tmp_path, entities, scope="phrase", categories=["other"], colors=["tall"])
    assert first.startswith("a <color> man &apos;s red t - shirt")
    assert first.endswith("on <other> <other> <other> in it")


def test_a_tagged_sentence_is_not_passed_off_as_annotated(tmp_path, entities):
    degraded(tmp_path, entities)
    assert [row.annotated for row in DEGRADED.read(tmp_path / "degraded")] == [True, False]
    assert DEGRADED.about(tmp_path / "degraded")["tagged"] == {"train": 0, "test": 1}


def test_the_tagger_masks_a_word_only_where_it_ended_a_phrase():
    lines = ["a dog runs", "the dog in", "a dog in", "a dog show", "the dog show"]
    tags = [[None, "animals", None]] * 3 + [[None, None, "scene"]] * 2
    masker = Masker("en", None)
    masker.learn([line.split() for line in lines], tags)
    found = masker.guess([["my", "Dog", "at", "home"], ["dog", "show"], ["cat"], []])
    assert list(found) == [[None, "animals", None, None], [None, "scene"], [None], []]


def test_a_larger_share_of_degraded_copies_holds_the_smaller():
    standard, copies = pairs_of(["a"] * 50, ["x"] * 50), pairs_of(["<people>"] * 50, ["x"] * 50)
    none, fifth, half = (mix(standard, copies, share, seed=1) for share in (0, 0.2, 0.5))
    assert (none, fifth, len(half)) == (standard, half[:60], 75)
    assert sorted(mix(standard, copies, 1, seed=1)[50:]) == sorted(copies)
    assert mix(standard, copies, 0.2, seed=2) != fifth


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("Sentences/5.txt", "fine\n[/EN#1/people a man", r"5\.txt, line 2: .*no closing"),
        ("Sentences/5.txt", "[/EN#1/people a [/EN#2/people man]", "line 1: unexpected"),
        ("Sentences/5.txt", "[/EN#x a]", "line 1: unexpected"),
        ("Annotations/5.xml", XML[:-5], r"5\.xml: .*line 6"),
        ("Annotations/5.xml", XML.replace("200", "0"), r"5\.xml"),
    ],
)
def test_malformed_annotations_are_refused(tmp_path, entities, file, content, message):
    write(entities / file, content)
    with pytest.raises(InputError, match=message):
        degraded(tmp_path, entities)


def test_without_entities_the_message_says_where_to_get_them(tmp_path, entities):
    with pytest.raises(InputError, match=r"annotations\.zip from .* runs without them"):
        degraded(tmp_path, tmp_path / "nowhere")


def test_masked_words_are_within_one_percent_of_the_papers(tmp_path, real_data, multi30k):
    masked = {}
    for split in ("val", "train"):
        text, folder = multi30k(split, "en"), tmp_path / split
        images = real_data / f"multi30k/data/task1/image_splits/{split}.txt"
        options = split, "train", "en", "pretokenized"
        tokenize_set(text, text, folder / "sentences", *options, image_list=images)
        degraded(folder, real_data / "flickr30k-entities", val=tmp_path / "val")
        masked |= DEGRADED.about(folder / "degraded")["masked"]
    assert masked == pytest.approx({"train": 79_622, "val": 2_818}, rel=0.01)
    masker = MASK_LEXICON.about(tmp_path / "train/lexicon")
    assert min(masker["precision"], masker["recall"]) > 0.93


def test_a_pictures_other_captions_are_spelled_and_masked_like_the_corpus(tmp_path, entities):
    other = "[/EN#1/people A Man] 's <b> is [/EN#2/clothing a Blue hat]\n"
    write(entities / "Sentences/5.txt", CAPTIONS + other)
    write(entities / "Sentences/6.txt", "[/EN#1/people A caption] that is not the corpus 's")
    own = degraded(tmp_path, entities)
    collect_captions(*(tmp_path / name for name in ("sentences", "degraded", "captions")), entities)
    found = CAPTIONS_FILE.read(tmp_path / "captions")
    assert [" ".join(row.degraded) for row in found] == [
        *own,
        "<people> waits .",
        "a <people> &apos;s ␛lb> is a <color> <clothing>",
    ]
    assert (found[-1].image, found[-1].hidden) == ("sub/5.jpg", ["man", "blue", "hat"])
