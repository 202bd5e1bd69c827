from datetime import timedelta

from django.conf import settings
from django.db.models.expressions import Combinable
from django.db.models.functions import Now


def lease_end() -> Combinable:
    # The database's clock, because workers' clocks may disagree.
    return Now() + timedelta(seconds=settings.SCOUT_LEASE_S)
