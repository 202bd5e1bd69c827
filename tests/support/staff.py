import pytest

from tests.support.rooms import BOXES
from tests.support.site import Account

CENTERS = {entity: list(center) for entity, (center, _) in BOXES.items()}
# Mean IoU under `official`, then under `interchangeable`.
SWAPPED_CHAIRS = {"chair-1": CENTERS["chair-2"], "chair-2": CENTERS["chair-1"]}  # 1/16, then 1/2
SOFA = {"sofa-0": CENTERS["sofa-0"]}  # 1/4 under both


def add_played(split, name, predictions, **fields):
    """A run whose episodes have all ended with this answer, and which is still to be scored."""
    from leaderboard.models import Episode, Submission, User

    owner = User.objects.get_or_create(username="player")[0]
    usual = {"owner": owner, "model": "m", "origin": "run_here", "status": "running", "public": True}
    run = Submission.objects.create(split=split, name=name, **usual | fields)
    ended = {"state": "done", "ending": "finished", "answer": {"predictions": predictions, "finished": True}}
    Episode.objects.bulk_create(Episode(submission=run, task=task, **ended) for task in split.tasks.all())
    return run


def add_scored(split, name, predictions, **fields):
    from leaderboard.boards.scoring import score_if_complete

    run = add_played(split, name, predictions, **fields)
    score_if_complete(run.pk)
    return run


def shown(client, slug="boxes"):
    """The first page of a board, as readers get it."""
    rows = client.get(f"/api/v1/splits/{slug}/leaderboard/").json()["results"]
    return [
        (r["rank"], r["name"], round(r["scores"]["all_episodes"]["macro"]["all_mean_iou"], 9)) for r in rows
    ]


@pytest.fixture
def staff(site, endpoint):
    """Staff, and no superuser."""
    account = Account("sam", endpoint)
    account.user.is_staff = True
    account.user.save()
    return account


@pytest.fixture(scope="session", autouse=True)
def _flush_past_triggers():
    """Django empties every table between tests, which the audit log's triggers would refuse."""
    from django.db.backends.base.operations import BaseDatabaseOperations

    flush = BaseDatabaseOperations.execute_sql_flush

    def without_triggers(self, statements):
        if self.connection.vendor == "postgresql":
            return flush(self, ["SET LOCAL session_replication_role = replica", *statements])
        with self.connection.cursor() as cursor:
            triggers = dict(cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"))
        return flush(self, [*(f"DROP TRIGGER {name}" for name in triggers), *statements, *triggers.values()])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BaseDatabaseOperations, "execute_sql_flush", without_triggers)
        yield
