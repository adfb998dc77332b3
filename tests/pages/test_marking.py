"""Marking, in Chromium."""

from playwright.sync_api import expect

from tests.course.support import check
from tests.pages.support import PLANNING

CHECKS = [
    check("values", 70, 70),
    check("method", 0, 0, "review", kind="rubric", withdraws=("values",)),
    check("plot", 0, 20, "review", kind="rubric"),
]


def marks(school, submission):
    items = school.ok("ta", "GET", f"/api/submissions/{submission}/marks")["items"]
    return {item["check"]: (item["score"], item["comment"], item["marked_by"]) for item in items if item["marked_by"]}


def test_a_ta_marks_their_share_by_keyboard_and_uses_a_comment_again(school, visit):
    first, others, second = (school.submit(who, checks=CHECKS) for who in ("001", "002", "003"))
    page = visit("ta", PLANNING)
    page.get_by_role("link", name="Mark the next").click()
    page.wait_for_url(f"**/submissions/{first}")
    page.keyboard.press("3")
    expect(page.locator(".code-keyword").first).to_be_visible()
    for key in ("m", "y", "Enter", "7", ",", "5", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("No axes.\nn 1")
    page.keyboard.press("Control+Enter")
    page.wait_for_url(f"**/submissions/{second}?*")
    assert marks(school, first) == {"method": (0, "", "ta"), "plot": (7.5, "No axes.\nn 1", "ta")}

    expect(page.locator("#code")).to_be_visible()
    page.get_by_role("button", name="No axes.").click()
    page.keyboard.press("Control+s")
    page.wait_for_url("**saved*")
    assert marks(school, second) == {"plot": (7.5, "No axes.\nn 1", "ta")}
    page.keyboard.press("n")
    page.wait_for_url(f"**/submissions/{others}")
    page.get_by_label("Points for plot").press("f")
    page.get_by_role("button", name="Save", exact=True).click()
    page.wait_for_url("**saved*")
    assert school.row("002")["score"] == 90


def test_a_conflict_shows_the_other_mark_and_loses_neither(school, visit):
    submission = school.submit("001", checks=CHECKS)
    page = visit("ta", f"/submissions/{submission}")
    points, comment = page.get_by_label("Points for plot"), page.get_by_label("Comment on plot")
    save = page.get_by_role("button", name="Save", exact=True)
    points.fill("21")
    comment.fill("A long <b>thought</b>.")
    save.click()
    expect(page.get_by_role("alert")).to_contain_text("cannot get 21")
    points.fill("12")
    theirs = {"check": "plot", "score": 5, "comment": "Thin."}, {"check": "method", "accepted": True, "comment": "a\nb"}
    school.mark("ta2", submission, *theirs)
    save.click()
    expect(page.locator(".clashes")).to_contain_text("ta2 gave 5: Thin.")
    assert (points.input_value(), comment.input_value()) == ("12", "A long <b>thought</b>.")
    assert marks(school, submission)["plot"] == (5, "Thin.", "ta2")
    save.click()
    page.wait_for_url("**saved*")
    assert marks(school, submission) == {"method": (0, "a\nb", "ta2"), "plot": (12, "A long <b>thought</b>.", "ta")}

    points.fill("")
    comment.fill("")
    with page.expect_navigation():
        save.click()
    assert "plot" not in marks(school, submission)


def test_an_instructor_answers_overrides_and_exports(school, visit):
    old = school.submit("001", checks=CHECKS)
    school.ok("001", "POST", f"/api/submissions/{old}/requests", json={"text": "Look again?"})
    new = school.submit("001", checks=CHECKS)
    page = visit("instructor", f"/submissions/{old}")
    page.get_by_label("Your answer").fill("Looked.")
    page.get_by_role("button", name="Answer").click()
    page.wait_for_url("**saved*")
    assert school.ok("001", "GET", "requests")[0]["answer"] == "Looked."

    page.get_by_label("Points for plot").fill("3")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("does not count")
    page.get_by_label("Mark it anyway").check()
    page.get_by_role("button", name="Save", exact=True).click()
    page.wait_for_url("**saved*")
    assert marks(school, old) == {"plot": (3, "", "instructor")}

    page.get_by_role("link", name="a newer attempt").click()
    page.wait_for_url(f"**/{new}")
    page.get_by_role("link", name="History").click()
    page.get_by_label("Score of 001").fill("55")
    page.get_by_label("Reason").fill("Oral exam.")
    page.get_by_role("button", name="Override").click()
    expect(page.locator(".audit tbody tr").first).to_contain_text("70 → 55")

    worksheet = b"Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed\n"
    worksheet += b"Participant 1,Student 001,student-001@example.edu,Submitted,,100.00,Yes\n"
    page.goto(f"{PLANNING}/export")
    page.get_by_label("Moodle's worksheet").set_input_files({"name": "w.csv", "mimeType": "", "buffer": worksheet})
    page.get_by_role("button", name="Export for Moodle").click()
    expect(page.get_by_text("Not in the worksheet, so not exported")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert "Submitted,55" in download.value.path().read_text()
    for absent in ("002", "003", "004"):
        school.decide("excuse", person=absent)
    page.goto(f"{PLANNING}/export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export for Spreadsheet").click()
    assert download.value.suggested_filename == "rl-planning.csv" and ",55," in download.value.path().read_text()


def test_a_skipped_submission_comes_back_last(school):
    school.ok("admin", "POST", "/api/courses/rl/roster", content="id,name\n005,Student 005\n")
    skipped, _, saved, _, following = (school.submit(f"00{n}", checks=CHECKS, at="now") for n in range(1, 6))
    school.mark("ta", saved, {"check": "plot", "score": 1}, {"check": "method", "accepted": True})
    assert school.ok("ta", "GET", f"tasks/next?after={saved}")["submission_id"] == following
    assert school.ok("ta", "GET", "tasks/next")["submission_id"] == skipped
