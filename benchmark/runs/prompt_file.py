"""The file behind `scout run --prompts`."""

import tomllib
from pathlib import Path

import msgspec

from scenes.base.errors import InputError
from scenes.base.files import read_json

MAX_BYTES = 1 << 20


def read_prompts(path: Path) -> dict[str, str]:
    """JSON and TOML hold texts by name. Any other file is the instructions, as plain text."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MB, the limit for prompts.")
    try:
        match path.suffix.lower():
            case ".json":
                texts = read_json(path, dict[str, str])
            case ".toml":
                texts = msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), dict[str, str])
            case _:
                texts = {"instructions": path.read_text("utf-8-sig")}
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f'{path} must be TOML with lines such as opening = "Hello": {error}.') from None
    if not texts or not all(map(str.strip, texts.values())):
        raise InputError(f"{path} has an empty prompt, or none.")
    return {name: text.strip() for name, text in texts.items()}
