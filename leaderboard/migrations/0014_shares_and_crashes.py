from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0013_stored_bytes")]

    operations = [
        migrations.AddField("episode", "crashes", models.PositiveIntegerField(default=0)),
        migrations.AddField(model_name="episode", name="return_by", field=models.DateTimeField(null=True)),
        migrations.AddField("episode", "size_bytes", models.PositiveIntegerField(default=0)),
        migrations.AddField("episode", "isolations", models.PositiveIntegerField(default=0)),
        migrations.AddField(model_name="heartbeat", name="held_back", field=models.JSONField(default=dict)),
        migrations.AddField(model_name="heartbeat", name="stalled", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="job", name="crashes", field=models.PositiveIntegerField(default=0)),
        migrations.AddField("job", "isolations", models.PositiveIntegerField(default=0)),
        migrations.AddIndex(
            "episode",
            models.Index(
                condition=models.Q(("return_by__isnull", False), ("crashes__gte", 2), _connector="OR"),
                fields=["submission"],
                name="episodes_that_go_first",
            ),
        ),
    ]
