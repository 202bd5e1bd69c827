import os
import shutil

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def page():
    """A page in the system's Chromium. The test fails on a script error, or a request to another host."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on the PATH; install it, or name it in CHROMIUM")
    from playwright.sync_api import sync_playwright

    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        page = browser.new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda m: m.type == "error" and "400" not in m.text and problems.append(m.text))
        page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or problems.append(r.url))
        yield page
        browser.close()
    assert problems == []
