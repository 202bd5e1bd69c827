"""The blobs that a backup's rows name. A listing of the storage cannot show what it has lost."""

import gzip
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from scenes.blobs import Digest
from scout_site.backups.layout import SavedTable, table_file


def named_by_rows(backup: Path, tables: Mapping[str, SavedTable]) -> Iterator[Digest]:
    def column(table: str, name: str) -> Iterator[Any]:
        position = tables[table].columns.index(name)
        with gzip.open(backup / table_file(table), "rt", encoding="ascii") as lines:
            yield from (json.loads(line)[position] for line in lines)

    yield from filter(None, column("leaderboard_task", "digest"))  # A task has none until it is dealt.
    if "leaderboard_taskfile" in tables:  # A site is backed up as it is, even before it is migrated.
        yield from column("leaderboard_taskfile", "digest")
    yield from column("leaderboard_picture", "digest")
    for by_path in column("leaderboard_upload", "file_digests"):
        yield from by_path.values()
