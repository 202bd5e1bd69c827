import pytest

from tests.support.board import add_rows
from tests.support.endpoint import PLAN_SCORES

pytestmark = pytest.mark.database


def board(client, page=1):
    return client.get("/api/v1/splits/boxes/leaderboard/", {"page": page}).json()


def test_rows_sort_on_unrounded_scores_and_the_earlier_of_equals_is_ahead(client, site):
    add_rows(site["boxes"], [0.50001, 0.7, 0.50004, 0.7])
    rows = board(client)["results"]
    assert [(row["rank"], row["name"]) for row in rows] == [
        (1, "run 1"),
        (2, "run 3"),
        (3, "run 2"),
        (4, "run 0"),
    ]


def test_ranks_run_on_across_pages_ties_and_unranked_rows(client, site):
    add_rows(site["boxes"], [0.9] * 3, ranked=False)
    add_rows(site["boxes"], [0.95], public=False)
    add_rows(site["boxes"], [0.5] * 60)
    first, second = board(client), board(client, page=2)
    assert (first["count"], bool(first["next"]), second["next"]) == (63, True, None)
    assert [row["rank"] for row in first["results"] + second["results"]] == [None] * 3 + list(range(1, 61))


@pytest.mark.parametrize("rows", [2, 120])
def test_a_board_takes_the_same_queries_at_any_size(client, site, django_assert_num_queries, rows):
    for split in site.values():
        add_rows(split, [0.5] * (rows - 1) + [0.6])
    api = "/api/v1/splits/boxes"
    queries = {f"{api}/leaderboard/": 7, "/splits/boxes/": 12, "/": 13, f"{api}/figures/scores/": 6}
    queries |= {f"{api}/figures/cost/": 7, "/splits/boxes/leaderboard.csv": 6}
    queries[f"/submissions/{site['boxes'].submissions.first().pk}/badge.svg"] = 4
    views = ["", "?sort=cost&pooling=micro", "?q=run", "?runs=best&origin=run_here&sort=date"]
    for path, count in queries.items():
        for view in views:
            with django_assert_num_queries(count):
                response = client.get(path + view)
                assert (response.status_code, bool(response.getvalue())) == (200, True)


def test_an_unknown_split_is_named(client, site):
    response = client.get("/api/v1/splits/nope/leaderboard/")
    assert (response.status_code, response.json()["detail"]) == (404, "There is no split named 'nope'.")


def test_a_run_is_its_owners_alone_until_published(client, alice, bob, worker, endpoint):
    run = alice.submit()
    assert [bob.act(run, action).status_code for action in ("pause", "resume", "cancel", "publish")] == [
        404
    ] * 4
    assert bob.pages.post(f"/submissions/{run}/cancel/").status_code == 404
    worker.drain()
    routes = [f"/api/v1/submissions/{run}/", f"/submissions/{run}/", f"/submissions/{run}/progress/"]
    assert {viewer.get(route).status_code for route in routes for viewer in (client, bob.api, bob.pages)} == {
        404
    }
    assert (board(client)["count"], bob.api.get("/api/v1/submissions/").json()["count"]) == (0, 0)
    assert "Mock run" in alice.pages.get("/splits/boxes/").text

    alice.act(run, "publish")
    (row,) = board(client)["results"]
    assert (row["rank"], row["owner"], row["provider"], row["max_pictures"]) == (1, "alice", "self-hosted", 3)
    assert row["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    for route in [*routes, "/splits/boxes/", "/api/v1/splits/boxes/leaderboard/"]:
        response = client.get(route)
        assert response.status_code == 200
        assert f":{endpoint.port}" not in response.text
    assert bob.act(run, "cancel").status_code == bob.api.get(f"{routes[0]}turns/").status_code == 403


def test_a_hidden_split_shows_even_the_owner_nothing_about_its_tasks(alice, worker):
    run = alice.submit(split="secret", public=True)
    worker.drain()
    assert alice.read(run)["scores"]["all_episodes"]["episodes"] == 2
    pages = [f"/submissions/{run}/", "/splits/secret/", "/account/", "/api/v1/splits/secret/leaderboard/"]
    texts = [alice.pages.get(route).text for route in pages]
    texts += [alice.api.get(f"/api/v1/submissions/{run}/{tail}").text for tail in ("", "turns/")]
    assert [text for text in texts if "hidden_room" in text or "sofa" in text] == []
    alice.user.is_staff = True
    alice.user.save()
    assert "hidden_room_1" in alice.pages.get(pages[0]).text


def test_staff_can_browse_runs_but_not_their_sealed_keys(alice):
    from leaderboard.models import Submission
    from tests.support.site import Account

    run, admin = alice.submit(), Account("root", None, staff=True)
    page = admin.pages.get(f"/admin/leaderboard/submission/{run}/change/")
    assert "Mock run" in page.text
    assert Submission.objects.get().sealed_secrets[:40] not in page.text
    assert alice.pages.get("/admin/leaderboard/submission/").status_code == 302
