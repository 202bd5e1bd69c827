"""Between the chat format, in which an episode is played and recorded, and Inspect's own types."""

from dataclasses import replace

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
    ModelOutput,
    ModelUsage,
)
from inspect_ai.tool import ToolInfo

from benchmark.clients.answer import Answer, past_limit, stored_form
from benchmark.clients.formats.base import EMPTY_REPLY
from benchmark.clients.loose_json import JsonLimitError, dump
from benchmark.dialogue import Json

# A reply carries Inspect's own message under this key, so that its reasoning and signatures go back whole.
ORIGINAL = "inspect_message"
REJECTIONS = {"model_length": "context_length_exceeded", "content_filter": "content_filter"}


def tools_in(request: Json) -> list[ToolInfo]:
    return [ToolInfo.model_validate(tool["function"]) for tool in request.get("tools", ())]


def messages_in(request: Json) -> list[ChatMessage]:
    messages: list[ChatMessage] = []
    functions: dict[str, str] = {}  # by call id
    for message in request["messages"]:
        match message["role"]:
            case "system":
                messages.append(ChatMessageSystem(content=message["content"]))
            case "user":
                messages.append(ChatMessageUser(content=_content(message["content"])))
            case "assistant":
                messages.append(reply := _reply(message))
                functions |= {call.id: call.function for call in reply.tool_calls or ()}
            case _:
                call, content = message["tool_call_id"], _content(message["content"])
                messages.append(ChatMessageTool(content=content, tool_call_id=call, function=functions[call]))
    return messages


def answer_of(output: ModelOutput) -> Answer:
    if output.empty:
        return Answer("Inspect returned no reply.", trouble="junk")
    if output.stop_reason in REJECTIONS and not (output.usage and output.usage.output_tokens):
        # Inspect gives a refused request as a reply whose text is the error. That must not be played.
        return Answer(dump({"error": {"code": REJECTIONS[output.stop_reason]}}), 400)
    calls = [
        # Inspect keeps no arguments that it cannot parse. Its complaint stands in, and is no JSON either.
        {"id": c.id, "function": {"name": c.function, "arguments": c.parse_error or dump(c.arguments)}}
        for c in output.message.tool_calls or ()
    ]
    original = output.message.model_dump(mode="json", exclude_none=True)
    choice = {
        "message": {"content": output.message.text, "tool_calls": calls, ORIGINAL: original},
        "finish_reason": "" if output.stop_reason == "unknown" else output.stop_reason,
    }
    body = {"model": output.model, "choices": [choice], "usage": output.usage and _usage(output.usage)}
    try:
        return Answer(stored_form(body), 200, seconds=output.time or 0.0)
    except JsonLimitError as error:
        return past_limit(error, status=200)


def _content(parts: str | list[Json]) -> str | list[Content]:
    if isinstance(parts, str):
        return parts
    return [
        ContentText(text=part["text"]) if "text" in part else ContentImage(image=part["image_url"]["url"])
        for part in parts
    ]


def _reply(message: Json) -> ChatMessageAssistant:
    if ORIGINAL not in message:  # Scout's own words, in place of a reply.
        return ChatMessageAssistant(content=message["content"])
    reply = ChatMessageAssistant.model_validate(message[ORIGINAL])
    if reply.tool_calls:  # Scout gives a new id to a call that repeats one.
        pairs = zip(reply.tool_calls, message["tool_calls"], strict=False)
        reply.tool_calls = [replace(call, id=played["id"]) for call, played in pairs]
    elif not reply.content:
        reply.content = EMPTY_REPLY
    return reply


def _usage(usage: ModelUsage) -> Json:
    """Inspect leaves the cache's tokens out of its input, and Scout counts them in."""
    read, written = usage.input_tokens_cache_read, usage.input_tokens_cache_write or 0
    return {
        "prompt_tokens": usage.input_tokens + (read or 0) + written,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.total_tokens,
        "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
        "cache_creation": {"ephemeral_1h_input_tokens": 0},  # Inspect asks for the short-lived cache.
        "cost": usage.total_cost,
    }
