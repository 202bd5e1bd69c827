class InputError(Exception):
    """Something a user supplied cannot be used. The message names the cause and is safe to show them."""
