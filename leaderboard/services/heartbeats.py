import os
import socket
from datetime import timedelta

from django.db.models.functions import Now

from leaderboard.models import Heartbeat
from scenes.render import Renderer

FORGET_AFTER = timedelta(hours=1)


def process_name() -> str:
    return f"{socket.gethostname()} {os.getpid()}"


def beat(name: str, renderer: Renderer, *, slots: int, busy: int, has_room: bool = True) -> None:
    drawing = {"renderer": renderer.name, "look": renderer.look, "device": renderer.device}
    # The database's clock, as for leases.
    Heartbeat.objects.update_or_create(
        name=name,
        defaults={**drawing, "slots": slots, "busy": busy, "has_room": has_room, "seen_at": Now()},
    )
    Heartbeat.objects.filter(seen_at__lt=Now() - FORGET_AFTER).delete()
