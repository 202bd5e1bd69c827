"""What an upload may hold. Each is several times what a full run needs; docs/uploads.md lists them."""

from scenes.base.errors import InputError

MAX_ARCHIVE_MB = 4_096
MAX_UNPACKED_BYTES = 8 << 30  # with the pictures, which are only passed over
MAX_MEMBERS = 100_000
MAX_PATH_LENGTH = 1_000
MAX_KEPT_BYTES = 256 << 20  # of the files that are read
MAX_KEPT_FILES = 5_000
MAX_FILE_BYTES = 32 << 20
MAX_LINE_LENGTH = 8 << 20
# Three bytes of JSON can take a hundred of memory, so values are counted before any is built.
MAX_FILE_VALUES = 600_000
MAX_TRACE_VALUES = 1_000_000
MAX_TRACE_LINES = 20_000
MAX_REPLIES = 1_000  # in one episode
MAX_PICTURE_PX = 8_192


class TooLargeError(InputError):
    """The message names the limit."""


def in_megabytes(size_bytes: int) -> str:
    return f"{size_bytes >> 20:,} MB"


def archive_too_large(limit_bytes: int) -> TooLargeError:
    return TooLargeError(
        f"The upload is larger than this site's limit of {in_megabytes(limit_bytes)}. "
        "`scout submit DIR` leaves the pictures out, and sends a few MB."
    )
