"""The report, as a colleague reads it who was sent only the file."""

import csv
import re
from itertools import combinations, product

import numpy as np
import pytest
from helpers import pairs_of
from matplotlib.colors import to_rgb
from reporting.made_up import garbled, swapping, write_made_up_report
from workflow.browser import chromium, opened

from groundmt.reporting.report.charts import COLORS
from groundmt.storage.files import read_lines

THINGS = {"rocket": "fusée", "car": "voiture", "turtle": "tortue", "guitar": "guitare"}
HUES = {"red": "rouge", "green": "verte", "black": "noire"}
SCENES = list(product(HUES, THINGS, THINGS))
SYSTEMS = {
    "rough": (garbled(0.3), None),
    "swapped": (swapping, None),
    "exact": (garbled(0), None),
    "twin_degraded": (garbled(0.3), None),
    "blind_degraded": (swapping, swapping),
    "seeing_degraded": (garbled(0.02), garbled(0.3)),
}
A4_INSIDE_MARGINS = 700


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    sources = [f"a {hue} {one} waits for a {other}" for hue, one, other in SCENES]
    targets = [f"la {THINGS[a]} {HUES[hue]} attend une {THINGS[b]}" for hue, a, b in SCENES]
    pairs = pairs_of(sources, targets, "test", ["1.png"] * len(SCENES))
    folder = tmp_path_factory.mktemp("report")
    return write_made_up_report(folder, pairs, SYSTEMS, seeds=(1, 2, 3))


@pytest.fixture
def page(browser, report):
    with opened(browser, report, permissions=["clipboard-read", "clipboard-write"]) as page:
        yield page


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def shown_id(page):
    return page.inner_text("#example h3 .text")


def compare(page, a, b):
    page.select_option("[name=a]", a)
    page.select_option("[name=b]", b)


def overflow(page, selector):
    """How far the widest of these reaches beyond the page."""
    rightmost = "all => Math.max(...all.map(each => each.getBoundingClientRect().right))"
    return page.locator(selector).evaluate_all(rightmost) - page.viewport_size["width"]


def test_it_opens_with_findings_that_agree_with_the_table(page, report):
    with report.with_name("compare.csv").open(encoding="utf-8") as file:
        rows = {row["System"]: row for row in csv.DictReader(file)}
    assert page.locator("main section").first.get_attribute("id") == "findings"
    standard, degraded = texts(page, "#findings ul")
    assert standard.startswith("exact is best, with 100.00 BLEU. It leads swapped, the next best")
    assert f"rough, the baseline, by {rows['exact']['BLEU gain']} (95% interval" in standard
    assert "_degraded" not in standard
    assert degraded.startswith("seeing_degraded is best")
    drop = float(rows["seeing_degraded"]["Drop"])
    assert f"seeing_degraded uses the picture (wrong ones cost it {drop:.1f} BLEU, 95%" in degraded
    assert "blind_degraded shows no sign of using the picture (wrong ones cost it 0.0" in degraded
    assert "and the variation between seeds" in page.inner_text("#findings")


def test_rows_are_grouped_by_source_and_say_what_they_are(page):
    groups = ["en-fr, test, standard source", "en-fr, test, degraded source"]
    assert texts(page, ".group") == [*groups, "published, their test"]
    assert texts(page, ".description") == [f"What {name} is." for name in SYSTEMS]
    assert texts(page, "[data-heading='BLEU gain']").count("baseline") == 2
    assert " ± " in texts(page, "[data-heading=BLEU]")[0]


def test_relevance_is_an_estimate_beside_the_truth_and_the_attention_is_named(page):
    compare(page, "exact", "blind_degraded")
    assert page.inner_text(".attended").startswith("Attention of blind_degraded")
    assert page.inner_text(".key.estimated").endswith("estimate that L_m learns from: rocket, drum")
    assert page.inner_text(".key.gold").endswith("by the gold boxes: drum, cat")
    assert sorted(texts(page, ".box.gold")) == ["cat", "drum"]
    compare(page, "exact", "rough")
    page.hover(".mask")
    assert page.inner_text(".attended") == "Attention of seeing_degraded: drum 70% · cat 20%"
    page.fill("[name=search]", "test:2")
    assert "no gold boxes" in page.inner_text("figcaption")


def test_a_and_b_are_a_word_diff_in_which_order_counts(page):
    page.locator("[role=option]").nth(4).click()
    compare(page, "swapped", "exact")
    assert shown_id(page) == "test:5"
    moved, exact = texts(page, "#diff .text")
    assert (moved, exact) == (
        "voiture rouge attend une fusée la",
        "la voiture rouge attend une fusée",
    )
    assert texts(page, "ins") == texts(page, "del") == ["la"]


def test_the_address_brings_back_the_example_the_pair_the_order_and_the_search(page):
    compare(page, "rough", "swapped")
    page.select_option("[name=order]", "difference")
    page.fill("[name=search]", "green")
    page.locator("[role=option]").nth(7).click()
    page.click("nav >> text=Tables")
    before = page.inner_text("#examples"), page.input_value("[name=search]")
    address = page.url
    page.goto(address.partition("?")[0])
    assert page.inner_text("#examples") != before[0]
    page.goto(address)
    assert (page.inner_text("#examples"), page.input_value("[name=search]")) == before
    page.goto(address.partition("?")[0] + "?a=gone&example=test:999&order=")
    assert (shown_id(page), page.input_value("[name=a]")) == ("test:1", "seeing_degraded")


def test_a_search_is_counted_and_highlighted(page):
    expected = {
        "<color>": (48, "<color>"),
        "test:17": (1, "test:17"),
        "fusee": (21, "fusée"),
        "RED  car": (4, "red car"),
    }
    for query, (count, marked) in expected.items():
        page.fill("[name=search]", query)
        assert page.inner_text("#count") == f"{count} of 48 match"
        assert page.locator("[role=option]").count() == count
        assert "".join(texts(page, "#example mark")).startswith(marked)
    for query in ("zzzz", "(.*", "<img src=x>"):
        page.fill("[name=search]", query)
        assert (page.inner_text("#count"), page.inner_text("#example")) == (
            "No matches",
            "No matches.",
        )


def test_a_table_is_copied_or_saved_as_its_files_have_it(page, report):
    for name, suffix in {"LaTeX": "tex", "CSV": "csv", "Markdown": "md"}.items():
        stored = report.with_name(f"compare.{suffix}")
        page.get_by_label(f"Copy as {name}").click()
        page.wait_for_selector(f"text=Copied {stored.name}")
        assert page.evaluate("navigator.clipboard.readText()") == stored.read_text("utf-8")
        with page.expect_download() as saving:
            page.get_by_label(f"Save as {name}").click()
        assert saving.value.suggested_filename == stored.name
        assert saving.value.path().read_bytes() == stored.read_bytes()


def test_a_table_is_printed_whole(browser, report):
    with opened(browser, report, width=A4_INSIDE_MARGINS) as page:
        page.emulate_media(media="print", color_scheme="dark")
        assert page.locator("thead th").last.is_visible()
        assert overflow(page, ".scores th, .scores td") <= 0
        page.locator(".scores").evaluate("table => table.style.letterSpacing = '.15em'")
        assert overflow(page, ".scores th, .scores td") <= 0, "in a wider font"
        assert (
            page.evaluate("getComputedStyle(document.querySelector('header')).position") == "static"
        )
        assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 35, 48)"


def test_the_list_is_one_stop_for_the_keyboard(page):
    page.focus("[name=search]")
    for key in ("Tab", "End", "ArrowUp"):
        page.keyboard.press(key)
    assert shown_id(page) == "test:47"
    page.keyboard.press("Tab")
    assert page.inner_text(":focus") == "a"
    assert "drum 70%" in page.inner_text(".attended")


def test_it_can_be_read_on_a_phone_in_the_dark(browser, report):
    with opened(browser, report, width=390, color_scheme="dark") as page:
        assert overflow(page, "main :is(td, th, li, img, .text, figure)") <= 0
        for selector in ("#diff .text", "#curves img"):
            assert page.locator(selector).first.bounding_box()["width"] > 300
        colours = "card => [getComputedStyle(card).backgroundColor, getComputedStyle(card).color]"
        ground, ink = (re.findall(r"\d+", c) for c in page.locator(".card").first.evaluate(colours))
        assert max(map(int, ground)) < 50 < 200 < min(map(int, ink))


def test_no_two_curves_look_alike(page):
    styles = "all => all.map(p => [p.getAttribute('stroke'), p.getAttribute('stroke-dasharray')])"
    assert len({*map(tuple, page.locator(".legend path").evaluate_all(styles))}) == len(SYSTEMS)
    assert (
        min(np.linalg.norm(np.subtract(*map(to_rgb, two))) for two in combinations(COLORS, 2))
        > 0.35
    )


def test_chinese_and_right_to_left_text(browser, tmp_path):
    sources = ["一只 红色 的 猫 在 睡觉", "两个 男人 在 踢 足球", "小孩 在 花园 里"]
    targets = ["قِطَّة حمراء نائمة هنا", "FIFA رجلان يلعبان الكرة", "طفل في الحديقة الآن"]
    pairs = pairs_of(sources, targets, "test", ["1.png"] * 3)
    systems = {name: SYSTEMS[name] for name in ("exact", "swapped")}
    with opened(browser, write_made_up_report(tmp_path, pairs, systems, ("zh", "ar"))) as page:
        assert "With one seed, they leave out the variation" in page.inner_text("#findings")
        for query, marked in {"قطة": "قِطَّة", "男人在踢": "男人 在 踢"}.items():
            page.fill("[name=search]", query)
            assert page.inner_text("#count") == "1 of 3 match"
            assert "".join(texts(page, "#example mark")).startswith(marked)
        # The sentence begins with a Latin name, and is still read from the right.
        lefts = [word.bounding_box()["x"] for word in page.locator("[lang=ar] .word").all()]
        assert len(lefts) == 4
        assert lefts == sorted(lefts, reverse=True)
        assert texts(page, "ins") == ["FIFA"]


def test_chinese_translations_are_compared_by_words(page):
    marked = "([a, b]) => wordDiff(a, b).map(side => side.flatMap(part => part.textContent ?? []))"
    assert page.evaluate(marked, ["我们喜欢足球", "我们喜欢音乐"]) == [["足球"], ["音乐"]]


def test_real_photos_keep_their_shape_under_their_boxes(browser, real_data, multi30k, tmp_path):
    photos = real_data / "flickr30k-images"
    images = read_lines(real_data / "multi30k/data/task1/image_splits/val.txt")
    rows = zip(*(read_lines(multi30k("val", lang)) for lang in ("en", "de")), images, strict=True)
    sources, targets, images = zip(*[r for r in rows if (photos / r[2]).exists()][:20], strict=True)
    systems = {name: SYSTEMS[name] for name in ("twin_degraded", "seeing_degraded")}
    pairs = pairs_of(sources, targets, "test", images)
    report = write_made_up_report(tmp_path, pairs, systems, ("en", "de"), photos=photos)
    with opened(browser, report) as page:
        page.locator("[role=option]").last.click()
        photo = page.get_by_alt_text(images[-1])
        photo.evaluate("photo => photo.decode()")
        frame, drum = photo.bounding_box(), page.locator(".box.gold.estimated").bounding_box()
        shape = photo.evaluate("photo => photo.naturalWidth / photo.naturalHeight")
        assert frame["width"] / frame["height"] == pytest.approx(shape, abs=0.01)
        assert (drum["y"] - frame["y"]) / frame["height"] == pytest.approx(0.3, abs=0.01)
