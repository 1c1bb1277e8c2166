"""Raw text from a spreadsheet, through trained models of each kind."""

import csv
import re

import openpyxl
import pytest
from helpers import build, checked, groundmt, write, write_cipher

import groundmt as package
from groundmt.storage.files import read_lines

CONFIG = """
corpus: mine
corpora:
  mine:
    source: en-GB
    target: deu_Latn
    file: corpus.xlsx
    allow: [overlap, swapped_languages]
    sets:
      two: {text: "two.{lang}", references: ["two.{lang}.2"]}
      long: {text: "long.{lang}"}
network: {embedding: 16, hidden: 16, subwords: 200}
training: {epochs: 3, batch_tokens: 200}
tuning: {iterations: 1}
rescoring: {nbest: 5}
systems: {theirs: {outputs: "{split}.out"}}
tables:
  compare: {systems: [btg, ovc_t, joined_t], metrics: [bleu]}
  given: {systems: [theirs], sets: [two, long], metrics: [bleu, ter], baseline: theirs}
"""
KINDS = "btg", "ovc_t", "joined_t"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw")
    write_cipher(folder, {"cipher": 300})
    book = openpyxl.Workbook()
    for row in (["My corpus"], [], ["German sentence", "English sentence"]):
        book.active.append(row)
    for pair in zip(*(read_lines(folder / f"cipher.{lang}") for lang in ("de", "en")), strict=True):
        book.active.append(
            [f"{line.capitalize()}.".replace("yadot", "|").replace("today", "|") for line in pair]
        )
    book.save(folder / "corpus.xlsx")
    files = {"en-GB": "A cat.", "deu_Latn": "the cat sat on the mat by the door", "deu_Latn.2": ""}
    for suffix, line in (files | {"out": "the cat sat on"}).items():
        write(folder / f"two.{suffix}", f"{line}\n")
        write(folder / f"long.{suffix}", "cat " * 251)
    config = write(folder / "config.yaml", CONFIG)
    for output in (build(folder, "compare", "given", "--configfile", config), checked(folder)):
        assert output.count("Skipped titles or repeated headers in corpus.xlsx: row 1") == 1
    return folder / "results/mine"


def model(results, kind):
    return results / f"en-GB-deu_Latn/models/{kind}/seed1"


def test_a_table_ignores_an_empty_reference_and_says_what_was_not_computed(results):
    with (results / "tables/given.csv").open(encoding="utf-8") as file:
        two, long = csv.DictReader(file)
    assert (two["BLEU"], two["TER"]) == ("28.65", "55.56")
    assert (long["BLEU"], long["TER"]) == ("100.00", "not computed")
    assert "not computed in long: sentence 1 has over 250 words" in two["Notes"]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_copies_what_is_not_to_be_translated(results, kind):
    spans = "https://example.org/red/dog?man=1 dog.man@example.org %s </a> 65 XK-455 😀 € 北京"
    lines = [f"Red dog {span} sees old cat {span}." for span in spans.split()]
    outputs = package.load(model(results, kind)).translate([*lines, f"Red dog {spans}"])
    for span, output in zip(spans.split(), outputs, strict=False):
        assert (output.count(span), outputs[-1].count(span)) == (2, 1)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_translates_other_forms_as_the_ordinary_one(results, kind):
    translate = package.load(model(results, kind)).translate
    first, second = translate(["Red dog sees cat.", "Old man likes big dog."])
    forms = ["RED DOG SEES CAT.", "Red Dog Sees Cat.", "Red dog se\u00ades&nbsp;cat."]
    assert translate(forms) == [first] * 3
    assert translate(["Red dog sees cat. Old man likes big dog."]) == [f"{first} {second}"]
    assert kind != "btg" or first in ("God der sees tac.", "Der god sees tac.")


def test_the_workflow_translates_as_the_command_does_unless_protection_is_off(results):
    source = (results / "splits/test.en-GB").read_text("utf-8") + "Red dog 😀.\n"
    expected = read_lines(results / "en-GB-deu_Latn/outputs/ovc_t/seed1/test.own.txt")
    done = groundmt(
        "translate", model(results, "ovc_t"), "--no-protect", stdin=source, quickly=True
    )
    *found, last = done.stdout.splitlines()
    assert found == expected
    assert "😀" not in last


def test_an_nbest_list_in_any_form_can_be_given_back_to_force(results, tmp_path):
    def run(kind, *options, source="Red dog | sees <cat.\n\nOld man. Big dog.\n"):
        done = groundmt("translate", model(results, kind), *options, stdin=source, quickly=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def forced(text, **source):
        lines = run("ovc_t", "--force", write(tmp_path / "given", text), **source).splitlines()
        return [line.split(" ||| ") for line in lines]

    tokens, text = (run("btg", "--nbest", 2, *flag) for flag in ([], ["--detokenize"]))
    assert "␛p" in tokens
    assert re.search(r"^2 \|\|\| [A-Z]\w+ \w+\. [A-Z]\w+ \w+\. \|", text, re.MULTILINE)
    assert "￭" not in text
    scored = forced(tokens)
    assert [line[:2] for line in scored] == [
        line.split(" ||| ")[:2] for line in tokens.splitlines()
    ]
    assert forced(text) == scored
    assert forced(scored[0][1], source="Red dog | sees <cat.")[0][1] == scored[0][1]
