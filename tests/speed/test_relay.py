"""What a relayed episode costs the site, beside a direct one."""

import sqlite3
import statistics
from contextlib import closing

import psutil
import pytest

from tests.speed.measuring import family_cpu_s
from tests.speed.sightseer import MODELS, settings, sightseer
from tests.speed.targets.test_episodes import wait_until_analysed

pytestmark = pytest.mark.speed


def written_mb(site):
    """As Linux counts what a process has sent to the disk."""
    return sum(each.io_counters().write_bytes for each in [site, *site.children(recursive=True)]) / 1e6


@pytest.mark.skipif(not hasattr(psutil.Process, "io_counters"), reason="The system does not count writes.")
@pytest.mark.parametrize(
    ("api", "episodes", "reply_s", "rounds"),
    [("chat", 1, 0, 3), ("anthropic", 4, 0, 3), ("chat", 4, 1.5, 1)],
    ids=["alone", "together", "slow_replies"],
)
def test_a_relayed_episode(service, figures, api, episodes, reply_s, rounds):
    """The web process and the worker, from submitting a run until it is analysed. The two ways take turns."""
    service.run("scenes", "generate", "--split", "fresh", "--count", episodes)
    site = psutil.Process(service.serve().pid)
    service.sign_in()

    def direct(endpoint):
        run = service.submit(endpoint, split="fresh", endpoint=settings(api))
        going = "SELECT 1 FROM leaderboard_submission WHERE status IN ('queued', 'running')"
        with closing(sqlite3.connect(service.home / "scout.sqlite3")) as database:  # The API would cost CPU.
            service.wait(lambda: not database.execute(going).fetchall(), timeout_s=600)
        return run

    def relayed(endpoint):
        command = ["submit", "--relay", "--split", "fresh", "--name", "Relayed", "--api", api]
        command += ["--base-url", endpoint.url, "--model", MODELS[api]]
        return service.run(*command, SCOUT_URL=service.url, SCOUT_TOKEN=service.token).stdout.strip()

    def cost(way, endpoint):
        cpu_s, disk_mb = family_cpu_s(site.pid), written_mb(site)
        assert wait_until_analysed(service, way(endpoint))["usage"]["replies"] == 100 * episodes + 2
        return (family_cpu_s(site.pid) - cpu_s) / episodes, (written_mb(site) - disk_mb) / episodes

    with sightseer() as endpoint:
        cost(direct, endpoint)  # It loads the code and the rooms, and stores the preflight's pictures.
    with sightseer(reply_s=reply_s) as endpoint:
        samples = [(*cost(direct, endpoint), *cost(relayed, endpoint)) for _ in range(rounds)]
    direct_s, direct_mb, relayed_s, relayed_mb = map(statistics.median, zip(*samples, strict=True))
    what = f"A relayed episode beside a direct one, {api}, {episodes} at once, replies in {reply_s} s"
    figures.add(f"{what}: CPU", relayed_s, "s", peer=direct_s, at_most=1.5)
    figures.add(f"{what}: writes", relayed_mb, "MB", peer=direct_mb, at_most=2)
