from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "scout_site"

    def ready(self) -> None:
        from scout_site.celery import app

        app.set_default()  # `leaderboard` queues tasks by name, through whichever app is the default.
