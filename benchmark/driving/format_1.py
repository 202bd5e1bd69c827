"""Run folders of format 1 record no actions. This is the parser that drove them, so it must never change."""

import re
from pathlib import Path

from benchmark.clients.formats import FORMATS
from benchmark.runs.folder_log import FolderLog
from benchmark.turns.transcript import read_exchanges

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


def supply_actions(run: Path, *, api: str) -> None:
    """Makes the folder's turns those of format 2. It is safe to repeat."""
    for turns in run.glob("*/turns"):
        receipts = (log := FolderLog(turns.parent)).receipts()
        exchanges = read_exchanges(api if api in FORMATS else "chat", receipts, [()] * len(receipts))
        for turn, exchange in enumerate(exchanges):
            log.save_action(turn, action_in(exchange.reply.text))
