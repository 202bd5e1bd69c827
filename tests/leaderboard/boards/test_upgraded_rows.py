"""The rows that release 0.2.0 stored, on today's board."""

import sqlite3
from contextlib import closing

import pytest

from tests.scout_site.test_upgrade import unpack
from tests.support.service import ON_SQLITE

# That release's home has no baseline, so its upload is made into one, with the cost that they had.
ADD_A_BASELINE = """
    UPDATE leaderboard_standing SET cost_per_task_usd = 0
    WHERE submission_id IN (SELECT id FROM leaderboard_submission WHERE origin = 'uploaded');
    UPDATE leaderboard_submission SET origin = 'baseline', owner_id = NULL WHERE origin = 'uploaded';
"""


@pytest.mark.slow
def test_they_state_nothing_and_are_found_by_their_labels(service):
    def rows(**query):
        found = service.http.get("/api/v1/splits/boxes/leaderboard/", params=query).json()["results"]
        return [(row["origin"], row["kind"], row["cost_per_task_usd"]) for row in found]

    unpack(service, "0.2.0")
    with closing(sqlite3.connect(service.home / "scout.sqlite3")) as database:
        database.executescript(ADD_A_BASELINE)
    service.environment |= ON_SQLITE
    service.serve()
    service.wait(lambda: rows(q="baseline") and rows(q="not stated"))
    assert rows(q="baseline") == [("baseline", "not_stated", None)]
    assert len(rows(kind="not_stated", trained_on_generators="not_stated")) == len(rows())
