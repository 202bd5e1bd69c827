"""Static files are served from a folder named for their contents, so browsers may keep them for good.

One name covers them all, because modules import each other by relative paths.
"""

import hashlib
from pathlib import Path

import django


def fingerprint(*folders: Path) -> str:
    digest = hashlib.sha256(django.__version__.encode())  # for the admin site's files
    for folder in folders:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            digest.update(bytes(path.relative_to(folder)) + path.read_bytes())
    return digest.hexdigest()[:12]
