import pytest

from tests.support.site import Account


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
