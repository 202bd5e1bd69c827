class InputError(Exception):
    """Something a user supplied cannot be used. The message names the cause and is safe to show them."""


class StorageError(Exception):
    """The storage cannot be used just now. Nothing is wrong with the work, which should wait."""


class NotInstalledError(KeyError):
    """A plug-in is missing or broken. Nothing is wrong with the work that needs it, which should wait."""

    __str__ = Exception.__str__  # KeyError's would quote the message.
