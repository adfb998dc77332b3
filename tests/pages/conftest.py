import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.course.conftest import broker, school  # noqa: F401
from tests.pages.support import serving

PATIENCE_MS = 90_000  # only there to end a test that has failed


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "These tests need Chromium: sudo apt install chromium"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_as(browser):
    """Signs in with a token, in a browser of its own. A script's error or a breach of the policy fails the test."""
    faults = []

    def opened(site, token, path):
        context = stack.enter_context(browser.new_context(base_url=site, viewport={"width": 1400, "height": 900}))
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http") and site not in sent.url and faults.append(sent))
        page.goto(path)
        page.get_by_label("Your token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(site + path)
        return page

    with ExitStack() as stack:
        yield opened
    assert not faults


@pytest.fixture
def visit(school, open_as):  # noqa: F811
    with serving(school.http.app) as site:
        yield lambda who, path: open_as(site, school.tokens[who], path)
