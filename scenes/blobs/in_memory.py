import errno

from scenes.blobs import Blobs, Digest, digest_of


class MemoryBlobs(Blobs):
    """Keeps what is put into it in memory. What it lacks is read from `stored`, which is never written."""

    def __init__(self, stored: Blobs | None = None) -> None:
        self._stored = stored
        self._added: dict[Digest, bytes] = {}

    def put(self, data: bytes) -> Digest:
        self._added[digest := digest_of(data)] = data
        return digest

    def get(self, digest: Digest) -> bytes:
        if digest in self._added:
            return self._added[digest]
        if self._stored is None:
            raise FileNotFoundError(errno.ENOENT, "No such blob", digest)
        return self._stored.get(digest)

    def has(self, digest: Digest) -> bool:
        return digest in self._added or bool(self._stored and self._stored.has(digest))
