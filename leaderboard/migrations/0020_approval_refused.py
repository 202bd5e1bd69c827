from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0019_listings_say_more"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="approval_refused",
            field=models.BooleanField(default=False),
        ),
    ]
