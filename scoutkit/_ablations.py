"""The ablations of `scout run`, as keyword arguments."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, TypedDict

import msgspec

from benchmark.track import Budgets, Track
from scenes.base.errors import InputError
from scenes.base.files import convert


class Ablations(TypedDict, total=False):
    ablation: str | Collection[str]  # of the track's named ones, such as "no_pictures"
    max_turns: int | None
    max_pictures: int | None
    image_size: int | None  # the width of a picture, in pixels
    without_tools: Collection[str]
    prompts: Mapping[str, str]  # texts that replace the track's, by name


class _Checked(msgspec.Struct):
    ablation: str | set[str] = set()
    max_turns: Annotated[int, msgspec.Meta(ge=1)] | None = None
    max_pictures: Annotated[int, msgspec.Meta(ge=1)] | None = None
    image_size: Annotated[int, msgspec.Meta(ge=32, le=2048)] | None = None
    without_tools: set[str] = set()
    prompts: dict[str, str] = {}


def budgets_under(track: Track[Any], ablations: Ablations) -> Budgets:
    if unknown := ablations.keys() - _Checked.__struct_fields__:
        known = ", ".join(_Checked.__struct_fields__)
        raise InputError(f"There is no option named {min(unknown)!r}. The ablations are: {known}.")
    given = convert(ablations, _Checked, where="An ablation")
    return track.budgets.changed(
        ablations=track.ablated([given.ablation] if isinstance(given.ablation, str) else given.ablation),
        max_turns=given.max_turns,
        max_pictures=given.max_pictures,
        picture_size_px=given.image_size,
        without_tools=tuple(sorted(given.without_tools)),
        prompts=given.prompts,
    )
