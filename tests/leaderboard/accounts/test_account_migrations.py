"""Keys and unsent notices, as release 0.2.0 stored them."""

import subprocess
import sys

import pytest
from django.core import mail
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import override_settings
from django.utils import timezone

from leaderboard.background.notices import send_notice
from leaderboard.models import Job, Submission


def store_migrate_and_check():
    """In a process of its own, on an empty database."""
    executor, released = MigrationExecutor(connection), ("leaderboard", "0008_release_0_2_0")
    executor.migrate([released])
    old = executor.loader.project_state(released).apps

    def add(kind, **fields):
        return old.get_model("leaderboard", kind).objects.create(**fields)

    ann = add("User", username="ann", email="ann@example.org", approved=True)
    gone = add("User", username="gone", deleted_at=timezone.now())
    split = add("Split", slug="old", track_name="mapping", protocol_version=1, hidden=False, task_count=1)
    usual = {"split": split, "origin": "run_here", "status": "paused", "sealed_secrets": "sealed"}
    run = add("Submission", owner=ann, **usual)
    add("Submission", owner=gone, team=add("Team", name="lab", leader=ann), **usual)
    add("Notice", submission=run, subject="unsent", body="Paused.", attempts=2)
    add("Notice", submission=run, subject="given up", attempts=6)

    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    assert list(Submission.objects.values_list("key_owner", flat=True)) == [ann.pk] * 2
    waiting, given_up = Job.objects.filter(kind="send_notice").order_by("id")
    assert (waiting.failed, given_up.failed) == (False, True)
    with override_settings(
        SCOUT_SENDS_MAIL=True, EMAIL_BACKEND="django.core.mail.backends.locmem.EmailBackend"
    ):
        send_notice(waiting.subject)
    assert [(sent.to, sent.subject, sent.body) for sent in mail.outbox] == [
        ([ann.email], "unsent", "Paused.")
    ]


@pytest.mark.slow
def test_keys_gain_owners_and_unsent_notices_are_sent(service):
    code = "import tests.leaderboard.accounts.test_account_migrations as here; here.store_migrate_and_check()"
    environment = service.environment | {"DJANGO_SETTINGS_MODULE": "scout_site.settings"}
    subprocess.run([sys.executable, "manage.py", "shell", "-c", code], env=environment, check=True)
