"""Names what a thread is working on, for every line that it logs, from whichever module."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_fields: ContextVar[Mapping[str, object] | None] = ContextVar("log_fields", default=None)


@contextmanager
def logging_about(**fields: object) -> Iterator[None]:
    token = _fields.set({**current_fields(), **fields})
    try:
        yield
    finally:
        _fields.reset(token)


def current_fields() -> Mapping[str, object]:
    return _fields.get() or {}
