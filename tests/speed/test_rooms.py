"""CPU time to generate and store a room, from fresh seeds."""

import secrets
import statistics
import time
from collections import defaultdict

import pytest

from scenes.blobs import Blobs
from scenes.rooms import generate_room
from scenes.rooms.dice import Dice
from scenes.rooms.kinds import home_at

ROOMS = 96


@pytest.mark.speed
def test_a_room_generates_in_under_a_second(tmp_path):
    blobs, seconds, slowest = Blobs(tmp_path), defaultdict(list), (0, None, None)
    generate_room(seed=bytes(32), name="warm-up", index=0, blobs=blobs)  # makes the shared textures
    for index in range(ROOMS):
        seed, start_s = secrets.token_bytes(32), time.process_time()
        room = generate_room(seed=seed, name="room", index=index, blobs=blobs)
        took_s, rooms = time.process_time() - start_s, len(home_at(index, Dice(seed)))
        seconds[room.kind if rooms == 1 else f"apartment of {rooms}"].append(took_s)
        slowest = max(slowest, (took_s, index, seed.hex()))
    print(f"\n{'CPU s':16}{'median':>8}{'most':>8}")
    for kind, times_s in seconds.items():
        print(f"{kind:16}{statistics.median(times_s):8.2f}{max(times_s):8.2f}")
    assert slowest[0] < 1, slowest
