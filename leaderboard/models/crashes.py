from django.db import models

ISOLATE_AFTER_CRASHES = 2
ISOLATIONS_AT_A_CLAIM = models.Case(
    models.When(crashes__gte=ISOLATE_AFTER_CRASHES, then=models.F("isolations") + 1), default=0
)


class MayCrash(models.Model):
    """Work that may be what kills its worker. `leaderboard/queue/crashes.py` says how that is found out."""

    # Workers that died holding it, since it last made progress.
    crashes = models.PositiveIntegerField(default=0)
    # Isolations in a row that it began and did not survive.
    isolations = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def needs_isolation(self) -> bool:
        return self.crashes >= ISOLATE_AFTER_CRASHES
