"""The pages of a class of 300, in Chromium."""

import re
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from benchmarks.seeded_class import enrol, graded_samples, play
from grader.course.database import Database
from grader.course.schema import migrate
from grader.errors import SpecError
from grader.intake.zips import write_zip
from grader.spec.loading import read_spec
from grader.web.app import create_app
from grader.web.context import Service
from grader.web.limits import Limiter, Rates
from tests.course.support import UNDISCOUNTED, spec_files
from tests.pages.support import OWN_CODE, PLANNING, serving


def spec_with(figures):
    files = spec_files()
    files["spec.yaml"] = files["spec.yaml"].replace(b"points: 20", b"points: 20, figures: " + figures)
    files["samples/right/plain/report.pdf"] = b"%PDF-1.4\n"
    files["samples/wrong/undiscounted/solution.py"] = (UNDISCOUNTED + OWN_CODE).encode()
    files["samples/expected.yaml"] = b"undiscounted: {fails: values}"
    return read_spec(write_zip(files.items()))


@pytest.fixture(scope="module")
def large(broker, lab, tmp_path_factory):
    with closing(Database(f"sqlite:///{tmp_path_factory.mktemp('large')}/class.db")) as database:
        migrate(database)
        tokens = enrol(database, 300)
        play(database, graded_samples(spec_with(b"optimal policy"), lab), 2, marked=0.3)
        with serving(create_app(Service(database, broker, Limiter(Rates())))) as site:
            headers = {"Authorization": f"Bearer {tokens['instructor']}"}
            rows = httpx.get(f"{site}/api{PLANNING}/scores", headers=headers, trust_env=False).json()
            yield SimpleNamespace(site=site, tokens=tokens, rows=rows)


def test_each_figure_of_the_overview_leads_to_that_many_students(large, open_as):
    page = open_as(large.site, large.tokens["ta1"], PLANNING)
    figures = page.locator(".histogram a:has(text), .rates a, .bugs a, .tiles a[href*=late]").evaluate_all(
        "links => links.map(a => [a.href, Number((a.querySelector('text, b, strong') ?? a).textContent)])"
    )
    assert all(any(word in link for link, _ in figures) for word in ("at_least", "failed", "bug", "late"))
    for link, count in figures:
        assert f"<b>{count} student" in page.request.get(link).text(), link
    failing = sum(row["raw_score"] is not None and row["raw_score"] < 70 for row in large.rows)
    assert [count for link, count in figures if link.endswith("failed=values")] == [failing]
    page.get_by_role("link", name=re.compile(r"List \d+ students")).click()
    expect(page.locator("tbody td:first-child")).to_have_text([r["id"] for r in large.rows if not r["attempts"]])


def test_sorting_filtering_and_paging_keep_one_another(large, open_as):
    page = open_as(large.site, large.tokens["ta1"], f"{PLANNING}/students")
    page.get_by_label("Who").select_option("unmarked")
    page.wait_for_url("**only=unmarked*")
    for _ in range(2):
        with page.expect_navigation():
            page.get_by_role("link", name="Score").click()
    page.get_by_role("link", name="Next", exact=True).click()
    unmarked = sorted((row for row in large.rows if row["open_points"]), key=lambda row: -row["score"])
    expect(page.locator("tbody td:first-child")).to_have_text([row["id"] for row in unmarked[50:100]])
    page.get_by_role("searchbox").fill(unmarked[0]["name"].upper())
    page.keyboard.press("Enter")
    expect(page.locator("tbody td:first-child")).to_have_text([unmarked[0]["id"]])


def test_the_shares_make_up_the_queue(large, open_as):
    page = open_as(large.site, large.tokens["ta1"], f"{PLANNING}/queue")
    everything, _, *shares = map(int, page.locator(".lines b").all_inner_texts())
    assert len(shares) == 6 and sum(shares) == everything
    page.get_by_role("link", name="ta1 (you)").click()
    expect(page.locator("tbody td:last-child")).to_have_text(["ta1"] * shares[0])


def test_every_page_fits_a_phone_and_its_pictures_load(large, open_as):
    right = next(row["submission_id"] for row in large.rows if row["raw_score"] == 80)
    page = open_as(large.site, large.tokens["instructor"], f"{PLANNING}/similar")
    pair = page.locator(".row-link").first.get_attribute("href")
    page.set_viewport_size({"width": 360, "height": 3000})
    parts = [PLANNING + part for part in ("", "/students", "/queue", "/similar", "/reference", "/export")]
    for path in ("/courses", "/courses/rl", "/courses/rl/audit", *parts, pair, f"/submissions/{right}"):
        assert page.goto(path).ok, path
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        assert page.evaluate("[...document.images].every(image => !image.complete || image.naturalWidth)"), path
    figure = page.get_by_role("group", name="plot").locator(".thumbnails img").first
    assert "The optimal policy" in figure.get_attribute("alt")
    assert figure.evaluate("image => image.decode().then(() => image.naturalWidth)")
    with page.expect_request("**/files/*") as shown:
        page.get_by_role("link", name="PDF").click()
    assert page.request.get(shown.value.url).headers["content-type"] == "application/pdf"


def test_a_rubric_item_cannot_name_a_figure_that_there_is_not(lab):
    with pytest.raises(SpecError, match=r"No figure of the reference has 'curve'.*The optimal policy"):
        graded_samples(spec_with(b"curve"), lab)
