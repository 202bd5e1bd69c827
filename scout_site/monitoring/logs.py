"""Log lines, as JSON or as text. Logs are shipped and shared, so they hold ids and never contents."""

import json
import logging
import sys
import threading
import traceback
from datetime import UTC, datetime
from typing import Any

from django.db import InterfaceError, OperationalError

from scenes.base.errors import StorageError
from workers.log_context import current_fields

PACKAGES = ("scout_site", "workers", "leaderboard", "scoutkit", "benchmark", "scenes")
# What a caller may pass as `extra`. Libraries pass whole requests, and those are left out.
FIELDS = ("event", "submission", "episode", "status", "cause", "ending", "turn", "turns", "wait_s")
# The text of these errors is about the machine or the code. Any other may quote a key, a link or a hidden
# scene.
QUOTABLE = (OSError, OperationalError, InterfaceError, StorageError, ImportError, NameError, AttributeError)

logger = logging.getLogger(__name__)


def configuration(*, style: str, level: str, error_text: bool) -> dict[str, Any]:
    """For Django's LOGGING."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": {"()": JsonLine if style == "json" else TextLine, "error_text": error_text}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
        # Below this level the HTTP client logs URLs, whose query may hold a key.
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            **{package: {"level": level.upper()} for package in PACKAGES},
            "django": {"handlers": [], "level": "ERROR"},
            "waitress.queue": {"level": "ERROR"},
        },
    }


def log_crashes() -> None:
    """Logs uncaught errors, which Python would otherwise print unformatted and with their own text."""
    logging.captureWarnings(True)
    sys.excepthook = lambda kind, error, trace: logger.critical("The process crashed.", exc_info=error)
    threading.excepthook = lambda crash: logger.critical("A thread crashed.", exc_info=crash.exc_value)


class JsonLine(logging.Formatter):
    def __init__(self, *, error_text: bool) -> None:
        super().__init__()
        self._error_text = error_text

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self._entry(record), default=str)

    def _entry(self, record: logging.LogRecord) -> dict[str, Any]:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **current_fields(),
            **{name: vars(record)[name] for name in FIELDS if name in vars(record)},
        }
        error = record.exc_info[1] if record.exc_info else None
        # Libraries put the path, which may be a private link, or the error's words in their message.
        if request := vars(record).get("request"):
            entry |= {"message": "A request failed.", "route": route_of(request)}
            entry["status"] = vars(record).get("status_code")
        elif error and record.name.partition(".")[0] not in PACKAGES and not self._error_text:
            entry["message"] = "A library reported an error."
        if error:
            entry["error"] = self._traceback(error)
        return entry

    def _traceback(self, error: BaseException) -> str:
        """The traceback, without errors that `from None` hides, since those may quote the storage's key."""
        chain: list[BaseException] = []
        link: BaseException | None = error
        while link is not None and link not in chain:
            chain.append(link)
            link = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
        return "\nThat led to:\n".join(map(self._one_traceback, reversed(chain)))

    def _one_traceback(self, error: BaseException) -> str:
        frames = "".join(traceback.format_tb(error.__traceback__))
        quotable = self._error_text or isinstance(error, QUOTABLE)
        words = str(error) if quotable else "(withheld; SCOUT_LOG_ERROR_TEXT=1 shows it)"
        return f"Traceback (most recent call last):\n{frames}{type(error).__name__}: {words}"


class TextLine(JsonLine):
    def format(self, record: logging.LogRecord) -> str:
        entry = self._entry(record)
        head = f"{self.formatTime(record, '%H:%M:%S')} {record.levelname:<7} {entry['message']}"
        said = ("time", "level", "logger", "message", "error", "event")
        fields = [f"{name}={value}" for name, value in entry.items() if name not in said]
        return "\n".join(filter(None, ["  ".join([head, *fields]), entry.get("error")]))


def route_of(request: object) -> str:
    """The route's name. Paths are not logged, since they are countless and some are secret."""
    match = getattr(request, "resolver_match", None)
    return str(match.view_name) if match else "none"
