"""A bucket on an S3-compatible server, reached only with the address and the key that it is given.

The client is obstore, which takes 20 ms of CPU to import, against 330 for minio and 650 for boto3.
"""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from scenes.base.errors import InputError, StorageError
from scenes.blobs.obstore_errors import read_failure

if TYPE_CHECKING:
    from obstore.store import S3Credential, S3Store

# A secret is often pasted with its "/" unescaped, so it runs to the last "@".
URL = re.compile(
    r"(?P<scheme>https?)://(?P<key_id>[^:/\s]+):(?P<secret>\S+)"
    r"@(?P<host>([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?)"
    r"/(?P<bucket>[a-z0-9._-]+)(?P<prefix>(/[a-z0-9_-][a-z0-9._-]*)*)/?(\?region=(?P<region>[a-z0-9-]+))?",
    re.IGNORECASE | re.ASCII,
)
REST_AFTER_SILENCE_S = 1.0


@dataclass(frozen=True)
class Address:
    endpoint: str
    bucket: str
    prefix: str
    region: str
    key_id: str = field(repr=False)
    secret: str = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> "Address":
        if not (parts := URL.fullmatch(url.strip())):
            raise InputError(
                "SCOUT_STORAGE_URL must look like https://KEY_ID:SECRET@HOST/BUCKET, "
                "which /FOLDER and ?region=REGION may follow."
            )
        return cls(
            f"{parts['scheme'].lower()}://{parts['host'].lower()}",
            parts["bucket"],
            parts["prefix"].strip("/"),
            parts["region"] or "us-east-1",
            unquote(parts["key_id"]),
            unquote(parts["secret"]),
        )

    def __str__(self) -> str:
        return f"{self.endpoint}/{self.bucket}/{self.prefix}".rstrip("/")


class Bucket:
    """Each call raises StorageError unless the server did what was asked."""

    def __init__(self, address: Address) -> None:
        self.address, self._store = address, _open(address, prefix=address.prefix)
        self._silence, self._resting_until = "", 0.0
        self._trying_again = threading.Lock()

    def get(self, key: str) -> bytes:
        with self._request(absent_if="NoSuchKey"):  # A proxy whose server is down may say 404 too.
            return bytes(self._store.get(key).bytes())

    def has(self, key: str) -> bool:
        with suppress(FileNotFoundError), self._request(absent_if=404):
            return bool(self._store.head(key))
        return False

    def put(self, key: str, data: bytes, *, replace: bool = True) -> None:
        """Without `replace`, raises FileExistsError if another writer was first."""
        with self._request():
            self._store.put(key, data, mode="overwrite" if replace else "create", use_multipart=False)

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError), self._request(absent_if=404):
            self._store.delete(key)

    def keys(self, folder: str) -> Iterator[str]:
        pages = self._store.list(folder, chunk_size=1000)
        while True:
            with self._request():
                page = next(pages, None)
            if page is None:
                return
            yield from (entry["path"] for entry in page)

    def open_to_anyone(self, key: str, data: bytes) -> list[str]:
        """What a request without a key may do, of "read", "list" and "write". `key` must hold `data`."""
        from obstore.exceptions import BaseError

        stranger, path = _open(self.address, signed=False), f"{self.address.prefix}/{key}".lstrip("/")
        attempts: tuple[tuple[str, Callable[[], object]], ...] = (
            ("read", lambda: stranger.get(path)),
            ("list", lambda: next(stranger.list(chunk_size=1), None)),
            ("list", lambda: next(stranger.list(path.rpartition("/")[0], chunk_size=1), None)),
            ("write", lambda: stranger.put(path, data)),
        )
        allowed = {}
        for act, attempt in attempts:
            try:
                allowed[act] = attempt()
            except (BaseError, FileNotFoundError) as error:
                if not 400 <= read_failure(error).status < 429:  # Silence is no proof of a refusal.
                    raise StorageError(self._describe(error)) from None
        return list(allowed)

    @contextmanager
    def _request(self, *, absent_if: int | str | None = None) -> Iterator[None]:
        """`absent_if` is the status or the S3 error code that means FileNotFoundError.

        While the server is silent, one caller at a time tries it, so that the others fail at once.
        """
        from obstore.exceptions import AlreadyExistsError, BaseError

        if (silence := self._silence) and (
            time.monotonic() < self._resting_until or not self._trying_again.acquire(blocking=False)
        ):
            raise StorageError(silence)
        try:
            yield
            self._silence = ""
        except (BaseError, OSError) as error:
            self._resting_until = time.monotonic() + REST_AFTER_SILENCE_S
            failure = read_failure(error)
            self._silence = "" if failure.status else self._describe(error)
            if isinstance(error, AlreadyExistsError):
                raise FileExistsError from None
            if failure.status == 404 and absent_if in (404, failure.code):
                raise FileNotFoundError(f"The storage at {self.address} lacks a file.") from None
            raise StorageError(self._describe(error)) from None
        finally:
            if silence:
                self._trying_again.release()

    def _describe(self, error: Exception) -> str:
        """Describes a failure in our own words, since a server's answer may quote the key and a signature."""
        if (failure := read_failure(error)).status:
            cause = f"answers {failure.status} {failure.code}".strip()
        elif failure.is_untrusted:
            cause = "has a certificate that this machine does not trust"
        else:
            cause = "does not answer"
        return f"The storage at {self.address} {cause}."


def _open(address: Address, *, prefix: str = "", signed: bool = True) -> "S3Store":
    """Sets every option, since obstore fills in the rest from AWS_ variables and instance metadata."""
    from obstore.store import S3Store

    def credential() -> "S3Credential":
        return {
            "access_key_id": address.key_id,
            "secret_access_key": address.secret,
            "token": None,
            "expires_at": None,
        }

    return S3Store(
        address.bucket,
        prefix=prefix or None,
        config={
            "endpoint": address.endpoint,
            "aws_endpoint_url_s3": address.endpoint,
            "region": address.region,
            "skip_signature": not signed,
            "virtual_hosted_style_request": False,
            "s3_express": False,
            "request_payer": False,
            "unsigned_payload": False,
            "conditional_put": "etag",
            "disable_bulk_delete": True,
        },
        credential_provider=credential,
        client_options={
            "allow_http": address.endpoint.startswith("http:"),
            # Only a proxy of our own, which excludes the one host in use, turns off the environment's.
            "proxy_url": address.endpoint,
            "proxy_excludes": urlsplit(address.endpoint).hostname or "",
            "connect_timeout": timedelta(seconds=3),
            "read_timeout": timedelta(seconds=20),
            "timeout": timedelta(minutes=5),
        },
        retry_config={
            "max_retries": 6,  # S3 servers answer 500 now and then, and expect to be asked again.
            "retry_timeout": timedelta(seconds=8),
            "backoff": {
                "init_backoff": timedelta(seconds=0.1),
                "max_backoff": timedelta(seconds=1),
                "base": 3,
            },
        },
    )
