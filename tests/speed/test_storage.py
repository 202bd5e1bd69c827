import os

import psutil
import pytest

from benchmark.splits.in_bucket import BucketSplitStore
from scenes.blobs.bucket import Address
from tests.speed.measuring import in_turns

pytestmark = pytest.mark.speed

PICTURE_BYTES = 30_000
FILES, ROUNDS = 50, 9


def test_a_picture_in_a_bucket(seaweedfs, figures, tmp_path):
    address = Address.parse(seaweedfs.url("scout/speed"))
    blobs = BucketSplitStore(tmp_path, address, cache_bytes=1 << 30).blobs
    batches = [[os.urandom(PICTURE_BYTES) for _ in range(FILES)] for _ in range(ROUNDS)]
    waiting, digests, read = list(batches), [], []

    def write():
        digests[:] = map(blobs.put, waiting.pop(0))

    def fetch():
        read.append([blobs.get(digest) for digest in digests])

    server = psutil.Process(seaweedfs.process.pid)
    before_s = sum(server.cpu_times()[:2])
    costs = in_turns([write, fetch, fetch], rounds=ROUNDS)
    server_ms = 1e3 * (sum(server.cpu_times()[:2]) - before_s) / ROUNDS
    assert read[::2] == read[1::2] == batches
    names = ("written", "read", "read from the cache", "written and read, in SeaweedFS")
    for what, milliseconds in zip(names, [*costs, server_ms], strict=True):
        figures.add(f"A 30 kB picture in a bucket: {what}", milliseconds / FILES, "ms")
