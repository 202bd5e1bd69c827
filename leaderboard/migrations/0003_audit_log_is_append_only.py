"""Written by hand. SQLite drops a table's triggers when a migration rebuilds it, so repeat this after one."""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

TABLE = "leaderboard_auditentry"
REFUSAL = "'The audit log is append-only.'"
TRIGGERS = {
    "sqlite": [
        f"CREATE TRIGGER audit_no_{name} BEFORE {event} ON {TABLE} {when} BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"
        for name, event, when in (
            ("update", "UPDATE", ""),
            ("delete", "DELETE", ""),
            # REPLACE deletes a row without firing the trigger above.
            ("replace", "INSERT", f"WHEN EXISTS (SELECT 1 FROM {TABLE} WHERE id = NEW.id)"),
        )
    ],
    "postgresql": [
        "CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE EXCEPTION {REFUSAL}; END $$",
        f"CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON {TABLE} "
        "FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()",
    ],
}


def add_triggers(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in TRIGGERS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0002_uploads_teams_and_oversight")]

    operations = [migrations.RunPython(add_triggers)]
