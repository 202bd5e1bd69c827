from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0017_stored_ranking"),
    ]

    operations = [
        migrations.AddField(
            model_name="submission",
            name="kind",
            field=models.CharField(
                choices=[
                    ("not_stated", "not stated"),
                    ("bare_model", "bare model"),
                    ("agent", "agent with its own tools"),
                ],
                default="not_stated",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="trained_on_generators",
            field=models.CharField(
                choices=[
                    ("not_stated", "not stated"),
                    ("no", "not trained on Scout's generators"),
                    ("yes", "trained on Scout's generators"),
                ],
                default="not_stated",
                max_length=10,
            ),
        ),
    ]
