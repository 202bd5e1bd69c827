"""Every route in the URL table, on a small site and on two that are ten times the usual size."""

import re
import statistics
import time

import pytest

from tests.speed.measuring import cpu_ms
from tests.speed.samples import USUAL_TASKS, fresh_tasks
from tests.support.populated import Size, populated
from tests.support.visits import visits

pytestmark = pytest.mark.speed
FEW = dict.fromkeys(USUAL_TASKS, 4)
SIZES = {
    "small": Size(FEW, turns=10, rows=10, records=100, splits=0),
    "many runs": Size(FEW, turns=10, rows=1_000, records=10_000, splits=30),
    "long runs": Size({k: 10 * n for k, n in USUAL_TASKS.items()}, turns=100, rows=20, records=100, splits=0),
}
KINDS = {  # The first that matches.
    "downloads": r"download|evidence|leaderboard\.|/manifest/",
    "admin pages": "/admin/",
    "figures": "/figures/|/behaviour/",
    "API routes": "/api/v1/",
    "pictures": r"\.jpg|/pictures/",
    "pages": "",
}
ROUNDS, ENOUGH_MS = 3, 2_000


def first_time(visit):
    started = time.process_time()
    return *visit(), 1e3 * (time.process_time() - started)


def again_ms(visit, first_ms):
    rounds = min(ROUNDS, int(ENOUGH_MS / first_ms))
    return statistics.median([cpu_ms(visit) for _ in range(rounds)] or [first_ms])


def test_every_route(db, split_store, renderer, figures):
    samples = {name: fresh_tasks(name, 4, split_store.blobs) for name in USUAL_TASKS}
    table, refused, answered = {}, {}, set()
    for title, size in SIZES.items():
        with populated(size, samples, renderer, split_store) as site:
            for name, route, visit, (status, sent, first_ms) in visits(site, first_time):
                assert status < 500, name
                if status < 400 or status == 403:
                    answered.add(route)
                    table.setdefault(name, {})[title] = (again_ms(visit, first_ms), first_ms, sent)
                else:
                    refused[route] = status
    table = {name: row for name, row in table.items() if len(row) == len(SIZES)}
    print(f"\n{'CPU ms (the first time) and kB sent':<80}", *(f"{title:>24}" for title in SIZES))
    for name, row in sorted(table.items(), key=lambda item: -max(item[1].values())[0]):
        cells = (f"{ms:7.1f} ({first:5.0f}) {sent / 1e3:8.1f}" for ms, first, sent in row.values())
        print(f"{name:<80}", *cells)
    for kind in KINDS:
        rows = {
            n: row for n, row in table.items() if kind == next(k for k in KINDS if re.search(KINDS[k], n))
        }
        small, large = ({n: pick(row)[0] for n, row in rows.items()} for pick in (_on_small, _on_large))
        median, slowest = statistics.median, max(large, key=large.get)
        what = f"Median of {len(rows)} {kind}, at ten times beside small"
        figures.add(what, median(large.values()), "ms", peer=median(small.values()))
        figures.add(f"  slowest: {slowest}", large[slowest], "ms", peer=small[slowest])
    # These need another party or a run that is under way, or are catch-alls with only a refusal to give.
    untimed = {route: status for route, status in refused.items() if route not in answered}
    print(
        "Not timed, since they refused:",
        *(f"{status} {route}" for route, status in untimed.items()),
        sep="\n",
    )
    figures.add("Routes that refused, beside those timed", len(untimed), "routes", peer=len(answered))
    assert len(untimed) < len(answered) / 4


def _on_small(row):
    return row["small"]


def _on_large(row):
    return max(row["many runs"], row["long runs"])
