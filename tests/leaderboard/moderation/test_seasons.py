"""Seasons of a hidden split, and the host's reference runs."""

import itertools
from unittest.mock import Mock

import pytest

import scoutkit
from leaderboard.models import AuditEntry, Split, Submission
from leaderboard.moderation import seasons
from leaderboard.rescoring import switching
from scenes.base.errors import InputError
from tests.leaderboard.moderation.test_reasons import ready_preview
from tests.support.dealing import add_dealt, indexed, play_all
from tests.support.endpoint import PLAN, failure, follow
from tests.support.questions import write_question_file
from tests.support.site import KEY, Account

NAMES = (f"season{number}x" for number in itertools.count())  # The store outlives each test.


@pytest.fixture
def host(scout, site, monkeypatch):
    """Commands run beside the site that the test has set up."""
    for module in ("seasons", "reference", "scenes.adding"):
        monkeypatch.setattr(f"scout_site.cli.{module}.set_up_site", lambda: None)
    return scout


def test_a_retired_split_keeps_its_board_lets_runs_finish_and_takes_no_more(host, alice, worker, client):
    run = alice.submit(split="secret", public=True)
    host("season", "retire", "secret", "--reason", "Worn out")
    refusal = alice.try_submit(split="secret")
    assert (refusal.status_code, "is retired" in refusal.text) == (409, True)
    worker.drain()
    assert [row["id"] for row in client.get("/api/v1/splits/secret/leaderboard/").json()["results"]] == [run]
    assert client.get("/api/v1/splits/secret/manifest/").status_code == 403
    assert "retired already" in host("season", "retire", "secret", status=1).stderr
    assert list(AuditEntry.objects.values_list("act", "reason")) == [("retire split", "Worn out")]


def test_tasks_are_published_only_when_no_run_could_still_use_them(host, alice, client):
    run = alice.submit(split="secret")
    assert "Retire secret before" in host("season", "publish", "secret", status=1).stderr
    host("season", "retire", "secret")
    assert "under way (1)" in host("season", "publish", "secret", status=1).stderr
    Submission.objects.filter(pk=run).update(status="failed", cause="ours")
    host("season", "publish", "secret")
    assert "hidden_room_0" in client.get("/api/v1/splits/secret/manifest/").json()["tasks"]
    assert not Submission.objects.get().rankable  # It could be resumed, now with the answers in hand.


@pytest.fixture
def first(site, split_store, box_generator):
    """The first season of a new series."""
    return indexed(add_dealt(split_store, "mapping", slug=next(NAMES)))


def test_the_next_season_keeps_the_recipe_and_the_board_s_scorer_and_opens_once(host, first, split_store):
    preview = ready_preview(first, "interchangeable")
    switching.make_switch(switching.plan_apply(actor=None, scoring=preview, reason="Fairer."))
    assert f"{first}-2 is open, with 2 tasks" in host("season", "next", first).stdout
    assert f"followed by {first}-2 already" in host("season", "next", first, status=1).stderr
    old, new = Split.objects.filter(slug__startswith=first.slug).order_by("id")
    assert (bool(old.retired_at), new.retired_at, new.dealt) == (True, None, True)
    assert new.current_scoring.scorer == "interchangeable"
    assert split_store.manifest(new.slug).recipe == split_store.manifest(old.slug).recipe
    assert new.submissions.count() == len(new.track.baselines)
    assert list(AuditEntry.objects.values_list("act", flat=True)[:2]) == ["start season", "retire split"]


def test_what_has_no_meaning_is_refused_with_what_to_do(host, first, client, split_store, tmp_path):
    generate = ("scenes", "generate", "--split", next(NAMES), "--count", 3, "--hidden")
    refusals = {
        ("season", "next", "boxes"): "never hidden",
        ("season", "next", "secret"): "scenes import --hidden --split secret-2",
        ("season", "publish", first): "no tasks to publish",
        (*generate, "--seed", "x" * 40): "takes no --seed",
        ("run", "--split", first, "--baseline", "random", "--out", tmp_path): "Use `scout submit`",
    }
    for command, words in refusals.items():
        assert words in host(*command, status=1).stderr
    assert "stores no tasks" in client.get(f"/api/v1/splits/{first}/manifest/").text
    for _ in range(2):
        assert "deals each run 3 tasks" in host(*generate, "--level", "easy").stdout
    assert split_store.manifest(generate[3]).recipe.options == {"level": "easy"}
    with pytest.raises(InputError, match="stores no tasks"):
        scoutkit.make(split=first.slug)


def test_a_host_s_private_data_is_imported_as_a_fixed_hidden_split(host, client, tmp_path):
    slug = next(NAMES)
    host("scenes", "import", write_question_file(tmp_path), "--track", "vqa", "--split", slug, "--hidden")
    assert Split.objects.get(slug=slug).is_secret
    assert client.get(f"/api/v1/splits/{slug}/manifest/").status_code == 403


def test_a_series_submits_to_its_open_season_and_a_board_keeps_its_own(host, first, alice, worker, client):
    key = {"Idempotency-Key": "once"}
    early = alice.submit(split=first.slug, public=True, headers=key)
    host("season", "next", first)
    host("season", "next", f"{first}-2")
    assert alice.submit(split=first.slug, public=True, headers=key) == early
    late = alice.try_submit(split=first.slug).json()
    assert (late["split"], late["series"]) == (f"{first}-3", first.slug)
    assert f"Its open season is {first}-3." in alice.try_submit(split=f"{first}-2").text
    Submission.objects.filter(owner=None).update(status="cancelled")
    play_all(worker)
    assert [row["id"] for row in client.get(f"/api/v1/splits/{first}/leaderboard/").json()["results"]] == [
        early
    ]
    assert f'href="/splits/{first}-3/"' in client.get(f"/splits/{first}/").text


def test_a_release_with_a_new_generator_opens_the_next_season_once(first, monkeypatch, split_store):
    def open_seasons():
        seasons.start_due_seasons()
        return list(
            Split.objects.filter(hidden=True, retired_at=None).values_list("slug", "generator_version")
        )

    version = first.generator_version
    assert open_seasons() == [("secret", None), (first.slug, version)]
    monkeypatch.setattr(first.track, "generator_version", version + 1)
    with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        killed.setattr(seasons, "submit_baselines", Mock(side_effect=KeyboardInterrupt))
        open_seasons()
    indexed(split_store.manifest(f"{first}-2"))  # as the next start does
    assert open_seasons() == open_seasons() == [("secret", None), (f"{first}-2", version + 1)]
    assert Submission.objects.filter(split__slug=f"{first}-2").count() == len(first.track.baselines)


def test_a_reference_model_runs_on_several_splits_outside_quotas(host, endpoint, worker, settings, alice):
    settings.SCOUT_HIDDEN_RUNS_PER_MONTH = settings.SCOUT_PUBLIC_RUNS_PER_MONTH = 0
    admin = Account("admin", endpoint, staff=True)
    model = ["--api", "chat", "--base-url", endpoint.url, "--model", "m", "--max-pictures", 3]

    def start(*splits, owner="admin", **options):
        where = [word for slug in splits for word in ("--split", slug)]
        return host("reference", *where, "--owner", owner, *model, VLM_API_KEY=KEY, **options)

    assert "no split named 'oficial'" in start("secret", "oficial", status=1).stderr
    assert "no staff account" in start("secret", owner="alice", status=1).stderr
    runs = start("secret", "boxes").stdout.split()
    assert (start("secret", "boxes").stdout.split(), Submission.objects.count()) == (runs, 2)
    endpoint.reply = lambda r: failure(401, "Expired") if r.seen.turn == 2 else follow(PLAN)(r)
    worker.drain()
    endpoint.reply = follow(PLAN)
    assert [admin.act(run, "resume").status_code for run in runs] == [200, 200]
    worker.drain()
    assert [(alice.read(run)["split"], alice.read(run)["status"]) for run in runs] == [
        ("secret", "done"),
        ("boxes", "done"),
    ]


def test_only_staff_start_a_season_in_the_admin_site_and_the_log_names_them(first, alice, endpoint):
    admin = Account("admin", endpoint, staff=True)
    form = {"action": "next_season", "_selected_action": first.pk, "confirmed": "1", "reason": "A new year."}
    alice.pages.post("/admin/leaderboard/split/", form)
    assert not AuditEntry.objects.exists()
    assert admin.pages.post("/admin/leaderboard/split/", form).status_code == 302
    assert "followed by" in admin.pages.post("/admin/leaderboard/split/", form).text
    logged = AuditEntry.objects.values_list("act", "actor_name")
    assert list(logged) == [("start season", "admin"), ("retire split", "admin")]
