from django.db import models

SUSPECT_AFTER_CRASHES = 2
TRIALS_AT_A_CLAIM = models.Case(
    models.When(crashes__gte=SUSPECT_AFTER_CRASHES, then=models.F("trials") + 1), default=0
)


class MayCrash(models.Model):
    """Work that may be what kills its worker. `services/crashes.py` says how that is found out."""

    crashes = models.PositiveIntegerField(default=0)  # workers that died holding it, since it last got on
    trials = models.PositiveIntegerField(default=0)  # begun as a suspect, and not survived

    class Meta:
        abstract = True

    @property
    def is_suspect(self) -> bool:
        return self.crashes >= SUSPECT_AFTER_CRASHES
