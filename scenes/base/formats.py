"""Each file that outlives a release says which format it is in. docs/backups.md has their table."""

from contextlib import suppress

import msgspec

from scenes.base.errors import InputError


class NewerFormatError(InputError):
    def __init__(self, what: object, evidence: str) -> None:
        super().__init__(
            f"{what} comes from a newer release of Scout ({evidence}), and was left as it is. "
            "Upgrade Scout to use it."
        )


class Header(msgspec.Struct):
    """The format of a JSON file. It is read before the rest, since a newer format may have any shape."""

    format: int = 1

    def require(self, newest: int, *, where: object) -> None:
        if self.format > newest:
            raise NewerFormatError(where, f"it has format {self.format}, and this one reads up to {newest}")


def require_format(data: bytes, newest: int, *, where: object) -> None:
    # The file's own reader will say what is wrong with it.
    with suppress(msgspec.DecodeError, RecursionError):
        msgspec.json.decode(data, type=Header).require(newest, where=where)
