"""The demo, built once as it ships, from a copy of the project."""

import json
import re
import shutil
from functools import partial
from subprocess import PIPE, Popen

import helpers
import pytest
from helpers import GROUNDMT, PROJECT, assert_refused, build, planned, snakemake, write
from PIL import Image
from workflow.browser import chromium, opened

from groundmt.evaluation.scoring import Cell, score_system
from groundmt.storage.files import read_lines
from groundmt.storage.schemas.grounding import RELEVANCE
from groundmt.storage.schemas.results import ATTENTION, CURVE, SCORES
from groundmt.storage.schemas.text import DEGRADED

EVALUATION = {"translate", "score", "tabulate"}
QUICK = "tuning={iterations: 1, nbest: 20}"

groundmt = partial(helpers.groundmt, quickly=True)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    for part in ("workflow", "rules", "envs"):
        shutil.copytree(PROJECT / part, folder / part)
    shutil.copy(PROJECT / "config.yaml", folder)
    build(folder, project=folder)
    return folder


@pytest.fixture(scope="module")
def scores(demo):
    rows = SCORES.read(demo / "results/demo/tables/compare.parquet")
    return {(row.system, row.metric): row.value for row in rows}


def after(demo, *settings):
    return planned(demo, *(["--config", *settings] if settings else []), project=demo)


@pytest.mark.parametrize("system", ["ovc_degraded", "ovc_hm_degraded", "ovc_lm_lv_degraded"])
def test_objects_beat_the_text_only_twin_unless_pictures_are_shuffled(scores, system):
    twin = scores["ovc_t_degraded", "bleu"]
    assert scores[system, "bleu"] >= twin + 10
    assert scores[system, "shuffled_bleu"] <= twin + 2


def test_both_systems_learn_the_undegraded_language(scores):
    assert scores["btg", "bleu"] > 80
    assert scores["ovc_t", "bleu"] > 90
    assert scores["joined_t", "bleu"] >= scores["btg", "bleu"]


def test_on_the_contrastive_set_only_the_picture_beats_a_half(demo):
    build(demo, "contrasts", project=demo)
    twin, grounded = SCORES.read(demo / "results/demo/tables/contrasts.parquet")
    assert (twin.value, len(twin.statistics)) == (50, 40)
    assert grounded.value > 90


def test_the_table_says_what_it_rests_on(demo):
    table = (demo / "results/demo/tables/compare.md").read_text("utf-8")
    for note in (
        "generated from a seed",
        "upper bound",
        "gamma: auto",
        "1,500 in training",
        "Gains are over btg or ovc_t_degraded",
    ):
        assert note in table


def test_a_second_run_does_nothing(demo):
    assert after(demo) == set()
    assert not list(demo.glob("results/demo/*/checkpoints/*/*/*"))


@pytest.mark.parametrize("setting", ["search={beam: 3}", "pruning={beam: 3}"])
def test_a_new_beam_size_trains_nothing(demo, setting):
    assert after(demo, setting) == EVALUATION


def test_a_new_gamma_detects_nothing(demo):
    relevance = {"decide_relevance", "apply_gamma"}
    assert after(demo, "grounding={gamma: 0.48}") == {*relevance, "train", *EVALUATION}


def test_a_new_seed_trains_one_model_for_each_system(demo):
    output = build(demo, "--config", "seeds=[1,2]", "--dry-run", project=demo)
    trained = re.findall(r"output: \S+/models/(\w+)/seed(\d)", output)
    assert len(set(trained)) == len(trained) == 8
    assert {seed for _, seed in trained} == {"2"}


def test_a_raised_revision_reruns_that_stage_and_its_descendants_alone(demo):
    rules = demo / "rules/btg.smk"
    original = rules.read_text()
    try:
        rules.write_text(re.sub(r'(build_phrase_table",\s+revision=)', r"\g<1>1 + ", original))
        assert after(demo) == {"score_phrases", "pack", "tune", "join", *EVALUATION}
    finally:
        rules.write_text(original)


@pytest.mark.parametrize("system", ["btg", "ovc_t", "joined_t"])
def test_translate_gives_the_workflows_output_from_a_moved_folder(demo, tmp_path, system):
    results = demo / "results/demo"
    model = shutil.copytree(results / f"en-fr/models/{system}/seed1", tmp_path / "l'été 1")
    source = read_lines(results / "generated/test.en")[:20]
    expected = read_lines(results / f"en-fr/outputs/{system}/seed1/test.own.txt")[:20]
    found = groundmt(
        "translate", model, stdin="\r\n".join(["\ufeff", *source[:9], " ", *source[9:]])
    )
    assert found.stdout.split("\n") == ["", *expected[:9], "", *expected[9:], ""]

    lines = groundmt("translate", model, "--nbest", 3, stdin=source[0]).stdout.splitlines()
    numbers, texts, _, totals = zip(*(line.split(" ||| ") for line in lines), strict=True)
    assert (set(numbers), texts[0], len(set(texts))) == ({"0"}, expected[0], len(lines))
    assert 1 < len(lines) <= 3
    assert list(totals) == sorted(totals, key=float, reverse=True)


def test_forcing_a_translation_gives_the_score_that_the_search_gave_it(demo, tmp_path):
    results = demo / "results/demo"
    model, line = results / "en-fr/models/ovc_t/seed1", read_lines(results / "generated/test.en")[0]
    searched = groundmt("translate", model, "--nbest", 1, stdin=line).stdout.split(" ||| ")
    given = write(tmp_path / "given", f"{searched[1]}\ndessin ce\n")
    lines = groundmt("translate", model, "--force", given, stdin=f"{line}\n{line}").stdout
    best, worse = (forced.split(" ||| ") for forced in lines.splitlines())
    assert best[:2] == searched[:2]
    assert float(best[-1]) == pytest.approx(float(searched[-1]), abs=0.02)
    assert float(worse[-1]) < float(best[-1]) - 1
    assert_refused(groundmt("translate", model, "--force", given, stdin=line), "2 lines in")


def test_asking_for_a_missing_gpu_is_an_error(demo, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    model = demo / "results/demo/en-fr/models/ovc_t/seed1"
    assert_refused(groundmt("translate", model, "--device", "cuda", stdin="a"), "finds no GPU")
    new_model = "results/demo/en-fr/models/ovc_t/seed9"
    result = snakemake(demo, new_model, "--config", "device=cuda", project=demo)
    assert result.returncode != 0
    assert "finds no GPU" in result.stdout


def test_training_leaves_its_learning_curve(demo):
    curves = demo / "results/demo/en-fr/curves/ovc_t"
    first, *_, last = CURVE.read(curves / "seed1.parquet")
    assert (first.epoch, last.epoch) == (1, 7)
    assert last.loss < first.loss
    assert last.val_loss < first.val_loss
    assert last.val_bleu > first.val_bleu
    assert Image.open(curves / "seed1.png").format == "PNG"


def test_translate_answers_each_line_as_it_comes_and_counts_lines_across_them(demo):
    command = [GROUNDMT, "translate", demo / "results/demo/en-fr/models/btg/seed1", "--trace"]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as job:
        for word in (b"one", b"two"):
            job.stdin.write(b"%s\n" % word)
            assert b"{ %s | %s }" % (word, word) in job.stdout.readline()
        output, errors = job.communicate(b"three\n\xff")
    assert (output, job.returncode) == (b"", 1)
    assert b"line 4: not UTF-8" in errors


def test_the_slides_tables_share_models_and_need_no_network(demo):
    output = build(demo, "btg_heuristics", "btg_tags", "--config", QUICK, project=demo)
    assert len(re.findall(r"^localrule tune:", output, re.MULTILINE)) == 12
    assert "rule train:" not in output
    tables = demo / "results/demo/tables"
    found = {row[1:4:2]: row.value for row in SCORES.read(tables / "btg_heuristics.parquet")}
    # The demo's French moves adjectives and phrases, which a narrow window cannot always follow.
    assert found["btg_sw15_pr", "bleu"] > found["btg_sw5_pr", "bleu"]
    assert all(0 < value < 1 for (_, metric), value in found.items() if metric == "seconds")
    (share,) = (row for row in SCORES.read(tables / "btg_tags.parquet") if row.metric != "bleu")
    assert share.system == "btg_sw15_pr_tags"
    assert (tables / "windows.en-fr.png").exists()


def test_the_report_in_a_browser(demo):
    build(demo, "report", "--config", QUICK, project=demo)
    results, system = demo / "results/demo", "ovc_lm_lv_degraded"
    with chromium() as browser, opened(browser, results / "report.html") as page:
        assert "ovc_degraded uses the picture" in page.inner_text("#findings")
        assert "irrelevant (hard masking)" in page.inner_text("#tables")
        assert "tok:none" in page.inner_text("#tables")
        assert page.locator("#tables .interval").count() == 8 + 11 + 2
        for picture in ("#curves img", "#windows img", ".photo img"):
            assert page.locator(picture).first.evaluate("picture => picture.naturalWidth") > 0

        page.select_option("[name=a]", label=system)
        page.select_option("[name=b]", label="ovc_t_degraded")
        page.select_option("[name=order]", "difference")
        differences = list(map(float, page.locator("#list b").all_inner_texts()))
        assert differences == sorted(differences, reverse=True)
        assert (len(differences), differences[0] > 10) == (200, True)

        id = re.search(r"test:\d+", page.inner_text("#example"))[0]
        line = int(id.removeprefix("test:")) - 1
        output = read_lines(results / f"en-fr/outputs/{system}/seed1/test.own.txt")[line]
        assert page.locator("#diff .text").first.inner_text() == output
        relevant = dict(RELEVANCE.read(results / "grounding/boxes/test/d.original.parquet"))[id]
        assert page.locator(".box.estimated").count() == sum(relevant)
        masks = set(
            re.findall(r"<(?!color)(\w+)>", "".join(page.locator(".mask").all_inner_texts()))
        )
        assert set(page.locator(".box.gold").all_text_contents()) == masks
        assert page.locator(".weighted").count() > 0

        attended = ATTENTION.read(results / f"en-fr/outputs/{system}/seed1/test.attention.parquet")
        tag = page.locator(".mask").first
        weights = attended[line].weights[int(tag.get_attribute("data-place"))]
        assert (page.locator(".lit").count(), sum(weights)) == (0, pytest.approx(1, abs=1e-3))
        tag.hover()
        most = f"{attended[line].labels[weights.index(max(weights))]} {max(weights):.0%}"
        assert most in page.inner_text(".attended")
        assert most.startswith(page.inner_text(".lit.first span"))

        source = read_lines(results / "generated/test.en")[line]
        trace = groundmt("translate", results / "en-fr/models/btg/seed1", "--trace", stdin=source)
        assert page.locator("rect.phrase").count() == trace.stdout.count("{")
        assert page.locator("rect.inverted").count() == trace.stdout.count("⟨")


def test_the_source_can_be_degraded_by_the_tagger_or_by_hand(demo):
    results = demo / "results/demo"
    model = results / "en-fr/models/ovc_t_degraded/seed1"
    rows = DEGRADED.read(results / "entities/test/en.degraded.parquet")
    typed = "\n".join(" ".join(row.tokens) for row in rows[:20])
    plain = "\n".join(read_lines(results / "generated/test.en")[:20])
    expected = read_lines(results / "en-fr/outputs/ovc_t_degraded/seed1/test.own.txt")[:20]
    assert groundmt("translate", model, "--tags", stdin=typed).stdout.splitlines() == expected
    assert groundmt("translate", model, "--degrade", stdin=plain).stdout.splitlines() == expected
    undegraded = results / "en-fr/models/btg/seed1"
    assert_refused(groundmt("translate", undegraded, "--degrade", stdin=plain), "no masker")


def test_the_tag_share_is_that_of_the_traces(demo, tmp_path):
    results = demo / "results/demo"
    model = shutil.copytree(results / "en-fr/models/btg/seed1", tmp_path / "model")
    card = json.loads((model / "model.json").read_text("utf-8"))
    card["weights"]["phrases"] = -5  # As tuned, the demo's system may leave every tag on its own.
    write(model / "model.json", json.dumps(card))
    cell = Cell(target="fr", system="btg", split="test", metric="tag_share", seed=1)
    scores = tmp_path / "scores.parquet"
    score_system(scores, cell, {}, {}, model=model, pairs=results / "en-fr/pairs/test.parquet")

    source = (results / "generated/test.en").read_text("utf-8")
    traces = groundmt("translate", model, "--trace", stdin=source).stdout
    used = re.findall(r"\{ (.+?) \}", re.sub(r"\{ (</?s>) \| \1 \}", "", traces))
    share = 100 * sum("s>" in pair for pair in used) / len(used)
    assert 0 < share == pytest.approx(SCORES.read(scores)[0].value)


def test_the_slides_tables_repeat_three_kinds_of_cell(demo):
    targets = ["btg_heuristics", "btg_tags", "--dry-run"]
    output = build(demo, *targets, "--config", "repeat_seeds=[1,2,3]", project=demo)
    repeated = set(re.findall(r"output: \S+/models/(\w+)/seed3", output))
    assert repeated == {"btg_free", "btg_sw15", "btg_sw15_pr", "btg_sw15_pr_tags"}


def test_reserved_looking_words_pass_through_btg(demo):
    words = ["<s>", "</s>", "<unk>", "|||", "|", "@@", "▁", "NA", "null"]
    found = groundmt(
        "translate", demo / "results/demo/en-fr/models/btg/seed1", stdin=" ".join(words)
    )
    assert sorted(found.stdout.split()) == sorted(words)


def test_translate_takes_new_pictures_or_stored_objects(demo, tmp_path):
    results = demo / "results/demo"
    model, line = (
        results / "en-fr/models/ovc_i_degraded/seed1",
        "there is a cat in this drawing .\n",
    )
    shutil.copy(results / "generated/pictures/test0.png", tmp_path)
    images = ["--images", write(tmp_path / "list", "test0.png\n")]
    new = groundmt("translate", model, *images, stdin=line)
    stored = groundmt(
        "translate", model, *images, "--features", results / "objects/image", stdin=line
    )
    assert new.stdout.startswith("ce dessin montre")
    assert new.stdout == stored.stdout
    assert_refused(groundmt("translate", model, stdin=line), "pass --images or --features")
    assert_refused(
        groundmt("translate", model, *images, stdin=line * 2), "2 lines in standard input"
    )
