from django.apps import AppConfig
from django.core import checks


class SiteConfig(AppConfig):
    name = "scout_site"

    def ready(self) -> None:
        from scout_site.celery import app
        from scout_site.safety import check_deployment

        checks.register(check_deployment, checks.Tags.security, deploy=True)
        app.set_default()  # `leaderboard` queues tasks by name, through whichever app is the default.
