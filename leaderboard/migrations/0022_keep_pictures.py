from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0021_dealt_splits"),
    ]

    operations = [
        migrations.AddField(
            model_name="submission",
            name="keep_pictures",
            field=models.PositiveIntegerField(null=True),
        ),
    ]
