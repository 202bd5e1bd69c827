"""A small file system of its own, which a test can really fill."""

import os
import shutil
import subprocess
from contextlib import suppress

import pytest

SIZE_MB = 64  # so the reserve is 6.4 MB


class Disk:
    def __init__(self, folder):
        self.folder, self._filler = folder, folder / "filler"

    def fill(self, *, leave_mb=0):
        with self._filler.open("ab", buffering=0) as filler, suppress(OSError):
            while shutil.disk_usage(self.folder).free > leave_mb << 20:
                filler.write(bytes(256 << 10))
        assert shutil.disk_usage(self.folder).free <= leave_mb << 20

    def free(self):
        os.truncate(self._filler, 0)


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    command = ["mount", "-t", "tmpfs", "-o", f"size={SIZE_MB}m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("a small tmpfs cannot be mounted here, which takes root on Linux")
    yield Disk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)
