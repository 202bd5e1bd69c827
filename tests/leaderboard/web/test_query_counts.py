"""No route asks the database more often on a larger site. A new route is checked without being listed."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.populated import Size, populated
from tests.support.traffic import straight_road
from tests.support.visits import visits

TRACKS = ("mapping", "vqa", "driving")
SMALL = Size(dict.fromkeys(TRACKS, 2), turns=3, rows=3, records=3, splits=1)
LARGER = Size(dict.fromkeys(TRACKS, 4), turns=5, rows=6, records=12, splits=3)
STREAMED = "/download/|/evidence/"  # They read one episode at a time, to keep memory flat.


def counted(visit):
    with CaptureQueriesContext(connection) as queries:
        status, _ = visit()
    return status, len(queries)


@pytest.mark.slow
def test_no_route_takes_more_queries_on_a_larger_site(db, split_store, renderer, room, quiz):
    frame = split_store.task(quiz, next(iter(quiz.tasks)))
    samples, counts = {"mapping": [room], "vqa": [frame], "driving": [straight_road()]}, []
    for size in (SMALL, LARGER):
        with populated(size, samples, renderer, split_store) as site:
            counts.append({name: sent for name, _, _, sent in visits(site, counted)})
    small, larger = counts
    assert sum(status == 200 for status, _ in small.values()) > 200
    grown = {name: (small[name], larger[name]) for name in small if larger[name] > small[name]}
    assert {name: pair for name, pair in grown.items() if not re.search(STREAMED, name)} == {}
    assert any("/download/" in name for name in grown)  # so the count does see growth
