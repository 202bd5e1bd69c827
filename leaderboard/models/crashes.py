from django.db import models

ISOLATE_AFTER_CRASHES = 2
ISOLATIONS_AT_A_CLAIM = models.Case(
    models.When(crashes__gte=ISOLATE_AFTER_CRASHES, then=models.F("isolations") + 1), default=0
)


class MayCrash(models.Model):
    """Work that may be what kills its worker. `services/crashes.py` says how that is found out."""

    crashes = models.PositiveIntegerField(default=0)  # workers that died holding it, since it last got on
    isolations = models.PositiveIntegerField(default=0)  # begun as a suspect, and not survived

    class Meta:
        abstract = True

    @property
    def needs_isolation(self) -> bool:
        return self.crashes >= ISOLATE_AFTER_CRASHES
