"""Prometheus metrics. The site's are read from the database at each scrape, so every web process agrees."""

import logging
from collections.abc import Iterator, Mapping

from django.db import Error as DatabaseError
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.metrics import disable_created_metrics
from prometheus_client.registry import Collector

from leaderboard.installation.load import load
from leaderboard.installation.operations import operations
from leaderboard.queue.heartbeats import process_name
from scout_site.monitoring.health import Readiness, free_bytes

BUCKETS_S = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30)

logger = logging.getLogger(__name__)
disable_created_metrics()  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self, readiness: Readiness) -> None:
        self._registry, self._process = CollectorRegistry(), process_name()
        self._registry.register(_Site(readiness))
        # With the process as a label, a scraper that meets several behind one address sees no false resets.
        self._requests = Counter(
            "scout_requests", "Requests answered.", ["process", "route", "status"], registry=self._registry
        )
        self._seconds = Histogram(
            "scout_request_seconds",
            "From a request's last byte to the start of its answer.",
            ["process", "route"],
            buckets=BUCKETS_S,
            registry=self._registry,
        )

    def count(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(self._process, route, status).inc()
        self._seconds.labels(self._process, route).observe(seconds)

    def page(self) -> bytes:
        return generate_latest(self._registry)


class _Site(Collector):
    def __init__(self, readiness: Readiness) -> None:
        self._readiness = readiness

    def collect(self) -> Iterator[Metric]:
        checks = self._readiness.passed()
        yield _by("check", "scout_ready", "Whether a check of /readyz passes.", checks)
        yield _one("scout_disk_free_bytes", "Free on the disk of SCOUT_HOME.", free_bytes())
        try:
            yield from _work() if checks["database"] else ()
        except DatabaseError as error:
            logger.warning("The metrics could not be read.", exc_info=error)


def _work() -> list[Metric]:
    now, totals = operations(), load()
    episodes = {"queued": sum(d.queued for d in now.queue), "running": sum(d.running for d in now.queue)}
    slots, busy = sum(w.slots for w in now.workers), sum(w.busy for w in now.workers)
    troubled = {"stuck": now.stuck.count, "undrawable": now.undrawable.count}
    jobs = {"waiting": now.jobs_waiting, "failed": now.failed_job_count}
    return [
        _by("status", "scout_runs", "Submissions, baselines included.", totals.runs),
        _by("trouble", "scout_troubled_runs", "With no recent reply, or no worker to draw them.", troubled),
        _by("state", "scout_episodes", "Of the runs that are going.", episodes),
        _one("scout_queue_age_seconds", "How long the oldest queued run has waited.", totals.run_wait_s),
        _one("scout_workers", "Workers with a recent heartbeat.", len(now.workers)),
        _by("state", "scout_slots", "Of those workers.", {"busy": busy, "free": slots - busy}),
        _by("state", "scout_jobs", "Uploads, re-scorings and other background work.", jobs),
        _one("scout_job_age_seconds", "How long the oldest job that is due has waited.", totals.job_wait_s),
        _one("scout_replies", "Model replies stored, of the runs made here.", totals.replies),
    ]


def _one(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(name, meaning, value)


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
