"""What a command costs, as a real process."""

import resource
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tests.speed.measuring import family_cpu_s


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    peak_mb: float
    printed: str


def cost_of(service, *arguments, site=None, status=0, with_children=False, **environment):
    """With the CPU time that the process `site` and its workers spend meanwhile."""

    def spent_s():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + (family_cpu_s(site.pid) if site else 0)

    before_s, logged, process = spent_s(), len(service.log), service.spawn(*arguments, **environment)
    watched, peak = psutil.Process(process.pid), 0
    while process.poll() is None:  # Sampled, since the peak that the kernel reports begins at the parent's.
        with suppress(psutil.NoSuchProcess):
            family = [watched, *(watched.children() if with_children else ())]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.2 if with_children else 0.02)
    cost = Cost(spent_s() - before_s, peak / 2**20, service.log[logged:])
    assert process.returncode == status, cost.printed
    return cost


def sign_in(service):
    service.sign_in()
    service.environment |= {"SCOUT_URL": service.url, "SCOUT_TOKEN": service.token}


def wait_for_analysis(service, run):
    """The last job that a run brings about."""
    while not service.http.get(f"/api/v1/submissions/{run}/analysis/").json()["summary"]:
        assert "Traceback" not in service.log, service.log
        time.sleep(1)


def newest_run(service):
    return service.http.get("/api/v1/submissions/").json()["results"][0]
