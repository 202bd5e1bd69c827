import re

import httpx2
import pytest

from benchmark.splits import SplitStore
from scout_site.viewer.gathering import find_runs, lend_splits
from tests.support.browser import load_figures
from tests.support.endpoint import FINISH, PLAN, follow
from tests.support.recordings import read_folder, record_run, write_folder
from tests.support.rooms import add_box_split
from tests.support.waiting import free_port


@pytest.fixture
def play(scout, service, endpoint):
    service.add_boxes()

    def play(out, plan, *options, split="boxes"):
        endpoint.reply = follow(plan)
        where = ["--base-url", endpoint.url, "--model", "m", "--no-preflight", "--out", service.folder / out]
        scout("run", "--split", split, *where, *options, SCOUT_HOME=str(service.home))

    return play


def view(service, *arguments, **environment):
    (scratch := service.folder / "tmp").mkdir()
    process = service.spawn("view", *arguments, "--no-browser", TMPDIR=str(scratch), **environment)
    service.wait(lambda: "The viewer is at" in service.log or process.poll() is not None)
    assert process.poll() is None, service.log
    return process, re.search(r"is at (\S+)", service.log)[1]


def test_a_run_is_shown_with_its_own_score_and_nothing_else_is_touched(service, play):
    play("two", PLAN, "--limit", 2)
    before = read_folder(service.home), read_folder(service.folder / "two")
    closed = f"127.0.0.1:{free_port()}"
    site = {"DATABASE_URL": f"postgres://a:b@{closed}/c", "REDIS_URL": f"redis://{closed}"}
    process, address = view(service, "two", SCOUT_PUBLIC_URL="https://localhost", **site)
    with httpx2.Client(base_url=address.partition("/submissions")[0], trust_env=False) as http:
        page = http.get(address).text
        assert ("40.00%" in page, "Sign up" in page, "box_room_2" in page) == (True, False, False)
        assert http.get(re.search(r'href="([^"]*)"[^>]*>box_room_1<', page)[1]).status_code == 200
        assert http.post("/api/v1/submissions/").status_code == 405
    process.terminate()
    assert process.wait(20) == 0
    assert (read_folder(service.home), read_folder(service.folder / "two")) == before
    assert not any((service.folder / "tmp").iterdir())
    assert len(service.log.splitlines()) == 1


@pytest.mark.slow
def test_runs_open_side_by_side_with_their_figures_and_replays(service, play, page):
    play("runs/<b>good", PLAN)
    play("runs/idle", [[FINISH]], "--limit", 2, "--max-turns", 5)
    write_folder(service.folder / "runs/official", record_run(service.split_store))
    _, address = view(service, "runs/<b>good", "runs/idle", "runs/official", "--split", "boxes")
    assert "idle lacks 1 of the 3 tasks" in service.log
    page.goto(address)
    assert page.locator(".sides dt a").all_inner_texts() == ["<b>good", "idle", "official"]
    assert page.locator(".sides dt + dd").all_inner_texts() == ["40.00%", "0.00%", "25.00%"]
    assert "drawn" in (states := load_figures(page))
    assert "failed" not in states
    page.get_by_role("link", name="<b>good").first.click()
    page.get_by_role("link", name="box_room_0").first.click()
    page.wait_for_function("[...document.images].some(picture => picture.naturalWidth > 100)")


def test_what_cannot_be_shown_is_refused_with_its_cause(scout, service, play, tmp_path):
    def refusal(*arguments, home=service.home):
        return scout("view", *arguments, status=1, SCOUT_HOME=str(home)).stderr

    add_box_split(service.split_store, "kept", count=1, hidden=True)
    play("run", [[FINISH]], "--limit", 1)
    write_folder(tmp_path / "official", record_run(service.split_store))
    assert "Give --split" in refusal(tmp_path / "official")
    assert "is hidden" in refusal(tmp_path / "official", "--split", "kept")
    assert "holds no episodes" in refusal(service.home)
    assert "scout scenes pull" in refusal(tmp_path / "run", home=tmp_path / "none")
    assert not (tmp_path / "none").exists()


def test_a_generated_split_is_found_by_its_digest_after_an_upgrade(scout, tmp_path, monkeypatch):
    monkeypatch.setenv("SCOUT_HOME", str(home := tmp_path / "home"))
    for version in (1, 2, 3):
        add_box_split(SplitStore(home / f"generated/mapping-v{version}"), "dev", count=version)
    options = ["--split", "dev", "--baseline", "random", "--out", tmp_path / "run"]
    scout("run", *options, SCOUT_HOME=str(home / "generated/mapping-v2"))
    assert list(lend_splits(find_runs([tmp_path / "run"], split=None), tmp_path / "viewer")) == []
    played = SplitStore(home / "generated/mapping-v2").manifest("dev")
    assert SplitStore(tmp_path / "viewer").manifest("dev") == played
