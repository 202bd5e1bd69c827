"""Each way to install Scout, tried away from the checkout."""

import ast
import json
import re
import sys
import zipfile
from contextlib import closing

import pytest
from django.templatetags.static import static

from tests.docs.manual import blocks
from tests.shared_data import ROOT
from tests.support.endpoint import PLAN, PLAN_SCORES, follow
from tests.support.installing import (
    HEEDING_PERMISSIONS,
    call,
    find_python,
    find_uv,
    installed_service,
    make_read_only,
    repository,
    source_files,
)

pytestmark = pytest.mark.slow

PACKAGES = ("scout_site", "workers", "leaderboard", "scoutkit", "benchmark", "scenes")
# Every other test runs from a clone on this Python.
OTHER_PYTHONS = [version for version in ("3.11", "3.12", "3.13") if not sys.version.startswith(version)]
FIRST_SCREEN_LINES = 30
LINK = re.compile(r'(?:href|src|data-url|data-plotly)="(/[^"#?]*)"')


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return repository(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """By way of the source archive, so that it is checked too."""
    call(find_uv(), "build", "--out-dir", folder := tmp_path_factory.mktemp("dist"), cwd=source)
    (wheel,) = folder.glob("*.whl")
    return wheel


def names_under(*folders):
    return {name for name in source_files() if name.split("/")[0] in folders}


def test_the_wheel_holds_every_file_of_the_product_and_no_other(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
        assert any(name.endswith("licenses/LICENSE") for name in archive.namelist())
    bundled = {f"scout_site/bundled/{name}" for name in names_under("templates", "static")}
    assert held == names_under(*PACKAGES) | bundled
    assert f"\nversion: {wheel.name.split('-')[1]}\n" in (ROOT / "CITATION.cff").read_text()


def check_a_run_on_the_site(service, endpoint):
    endpoint.reply = follow(PLAN)
    service.add_boxes(count=1)
    service.spawn("serve", "--port", service.port, "--no-demo")
    service.wait(lambda: "Scout is at" in service.log, timeout_s=300)  # A first start compiles its imports.
    service.sign_in()
    run = service.submit(endpoint, public=True)
    scores = service.wait_for(run, "done", timeout_s=300)["scores"]
    assert scores["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert service.http.get("/readyz").json()["ready"]
    return run


def check_pages_and_files(service, run):
    waiting = ["/", f"/submissions/{run}/", "/credits/", "/admin/login/", "/api/v1/schema/"]
    for path in waiting:
        response = service.http.get(path)
        assert response.status_code < 400, (path, service.log)
        if "html" in response.headers.get("Content-Type", ""):
            waiting += sorted({*LINK.findall(response.text)} - {*waiting})
    assert "/splits/boxes/" in waiting
    assert any("plotly" in path for path in waiting)
    for name in names_under("static"):
        assert service.http.get(static(name.removeprefix("static/"))).content == (ROOT / name).read_bytes()


def check_local_runs(service, endpoint):
    model = ["--api", "chat", "--base-url", endpoint.url, "--model", "mock"]
    service.run("run", "--split", "boxes", *model, "--out", "mine")
    scores = json.loads(service.run("score", "mine", "--json").stdout)
    assert scores["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    service.run("run", "--split", "boxes", *model, "--renderer", "gl", "--out", "with-shaders")
    for track, baseline in (("mapping", "blind"), ("vqa", "random"), ("driving", "random")):
        service.run("scenes", "generate", "--split", track, "--track", track, "--count", 1)
        service.run("run", "--split", track, "--baseline", baseline, "--out", track)
        assert json.loads(service.run("score", track, "--json").stdout)["finished_only"]["episodes"] == 1


def check_the_readmes_agent(python, folder, environment):
    """In a folder that has no splits, and has files named like Scout's packages."""
    [program] = blocks("README.md", "python")
    assert program.strip() in "\n".join((ROOT / "README.md").read_text().splitlines()[:FIRST_SCREEN_LINES])
    (folder / "scenes").mkdir(parents=True)
    (folder / "benchmark.py").write_text("raise SystemExit('The wrong module was imported.')")
    (folder / "my_agent.py").write_text(program)
    environment = {name: value for name, value in environment.items() if name != "SCOUT_HOME"}
    printed = ast.literal_eval(call(python, "my_agent.py", cwd=folder, env=environment))
    command = ["run", "--split", "dev", "--agent", "my_agent.py:Agent", "--out", "runs/mine", "--json"]
    resumed = json.loads(call(python.with_name("scout"), *command, cwd=folder, env=environment))
    assert (resumed["finished_only"]["episodes"], resumed["all_episodes"]["macro"]) == (10, printed)
    assert printed["all_mean_iou"] > 0


@pytest.mark.parametrize(("how", "version"), [("wheel", "3.11"), ("git", "3.13")])
def test_pip_installs_a_working_site_and_command(how, version, source, wheel, endpoint, tmp_path):
    """With the newest libraries that pip finds, and not those of uv.lock."""
    call(find_python(version, or_this_one=True), "-m", "venv", venv := tmp_path / "venv")
    call(venv / "bin/pip", "install", "--no-compile", wheel if how == "wheel" else f"git+{source.as_uri()}")
    make_read_only(venv)
    command, home = [*HEEDING_PERMISSIONS, venv / "bin/scout"], tmp_path / "user"
    # Compiling the modules as they are imported takes far less time than pip's compiling them all.
    caches = {"XDG_CACHE_HOME": home / "cache", "PYTHONPYCACHEPREFIX": tmp_path / "bytecode"}
    with closing(installed_service(home, command, HOME=home, **caches)) as service:
        check_pages_and_files(service, check_a_run_on_the_site(service, endpoint))
        check_local_runs(service, endpoint)
        check_the_readmes_agent(venv / "bin/python", tmp_path / "project", service.environment)
        assert "Traceback" not in service.log
    assert any((home / "cache").rglob("*.nbc"))  # the compiled renderer


@pytest.mark.parametrize("version", OTHER_PYTHONS)
def test_the_script_in_a_clone_works_on_python(version, source, endpoint, tmp_path):
    python = find_python(version)
    call("git", "clone", source, clone := tmp_path / "clone")
    with closing(installed_service(tmp_path / "user", [python, clone / "scout"])) as service:
        assert service.run("--version").stdout.startswith("scout, version")
        assert call(clone / ".venv/bin/python", "--version").startswith(f"Python {version}.")
        check_a_run_on_the_site(service, endpoint)
    assert call("git", "status", "--porcelain", cwd=clone) == ""
