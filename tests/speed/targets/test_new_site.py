"""A new site, from `scout serve` until every default split has the rows of its scripted baselines."""

import time

import pytest

from benchmark.splits.standard import standard_splits
from tests.speed.measuring import family_cpu_s

pytestmark = pytest.mark.speed

POLL_S = 2


def test_the_default_splits_and_their_baselines(service, figures):
    waiting = {split.slug: track for track, split in standard_splits()}
    started, site, full = time.monotonic(), service.serve(demo=True), []

    def is_full(slug):
        rows = service.http.get(f"/api/v1/splits/{slug}/leaderboard/").json().get("results", [])
        return {row["name"] for row in rows} >= {each.title for each in waiting[slug].baselines.values()}

    while len(full) < len(waiting):
        time.sleep(POLL_S)
        assert "Traceback" not in service.log, service.log
        for slug in [slug for slug in waiting if slug not in full and is_full(slug)]:
            full.append(slug)
            wall_s = time.monotonic() - started
            figures.add(f"A new site's baselines on {slug}, wall time", wall_s, "s", limit=240)
            figures.add("  CPU time until then", family_cpu_s(site.pid), "s")
    assert full[0] == "dev"
