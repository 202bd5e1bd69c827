"""How marks are drawn: the three choices that the paper varies in its ablation."""

from typing import Annotated, Literal, Self

import msgspec

from benchmark.dialogue import Json
from scenes.base.errors import InputError

CHOICES = {
    "mark_style": "box, mask or contour",
    "label_background": "black or white",
    "label_size": "a number from 0.5 to 2",
}


class Marking(msgspec.Struct, frozen=True, omit_defaults=True):
    """The defaults are the paper's final choice."""

    mark_style: Literal["box", "mask", "contour"] = "box"
    label_background: Literal["black", "white"] = "black"
    label_size: Annotated[float, msgspec.Meta(ge=0.5, le=2)] = 1.0  # the scale of the font

    @classmethod
    def of(cls, options: Json) -> Self:
        """From a command's options, or a recipe's. Those of other subjects are passed over."""
        given = {name: options[name] for name in CHOICES if options.get(name) is not None}
        fields: Json = {}
        for name, value in given.items():
            try:
                fields[name] = float(value) if name == "label_size" else value
                msgspec.convert(fields, cls)
            except (ValueError, msgspec.ValidationError):
                flag = f"--{name.replace('_', '-')}"
                raise InputError(f"{flag} must be {CHOICES[name]}, and not {value!r}.") from None
        return cls(**fields)

    @property
    def options(self) -> Json:
        """Those that differ from the default."""
        options: Json = msgspec.to_builtins(self)
        return options


DEFAULT_MARKING = Marking()
