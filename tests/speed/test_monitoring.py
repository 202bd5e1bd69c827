"""What watching a large site costs it."""

import pytest

from leaderboard.models import Submission
from scout_site.monitoring import health
from tests.speed.measuring import in_turns
from tests.support.board import add_rows, add_split

pytestmark = pytest.mark.speed


def test_a_scrape_and_a_probe_at_10_000_runs(client, db, settings, monkeypatch, figures):
    settings.SCOUT_METRICS_TOKEN = "token"
    monkeypatch.setattr(health, "FRESH_FOR_S", 0)
    add_rows(add_split("many", tasks=2), [0.5] * 10_000)
    Submission.objects.update(origin="run_here", spent={"replies": 8_000})

    def scrape():
        return client.get("/metrics", headers={"Authorization": "Bearer token"}).text

    assert 'scout_runs{status="done"} 10000.0' in scrape()
    assert "scout_replies 8e+07" in scrape()
    scrape_ms, probe_ms = in_turns([scrape, lambda: client.get("/readyz")])
    figures.add("/metrics with 10,000 runs", scrape_ms, "ms")
    figures.add("/readyz with 10,000 runs", probe_ms, "ms")
