import json

import pytest
from click.testing import CliRunner

from leaderboard.models import AuditEntry, Job, Scoring
from scout_site.cli import main
from tests.support.staff import SOFA, SWAPPED_CHAIRS, add_played, add_scored, shown


@pytest.fixture
def rescore(site, monkeypatch):
    monkeypatch.setattr("scout_site.cli.rescoring.set_up_site", lambda: None)  # The tests' site is up.
    add_scored(site["boxes"], "chairs\x1b[2J", SWAPPED_CHAIRS)
    add_scored(site["boxes"], "sofa", SOFA)
    return lambda *arguments: CliRunner().invoke(
        main, ["rescore", *arguments], catch_exceptions=False, color=True
    )


def test_the_command_previews_applies_and_rolls_back_without_a_worker(client, rescore):
    official = shown(client)
    text = rescore("boxes", "--scorer", "interchangeable").stdout
    assert "2 -> 1 6.25% -> 50.00% chairs" in " ".join(text.split())
    assert ("\x1b" in text, shown(client)) == (False, official)
    result = json.loads(rescore("boxes", "--scorer", "interchangeable", "--apply", "--json").stdout)
    assert (result["applied"], result["new"]["scorer"], result["ranks_changed"]) == (
        True,
        "interchangeable",
        2,
    )
    assert (
        [(c["new_rank"], c["name"], c["new_score"]) for c in result["changes"]] == shown(client) != official
    )
    assert "The board is unchanged" in rescore("boxes", "--rollback").stdout
    assert shown(client) != official
    rescore("boxes", "--rollback", "--apply", "--reason", "Too soon.")
    assert (shown(client), AuditEntry.objects.first().reason) == (official, "Too soon.")
    assert not Job.objects.filter(kind__in=["preview", "switch"]).exists()


def test_tasks_stay_left_out_until_they_are_included(rescore):
    steps = (("--exclude", "box_room_0"), ("--exclude", "box_room_2"), ("--include", "box_room_0"))
    results = [json.loads(rescore("boxes", *step, "--apply", "--json").stdout) for step in steps]
    assert [r["new"]["excluded"] for r in results] == [
        ["box_room_0"],
        ["box_room_0", "box_room_2"],
        ["box_room_2"],
    ]


def test_runs_that_waited_for_the_new_version_are_scored_with_it(client, site, rescore):
    Scoring.objects.update(version=0)
    add_played(site["boxes"], "waiting", {})
    rescore("boxes", "--apply")
    assert shown(client)[-1] == (3, "waiting", 0)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["box"], 1, "Choose from: secret, boxes"),
        (["boxes", "--scorer", "best"], 1, "no scorer named 'best'"),
        (["boxes", "--rollback"], 1, "first scoring of boxes"),
        (["boxes", "--include", "box_room_0"], 1, "does not leave out"),
        (["boxes", "--reason", "caf\udce9"], 1, "plain text"),
        (["boxes", "--rollback", "--scorer", "official"], 2, "Give it no scorer"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(rescore, arguments, status, words):
    result = rescore(*arguments, "--apply")
    assert (result.exit_code, Scoring.objects.count()) == (status, 2)
    assert words in result.stderr
