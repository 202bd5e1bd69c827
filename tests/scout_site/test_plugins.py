"""Packages that add a track: what a front end adds, and what a broken package leaves standing."""

import shutil
from pkgutil import resolve_name

import pytest

from benchmark.plugins import Plugins
from benchmark.tracks import TRACKS
from leaderboard.web.frontend import FRONTENDS
from scenes.base.errors import NotInstalledError
from tests.shared_data import ROOT

FRONTEND = """
from pathlib import Path
from leaderboard.web.frontend import Frontend, Option

FRONTEND = Frontend(
    folder=Path(__file__).parent,
    urls=["lab_pages"],
    tasks_link=("lab-tasks", "see the lab's tasks"),
    generate_options=[Option("room_type", "Which type.")],
    commands={"scenes greet": "lab_pages:greet"},
)
"""
PAGES = """
import click
from django.http import HttpResponse
from django.urls import path

urlpatterns = [path("lab/<slug:slug>/", lambda request, slug: HttpResponse(slug), name="lab-tasks")]
greet = click.Command("greet", callback=lambda: click.echo("Hello"))
"""


def write_package(folder, entry_points, files=(), *, name="lab"):
    metadata = {
        f"{name}-1.dist-info/METADATA": f"Name: {name}\nVersion: 1\n",
        f"{name}-1.dist-info/entry_points.txt": entry_points,
    }
    for path, text in (metadata | dict(files)).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


@pytest.fixture
def tracks_with(tmp_path, monkeypatch):
    def load(entry, source=""):
        module = tmp_path.name
        write_package(
            tmp_path, f"[scout.tracks]\n{entry}".replace("MODULE", module), {f"{module}.py": source}
        )
        monkeypatch.syspath_prepend(tmp_path)
        return Plugins("scout.tracks", kind="track", accept=TRACKS._accept, position=TRACKS._position)

    return load


@pytest.mark.parametrize(
    ("entry", "source", "cause"),
    [
        ("lab = MODULE:Lab", "import no_such_library", "No module named 'no_such_library'"),
        ("lab = MODULE:Lab", "class Lab: pass", "must name a subclass"),
        (
            "lab = MODULE:Lab",
            "from benchmark.track import Track\nclass Lab(Track):\n name = 'lab'\n def environment(): ...",
            "does not set title, summary, task_type, metrics, scorers",
        ),
        ("lab = benchmark.vqa.track:VqaTrack", "", "name must be that of its entry point"),
    ],
)
def test_a_broken_track_counts_as_missing_and_says_why(tracks_with, entry, source, cause):
    tracks = tracks_with(entry, source)
    assert list(tracks) == ["mapping", "vqa", "driving"]
    with pytest.raises(NotInstalledError, match=cause):
        tracks["lab"]


def test_no_package_replaces_another_s_track(tracks_with):
    tracks = tracks_with("vqa = MODULE:Mine", "from benchmark.vqa.track import VqaTrack as Mine")
    assert list(tracks) == ["mapping", "driving"]
    with pytest.raises(NotInstalledError, match="have the same name"):
        tracks["vqa"]


@pytest.mark.parametrize("track", TRACKS)
def test_each_dotted_path_of_a_built_in_front_end_leads_somewhere(track):
    frontend = FRONTENDS[track]
    patterns = [f"{module}:urlpatterns" for module in frontend.urls]
    assert all(map(resolve_name, [frontend.charts, frontend.display, *patterns, *frontend.commands.values()]))


def test_an_option_of_another_track_is_refused(scout):
    refusal = scout(
        "scenes", "generate", "--split", "a", "--count", 1, "--track", "vqa", "--furniture", status=1
    )
    assert "--furniture does not apply to the vqa track." in refusal.output


@pytest.mark.slow
def test_a_front_end_adds_pages_files_options_and_commands(service, tmp_path):
    entries = (
        "[scout.tracks]\ncounting = counting_track:CountingTrack\n[scout.frontends]\ncounting = lab:FRONTEND"
    )
    files = {
        "lab/__init__.py": FRONTEND,
        "lab/templates/counting/_introduction.html": "{% load static %}<i>{% static 'counting/a.txt' %}</i>",
        "lab/static/counting/a.txt": "From the lab",
        "lab_pages.py": PAGES,
    }
    packages = write_package(tmp_path / "packages", entries, files)
    shutil.copy(ROOT / "docs/examples/counting-track/counting_track.py", packages)
    service.environment["PYTHONPATH"] = str(packages)

    assert service.run("scenes", "greet").stdout == "Hello\n"
    service.run(
        "scenes", "generate", "--track", "counting", "--split", "a", "--count", 1, "--room-type", "hall"
    )
    assert service.split_store.manifest("a").recipe.options == {"room_type": "hall"}
    service.serve()
    static_url = service.http.get("/").text.partition("<i>")[2].partition("</i>")[0]
    assert service.http.get(static_url).text == "From the lab"
    assert 'href="/lab/a/"' in service.http.get("/splits/a/").text
    assert service.http.get("/lab/a/").text == "a"
