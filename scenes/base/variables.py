import os
import re

from scenes.base.errors import InputError


def number_setting(name: str, default: float) -> float:
    """An environment variable's value. A blank one counts as unset."""
    text = os.environ.get(name, "").strip()
    if text and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text):
        raise InputError(f"{name} is {text!r}, and must be a plain number.")
    return float(text or default)
