"""Third-party test data lives beside the checkout, in ../shared, and may be absent."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def shared(relative):
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent; it is not part of this repository")
    return path
