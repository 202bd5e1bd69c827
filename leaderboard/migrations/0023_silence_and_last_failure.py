from django.db import migrations, models
from django.utils import timezone

CAUSES = (
    *("owner", "staff", "endpoint", "outage", "cost", "storage", "relay"),
    *("preflight", "ours", "ban", "retry", "season", "restored"),
)


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0022_keep_pictures"),
    ]

    operations = [
        migrations.AddField(
            model_name="submission",
            name="quiet_since",
            field=models.DateTimeField(default=timezone.now),
        ),
        migrations.AddField(
            model_name="submission",
            name="last_failure",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="submission",
            name="cause",
            field=models.CharField(
                blank=True, choices=[(cause, cause.title()) for cause in CAUSES], max_length=10
            ),
        ),
    ]
