class InputError(Exception):
    """Something a user supplied cannot be used. The message names the cause and is safe to show them."""


class StorageError(Exception):
    """The storage cannot be used just now. Nothing is wrong with the work, which should wait."""
