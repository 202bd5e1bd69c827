"""Changing the secret key while runs are under way."""

import secrets
from itertools import count

import pytest

from leaderboard.base import secret_keys
from leaderboard.installation import key_rotation
from leaderboard.installation.shared_settings import has_the_sites_key, join_key
from leaderboard.models import Submission
from scenes.base.errors import InputError
from scout_site.server.spooling import sender_of
from tests.support.endpoint import PLAN, PLAN_SCORES, follow
from tests.support.site import KEY, Gate
from tests.support.waiting import join, wait_until

OLD, NEW = "old-" + secrets.token_hex(32), "new-" + secrets.token_hex(32)


@pytest.fixture
def key_file(settings, tmp_path):
    (path := tmp_path / "secret_key").write_text(OLD)
    settings.SCOUT_SECRET_KEY_FILE = path
    return path


@pytest.fixture
def machine(settings):
    def become(key, *others):
        settings.SCOUT_SECRET_KEY_FILE, settings.SECRET_KEY = None, key
        settings.SCOUT_OTHER_SECRET_KEYS = list(others)

    return become


def stored_keys():
    return [run.endpoint(with_secrets=True).api_key for run in Submission.objects.all()]


def assert_paid_once(state, endpoint):
    assert state["status"] == "done", state["reason"]
    assert state["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    asked = [(request.episode, request.seen.turn) for request in endpoint.requests]
    assert len(asked) == len(set(asked))


@pytest.mark.slow
def test_a_run_plays_through_a_rotation_and_then_needs_no_old_key(key_file, alice, endpoint, worker):
    endpoint.after_preflight(gate := Gate(follow(PLAN), turn=2))
    run = alice.submit()
    playing = worker.start()
    wait_until(lambda: gate.waiting)
    assert key_rotation.rotate_key() == key_rotation.Rotation(resealed=1, unreadable=0)
    secret_keys.previous_file(key_file).unlink()
    assert (OLD in secret_keys.own_keys(), key_file.stat().st_mode & 0o777) == (False, 0o600)
    gate.open()
    join(playing)
    assert_paid_once(alice.read(run), endpoint)


def test_a_rotation_may_be_cut_off_at_any_step_again_and_again(key_file, alice, monkeypatch):
    join_key()
    alice.submit()
    alice.submit()
    left = [0]

    def fragile(step):
        def stepping(*given):
            if not left[0]:
                raise KeyboardInterrupt
            left[0] -= 1
            return step(*given)

        return stepping

    for owner, name in (
        (key_rotation, "write_atomically"),
        (key_rotation, "make_sites_key"),
        (key_rotation.vault, "reseal"),
    ):
        monkeypatch.setattr(owner, name, fragile(getattr(owner, name)))
    for steps in count():
        left[0] = steps
        try:
            key_rotation.rotate_key()
            break
        except KeyboardInterrupt:
            assert (has_the_sites_key(), stored_keys()) == (True, [KEY, KEY])
    assert steps == 8
    secret_keys.previous_file(key_file).unlink()
    assert stored_keys() == [KEY, KEY]


def test_machines_take_the_new_key_one_by_one(machine, alice):
    machine(OLD)
    join_key()
    alice.submit()
    with pytest.raises(InputError, match="move it to SCOUT_OTHER_SECRET_KEYS"):
        key_rotation.rotate_key()
    machine(NEW, OLD)
    join_key()
    alice.submit()
    machine(OLD)  # one that has not been restarted yet
    assert (has_the_sites_key(), stored_keys()) == (True, [KEY, KEY])
    machine(NEW, OLD)
    assert [key_rotation.rotate_key().resealed for _ in range(2)] == [2, 0]
    machine(NEW)
    assert stored_keys() == [KEY, KEY]
    machine(OLD)  # one that was forgotten
    assert (has_the_sites_key(), alice.try_submit().status_code) == (False, 409)


def test_a_large_upload_just_after_a_new_key_leaves_its_sender_signed_in(machine, settings, alice):
    machine(OLD)
    alice.pages.force_login(alice.user)
    machine(NEW, OLD)
    settings.SECRET_KEY_FALLBACKS = [OLD]
    assert sender_of({"COOKIE": f"sessionid={alice.pages.cookies['sessionid'].value}"}) == alice.user
    assert alice.pages.get("/account/").status_code == 200


def test_a_key_that_was_erased_meanwhile_stays_erased(key_file, alice, monkeypatch):
    run, reseal = alice.submit(), key_rotation.vault.reseal

    def cancel_first(sealed, key):
        if key != OLD:
            alice.act(run, "cancel")
        return reseal(sealed, key)

    monkeypatch.setattr(key_rotation.vault, "reseal", cancel_first)
    assert (key_rotation.rotate_key().resealed, Submission.objects.get().sealed_secrets) == (0, "")


@pytest.mark.slow
def test_the_command_needs_no_restart(service, endpoint):
    service.add_boxes()
    service.serve()
    service.sign_in()
    endpoint.after_preflight(gate := Gate(follow(PLAN), turn=2))
    run = service.submit(endpoint)
    service.wait(lambda: len(gate.waiting) == 3)
    assert "1 open run" in service.run("rotate-key").stdout
    (service.home / "secret_key.previous").unlink()
    gate.open()
    assert_paid_once(service.wait_for(run, "done"), endpoint)
    assert "paused" not in service.log
