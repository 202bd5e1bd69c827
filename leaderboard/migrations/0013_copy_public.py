from typing import Any

from django.db import migrations


def copy_public(apps: Any, schema_editor: Any) -> None:
    apps.get_model("leaderboard", "SortKey").objects.filter(standing__public=True).update(public=True)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0012_public_sort_keys")]
    operations = [migrations.RunPython(copy_public, migrations.RunPython.noop)]
