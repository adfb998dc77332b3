import shutil

import pytest
from playwright.sync_api import sync_playwright

from grader.report import drawing
from grader.report.html import environment, exhibits_page, report_page
from grader.report.pictures import Exhibit
from tests.report.examples import HEAT, MIXED, PIXEL, graded, saying

HOSTILE = "<i id=x>\"'></title></pre><script>1</script>{{7*7}}$\\frac$\x1b\u202e"
BROKEN_IMAGES = "[...document.images].filter(image => !image.naturalWidth || !image.alt).length"


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


def test_every_field_stays_text(page):
    report, exhibits = saying(HOSTILE)
    for html in (report_page(report), exhibits_page(HOSTILE, exhibits)):
        assert not set(html) & set("\x1b\u202e")
        page.set_content(html)
        assert page.locator("script, i, #x").count() == 0
        assert page.inner_text("h1") == HOSTILE[:-2] + "\\x1b\\u202e"
        assert page.locator("img").count() >= 3
        assert page.evaluate(BROKEN_IMAGES) == 0


def test_a_report_is_one_file_that_fits_any_screen(page):
    page.set_content(report_page(MIXED))
    assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")
    assert page.locator("[href], [src]:not([src^='data:']), [style]").count() == 0
    assert page.evaluate(BROKEN_IMAGES) == 0
    assert page.inner_text(".score-line") == "37.5 of 100 so far; 35 points await a TA"
    assert page.get_by_text("hidden from the student").count() == 2
    for width, beside in ((1200, True), (360, False)):
        page.set_viewport_size({"width": width, "height": 800})
        yours, best = (page.get_by_alt_text(alt).bounding_box() for alt in ("Your path", "The optimal path"))
        assert (yours["y"] == best["y"]) == beside
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_long_names_do_not_widen_the_page(page):
    page.set_viewport_size({"width": 360, "height": 800})
    page.set_content(report_page(saying("w" * 300)[0]))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_programs_own_figure_is_shown(page):
    page.set_content(exhibits_page("Figures", [Exhibit(title="Plot", pictures=[PIXEL])]))
    assert page.evaluate("document.images[0].naturalWidth") == 1


def test_a_rejected_report_has_no_score():
    html = report_page(graded(status="rejected", message="This is not a zip."))
    assert "This is not a zip." in html
    assert "of 100" not in html


def test_identical_pictures_are_drawn_once(monkeypatch):
    drawn = []
    monkeypatch.setattr(drawing, "to_svg", lambda picture: drawn.append(picture) or "<svg/>")
    html = exhibits_page("Truth", [Exhibit(title=name, pictures=[HEAT.model_copy()]) for name in "ab"])
    assert html.count("<img") == 2
    assert drawn == [HEAT]


def test_another_page_can_embed_the_body_with_its_own_addresses():
    source = '{% from "report_macros.html" import report_body %}{{ report_body(report, url) }}'
    html = environment().from_string(source).render(report=MIXED, url=lambda picture: f"/{picture.kind}.svg")
    assert 'src="/curves.svg"' in html
    assert "data:" not in html
