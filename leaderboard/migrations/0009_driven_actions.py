"""Records the action that each stored driving turn drove, with a copy of the parser that chose it."""

import json
import re
from collections import defaultdict
from typing import Any

from django.db import migrations, models

TURNS_AT_ONCE = 200

_ROLE = re.compile(r"\A(?:assistant\s*[:\n]\s*)", re.IGNORECASE)
_LONE = re.compile(r"[(\[<\"']?([A-Ha-h])[)\]>\"']?\.?")
_LIMITS = re.compile(r" ?\((?:\d+-|over )\d+ ?m\)$")
_MARKED = re.compile(
    r"\(([A-Za-z])\)"
    r"|\b(?i:answer)(?: is:?|:)\s{0,8}(?:([A-Z])(?![\w'])(?! (?:or|and) [A-Z]\b)|([a-z])(?=[.)]|$))"
    r"|\A([A-Za-z])(?:\)|\.(?!\w))"
)
_LETTERS = {
    **{"turn_left": "A", "turn_right": "B", "slow_down": "C", "brake": "D"},
    **{"keep_straight": "E", "speed_up": "F", "big_left": "G", "big_right": "H"},
}


def action_in(reply: str) -> str:
    """Empty if the reply names none."""
    text = _ROLE.sub("", re.sub(r"[*`]", "", reply).strip())
    if lone := _LONE.fullmatch(text):
        return lone[1].upper()
    if marked := {"".join(groups).upper() for groups in _MARKED.findall(text)} & {*_LETTERS.values()}:
        return marked.pop() if len(marked) == 1 else ""
    return _LETTERS.get(_LIMITS.sub("", text.removesuffix(".").casefold()), "")


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def text_of(api: str, body: Any) -> str:
    if api == "anthropic":
        parts = [block for block in objects(body.get("content")) if block.get("type") == "text"]
    elif api == "responses":
        messages = [item for item in objects(body.get("output")) if item.get("type") == "message"]
        parts = [part for message in messages for part in objects(message.get("content"))]
    elif api == "gemini":
        content = field(next(iter(objects(body.get("candidates"))), None), "content")
        parts = [part for part in objects(field(content, "parts")) if not part.get("thought")]
    else:
        content = field(field(next(iter(objects(body.get("choices"))), None), "message"), "content")
        parts = [{"text": content}] if isinstance(content, str) else objects(content)
    return "".join(text for part in parts if isinstance(text := part.get("text"), str))


def record_actions(apps: Any, schema_editor: Any) -> None:
    turns = apps.get_model("leaderboard", "Turn").objects
    driven = turns.filter(played=True, episode__submission__split__track_name="driving").order_by("pk")
    rows, last = driven.values_list("pk", "episode__submission__api", "body"), 0
    while batch := list(rows.filter(pk__gt=last)[:TURNS_AT_ONCE]):
        by_action = defaultdict(list)
        for pk, api, body in batch:
            by_action[action_in(text_of(api, json.loads(body)))].append(pk)
        for action, keys in by_action.items():
            turns.filter(pk__in=keys).update(action=action)
        last = batch[-1][0]


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0008_release_0_2_0")]
    operations = [
        migrations.AddField("turn", "action", models.TextField(null=True)),
        migrations.RunPython(record_actions, migrations.RunPython.noop),
    ]
