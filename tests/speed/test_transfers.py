"""What Chromium downloads for each kind of page, with every figure scrolled into view."""

import pytest

from tests.speed.stopwatch import wait_for_analysis
from tests.support.browser import load_figures

pytestmark = pytest.mark.speed


def transferred(page, url):
    """Bytes on the wire, by address."""
    page.goto(url, wait_until="networkidle")
    states = load_figures(page)
    assert "failed" not in states
    entries = "[...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')]"
    return dict(page.evaluate(f"{entries}.map((entry) => [entry.name, entry.transferSize])")), states


def test_what_pages_transfer(service, endpoint, browser, figures):
    service.add_boxes()
    service.serve()
    service.sign_in()
    run = service.submit(endpoint, public=True)
    service.wait_for(run, "done", timeout_s=300)
    wait_for_analysis(service, run)
    service.http.post(f"/api/v1/submissions/{run}/publish/", json={"transcripts": True})
    pages = {
        "The home page": "/",
        "A board": "/splits/boxes/",
        "A run": f"/submissions/{run}/",
        "An episode's page": service.http.get(f"/api/v1/submissions/{run}/episodes/").json()[0]["replay_url"],
        "The game": "/play/",
        "The API's page": "/api/",
    }
    for what, path in pages.items():
        page = browser.new_page()
        first, states = transferred(page, service.url + path)
        assert "Not found" not in page.title()
        page.goto("about:blank")
        again, _ = transferred(page, service.url + path)
        page.close()
        has_plotly = any("plotly" in url for url in first)
        assert states or not has_plotly
        assert not any(size for url, size in again.items() if "/static/" in url or "/assets/" in url)
        what += f"{', with Plotly' * has_plotly}: a second visit beside the first"
        figures.add(what, sum(again.values()) / 1e3, "kB", peer=sum(first.values()) / 1e3)
