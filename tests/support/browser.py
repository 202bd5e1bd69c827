"""A real browser. Point it at a `service`, or at pytest-django's quicker `live_server` beside `site`."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
WIDTHS, SCHEMES = (1440, 390), ("light", "dark")


@pytest.fixture
def browser(monkeypatch):
    """The system's Chromium."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on the PATH; install it, or name it in CHROMIUM")
    from playwright.sync_api import sync_playwright

    # Playwright keeps an event loop in this thread, which Django takes for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """The test fails on an error in the console, or a request to another host.

    A form's 400 is no error. A test that provokes another checks `page.problems`, and clears it.
    """
    page = browser.new_page(viewport={"width": WIDTHS[0], "height": 900})
    problems = page.problems = []

    def check_message(message):
        if message.type == "error" and "status of 400" not in message.text:
            problems.append(message.text)

    def check_request(request):
        url = urlsplit(request.url)
        if url.scheme not in ("data", "blob") and url.hostname not in ("127.0.0.1", "localhost"):
            problems.append(request.url)

    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", check_message)
    page.on("request", check_request)
    yield page
    assert problems == []


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item):
    """Before the site is emptied, or a page that polls would report a 404."""
    if "browser" in item.fixturenames and (page := (item.funcargs or {}).get("page")):
        page.close()


def load_figures(page):
    """Scrolls past each figure, since they load only near the screen, and returns their states."""
    figures = page.locator(".figure[data-url]:visible").all()
    for figure in figures:
        figure.scroll_into_view_if_needed()
        figure.and_(page.locator(":not([data-state=loading])")).wait_for(timeout=60_000)
    page.evaluate("scrollTo(0, 0)")
    return [figure.get_attribute("data-state") for figure in figures]


def assert_accessible(page):
    """axe-core finds nothing serious, in light or in dark, and a phone need not scroll sideways."""
    from axe_playwright_python.sync_playwright import Axe

    size = page.viewport_size
    for width, scheme in zip(WIDTHS, SCHEMES, strict=True):
        _show_as(page, width, scheme)
        serious = [
            (scheme, found["id"], [node["html"][:200] for node in found["nodes"][:3]])
            for found in Axe().run(page).response["violations"]
            if found["impact"] in ("serious", "critical")
        ]
        assert serious == [], serious
        assert page.evaluate("document.documentElement.scrollWidth") <= width, f"wider than {width} px"
    _show_as(page, size["width"], "light")


def screenshots(page, name):
    """Where SCREENSHOTS names a folder, saves the whole page there at each width, light and dark."""
    if not (folder := os.environ.get("SCREENSHOTS")):
        return
    size = page.viewport_size
    load_figures(page)
    for width in WIDTHS:
        for scheme in SCHEMES:
            _show_as(page, width, scheme)
            page.screenshot(path=Path(folder) / f"{name}-{width}-{scheme}.png", full_page=True)
    _show_as(page, size["width"], "light")


def _show_as(page, width, scheme):
    page.set_viewport_size({"width": width, "height": page.viewport_size["height"]})
    page.emulate_media(color_scheme=scheme)
    # The admin site fades from one scheme to the other, and half way it has little contrast.
    page.wait_for_function("() => !document.getAnimations().some((each) => each instanceof CSSTransition)")
    # Plotly redraws a moment after its box has changed.
    page.wait_for_function(
        """() => [...document.querySelectorAll(".figure .plot .main-svg")].every((svg) =>
            !svg.checkVisibility() || Math.abs(svg.clientWidth - svg.closest(".plot").clientWidth) < 2)"""
    )


def sign_in(page, live_server, account):
    session = account.pages.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
