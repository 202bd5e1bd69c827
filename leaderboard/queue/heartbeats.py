import os
import socket
from datetime import timedelta

from django.db.models.functions import Now

from leaderboard.models import Heartbeat
from scenes.render import Renderer

FORGET_AFTER = timedelta(hours=1)


def process_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()} {pid or os.getpid()}"


def beat(name: str, renderer: Renderer, **state: object) -> None:
    """`state` is the other fields of a `Heartbeat`."""
    drawing = {"renderer": renderer.name, "look": renderer.look, "device": renderer.device}
    # The database's clock, as for leases.
    Heartbeat.objects.update_or_create(
        name=name,
        defaults={**drawing, **state, "seen_at": Now()},
    )
    Heartbeat.objects.filter(seen_at__lt=Now() - FORGET_AFTER).delete()
