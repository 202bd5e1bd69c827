"""Tool calls that a server failed to parse, and passed on as the reply's text."""

import json
import re
from collections.abc import Collection

from benchmark.clients.loose_json import MAX_VALUES

# How the families of models mark a call. \uff5c is DeepSeek's wide bar.
MARK = re.compile(
    r"<(?:\w{1,12}[:_])?(?:tool_?calls?|function_calls?|function=|invoke )|\[TOOL_(?:CALLS|REQUEST)\]"
    r"|<[|\uff5c](?:python_tag|python_start|action_start|start_action|tool.calls?|DSML|open\|>tools)"
    r"|\bto=functions\.|\bfunctools(?=\[)",
    re.IGNORECASE,
)


def has_text_call(text: str, tools: Collection[str]) -> bool:
    """A call whose JSON is broken does not count: no parser could read it, so it is the model's fault."""
    text = text.rpartition("</think>")[2].partition("<think>")[0]  # A model may plan calls in its reasoning.
    if not (mark := MARK.search(text)):
        return False
    call = text[mark.end() :][:MAX_VALUES].lstrip("|> \n")
    if not any(tool in call for tool in tools):
        return False
    try:
        return not call.startswith(("{", "[")) or bool(json.JSONDecoder().raw_decode(call))
    except (ValueError, RecursionError):
        return False
