"""Kombu's filesystem transport, made safe for several processes and for `kill -9`.

Kombu creates a message's file before it writes it, and a consumer that meets an empty one crashes. No setting
changes that, so this module, and no other, overrides the channel's private `_put`, `_size` and `_get`.
"""

import time
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from kombu.transport import filesystem
from kombu.utils import json

from scenes.base.files import write_atomically


class Channel(filesystem.Channel):
    supports_fanout = False  # Fanout keeps its bindings in files that are written in the same unsafe way.

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        name = f"{time.time_ns()}_{uuid4()}.{queue}.msg"
        write_atomically(Path(self.data_folder_out, name), json.dumps(payload).encode())

    def _size(self, queue: str) -> int:
        return len(self._messages(queue))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in self._messages(queue):
            with suppress(FileNotFoundError):  # Another worker was first.
                message = path.read_text()
                path.unlink()
                return json.loads(message)
        raise Empty

    def _messages(self, queue: str) -> list[Path]:
        """The queue's message files, oldest first. A folder that is missing holds none."""
        return sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg"))


class FileTransport(filesystem.Transport):
    Channel = Channel
