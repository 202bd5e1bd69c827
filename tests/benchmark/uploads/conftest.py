from pathlib import PurePosixPath

import pytest

from benchmark.tracks import TRACKS
from benchmark.uploads.files import RunFiles


@pytest.fixture(scope="session")
def read_upload():
    def read(files):
        loaders = {PurePosixPath(path): lambda data=data: data for path, data in files.items()}
        return TRACKS["mapping"].read_upload(RunFiles(loaders))

    return read


@pytest.fixture(scope="session")
def replay(read_upload, room):
    return lambda files, room=room: read_upload(files).replay(room.name, room)
