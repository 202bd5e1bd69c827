"""Every command, as a process of its own: CPU time on an input, beside one a tenth as large."""

import json
import statistics
import time

import click
import pytest

from scout_site.cli import main
from tests.speed.datasets import WRITERS, write_questions
from tests.speed.measuring import family_cpu_s
from tests.speed.samples import USUAL_TASKS, fresh_tasks
from tests.speed.stopwatch import cost_of, newest_run, sign_in, wait_for_analysis
from tests.support.populated import add_repeats

pytestmark = pytest.mark.speed
BASELINES = {"mapping": "blind", "vqa": "random", "driving": "random"}


@pytest.fixture
def tenfold(figures):
    """Takes each thing twice: for the small input, and then for the large."""
    small = {}

    def add(what, size, ours, unit="s", at_most=10):
        if what in small:
            figures.add(
                f"{what}: {size:,} beside {size // 10:,}", ours, unit, peer=small[what], at_most=at_most
            )
        small[what] = ours

    return add


def commands(group=main, words=()):
    for name in group.list_commands(None):
        yield (*words, name)
        if isinstance(command := group.get_command(None, name), click.Group):
            yield from commands(command, (*words, name))


def test_starting(service, figures):
    def median_s(*arguments):
        return statistics.median(cost_of(service, *arguments).cpu_s for _ in range(5))

    figures.add("scout --help", median_s("--help"), "s")
    helps = {" ".join(words): cost_of(service, *words, "--help").cpu_s for words in commands()}
    figures.add(f"The slowest --help of {len(helps)} commands", max(helps.values()), "s")
    figures.add("token, making the database", cost_of(service, "token", "ada").cpu_s, "s")
    figures.add("token", median_s("token", "ada"), "s")
    site = service.serve("--no-worker")
    figures.add("serve, to its first answer", family_cpu_s(site.pid), "s")
    sign_in(service)
    figures.add("status", median_s("status"), "s")


def test_a_new_site_fills_its_first_board(service, figures):
    started = time.monotonic()
    service.serve(demo=True)
    figures.add("A new site's first answer, wall time", time.monotonic() - started, "s")
    while service.http.get("/api/v1/splits/dev/leaderboard/").json().get("count", 0) < 5:
        assert time.monotonic() - started < 600
        time.sleep(0.5)
    figures.add("  and its first board's baselines", time.monotonic() - started, "s")


@pytest.mark.parametrize("track", USUAL_TASKS)
def test_making_a_split(service, tenfold, track):
    """Up to the usual size, as these take up to a second for each task."""
    for count in (USUAL_TASKS[track] // 10, USUAL_TASKS[track]):
        made, imported = f"made-{count}", f"imported-{count}"
        WRITERS[track](service.folder / imported, count)
        for what, *arguments in (
            ("generate", "--track", track, "--split", made, "--count", count),
            ("check", "--split", made),
            ("import", imported, "--track", track, "--split", imported),
        ):
            cost = cost_of(service, "scenes", what, *arguments)
            tenfold(f"scenes {what}, {track} tasks", count, cost.cpu_s)
        tenfold("  its memory", count, cost.peak_mb, "MB", at_most=1.25)
        assert [len(service.split_store.manifest(slug).tasks) for slug in (made, imported)] == [count, count]


@pytest.mark.parametrize("track", USUAL_TASKS)
def test_a_run_from_playing_to_rescoring(service, tenfold, track):
    """Up to ten times the usual size, on splits that go round a few fresh tasks."""
    samples, counts = (
        fresh_tasks(track, 4, service.split_store.blobs),
        (USUAL_TASKS[track], 10 * USUAL_TASKS[track]),
    )
    for count in counts:
        add_repeats(service.split_store, f"of-{count}", track, samples, count)
    site = service.serve()
    sign_in(service)
    for count in counts:
        slug, out = f"of-{count}", f"run-{count}"

        def measure(what, *arguments, count=count, **options):
            cost = cost_of(service, *what.split(), *arguments, **options)
            tenfold(f"{what}, {track} tasks", count, cost.cpu_s)
            return cost.printed

        measure("scenes pull", slug, site=site, SCOUT_HOME=str(service.folder / f"pulled-{count}"))
        measure("run", "--split", slug, "--baseline", BASELINES[track], "--out", out)
        scores = json.loads(measure("score", out, "--json"))
        assert scores["all_episodes"]["episodes"] == count
        measure("compare", out, out)
        before_s = family_cpu_s(site.pid)
        command_s = cost_of(service, "submit", out, "--name", "Timed").cpu_s
        wait_for_analysis(service, (run := newest_run(service))["id"])
        all_s = command_s + family_cpu_s(site.pid) - before_s
        tenfold(f"submit, with its replay and analysis, {track} tasks", count, all_s)
        assert run["scores"]["all_episodes"]["macro"] == pytest.approx(scores["all_episodes"]["macro"])
        measure("rescore", slug, "--exclude", "task_0000", "--apply")


def test_rendering(service, tenfold):
    add_repeats(
        service.split_store,
        "room",
        "mapping",
        rooms := fresh_tasks("mapping", 1, service.split_store.blobs),
        1,
    )
    for count in (10, 100):
        place = dict(zip("xyz", rooms[0].start.position, strict=True))
        poses = {str(turn): place | {"yaw_deg": 37 * turn % 360, "pitch_deg": -12} for turn in range(count)}
        (service.folder / "poses.json").write_text(json.dumps(poses))
        cost = cost_of(
            service, "scenes", "render", "room", "task_0000", "--poses", "poses.json", "--out", "views"
        )
        tenfold("scenes render, pictures", count, cost.cpu_s)
        assert len(list((service.folder / "views").iterdir())) == count


def test_exporting_questions(service, tenfold):
    """Its caches fill within the first 2,000 questions."""
    for count in (400, 4_000):
        cost = cost_of(service, "vqa", "export", "--count", count, "--out", count)
        assert len(json.loads((service.folder / f"{count}/questions.json").read_text())) == count
        tenfold("vqa export, questions", count, cost.cpu_s)
        tenfold("  its memory", count, cost.peak_mb, "MB", at_most=None)


def test_a_response_file_as_large_as_the_papers(service, tenfold):
    for frames in (27, 270):
        slug = f"of-{frames}"
        records = write_questions(service.folder / slug, frames)
        answered = {key: record | {"model_response": record["answer"]} for key, record in records.items()}
        (service.folder / "answers.json").write_text(json.dumps(answered, indent=4))
        service.run("scenes", "import", slug, "--track", "vqa", "--split", slug)
        cost = cost_of(service, "vqa", "score", "answers.json", "--split", slug, "--json")
        assert json.loads(cost.printed)["accuracy"] == 1
        tenfold("vqa score, questions", len(records), cost.cpu_s)
