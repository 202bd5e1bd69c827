"""The four APIs from the server's side, written from their documentation and not from our clients.

Each refuses what the real one refuses in a history: a call without its result, broken arguments, a repeated
id, and reasoning that does not come back exactly as it was given.
"""

import json
from dataclasses import dataclass, field


class BadRequestError(Exception):
    pass


def require(condition, message):
    if not condition:
        raise BadRequestError(message)


@dataclass
class Say:
    """A reply in no particular format."""

    calls: list = field(default_factory=list)  # (name, arguments)
    text: str = ""
    tokens: tuple | None = (1000, 100, 600)  # input, output, cached


@dataclass
class Seen:
    """A request in no particular format."""

    instructions: str
    tools: list
    turn: int = 0
    results: list = field(default_factory=list)
    pictures: list = field(default_factory=list)
    texts: list = field(default_factory=list)


def tools_of(body):
    require(body.get("tools") != [], "tools may be left out, but not empty")
    require("tools" in body or "tool_choice" not in body, "tool_choice needs tools")
    return body.get("tools", [])


def thought(turn):
    return f"Thinking in turn {turn}: caf\u00e9\n"


def signature(turn):
    return f"c2lnbmVk+/{turn}=="


def pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def _check_calls(asked, answered):
    require(asked == answered, "Each call needs its result, in order.")
    require(len(set(asked)) == len(asked) and all(asked), "Call ids must be unique and not empty.")


def _is_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, TypeError):
        return False


def _parts(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text_of(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


class Chat:
    history = "messages"

    @staticmethod
    def read(body, *, signed):
        system, *messages = body["messages"]
        seen, asked, answered = Seen(system["content"], [t["function"] for t in tools_of(body)]), [], []
        for message in messages:
            if message["role"] == "assistant":
                require(message.get("tool_calls") or message["content"], "Empty message.")
                require(message.get("tool_calls") != [], "Empty tool_calls.")
                require(
                    not signed or message["reasoning_content"] == thought(seen.turn), "Reasoning changed."
                )
                for call in message.get("tool_calls", []):
                    require(_is_object(call["function"]["arguments"]), "Arguments must be a JSON string.")
                    extra = {"google": {"thought_signature": signature(seen.turn)}}
                    require(not signed or call.get("extra_content") == extra, "Missing thought signature.")
                    asked.append(call["id"])
                seen.turn += 1
            elif message["role"] == "tool":
                answered.append(message["tool_call_id"])
                seen.results.append(json.loads(_text_of(message["content"])))
            else:
                seen.texts += [p["text"] for p in _parts(message["content"]) if p["type"] == "text"]
                seen.pictures += [
                    p["image_url"]["url"].split(",")[1]
                    for p in _parts(message["content"])
                    if "image_url" in p
                ]
        _check_calls(asked, answered)
        return seen

    @staticmethod
    def write(say, turn):
        calls = [
            {
                "id": f"call_{turn}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
                "extra_content": {"google": {"thought_signature": signature(turn)}},
            }
            for index, (name, arguments) in enumerate(say.calls)
        ]
        message = {"role": "assistant", "content": say.text or None, "reasoning_content": thought(turn)}
        choice = {"index": 0, "message": message | {"tool_calls": calls}, "finish_reason": "stop"}
        body = {"id": f"chatcmpl-{turn}", "model": "mock-2027", "choices": [choice]}
        if say.tokens:
            body["usage"] = {
                "prompt_tokens": say.tokens[0],
                "completion_tokens": say.tokens[1],
                "total_tokens": say.tokens[0] + say.tokens[1],
                "prompt_tokens_details": {"cached_tokens": say.tokens[2]},
                "completion_tokens_details": {"reasoning_tokens": say.tokens[1] // 2},
            }
        return body

    @staticmethod
    def events(body):
        message = body["choices"][0]["message"]
        deltas = [{"role": "assistant"}]
        deltas += [{key: p} for key in ("reasoning_content", "content") for p in pieces(message[key] or "")]
        for index, call in enumerate(message["tool_calls"]):
            function = call["function"]
            deltas.append({"tool_calls": [call | {"index": index, "function": function | {"arguments": ""}}]})
            deltas += [
                {"tool_calls": [{"index": index, "function": {"arguments": p}}]}
                for p in pieces(function["arguments"])
            ]
        head = {"id": body["id"], "model": body["model"], "usage": None}
        yield from (head | {"choices": [{"index": 0, "delta": d, "finish_reason": None}]} for d in deltas)
        yield head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}
        yield head | {"choices": [], "usage": body.get("usage")}
        yield "[DONE]"


class Responses:
    history = "input"

    @staticmethod
    def read(body, *, signed):
        seen, asked, answered = Seen(body["instructions"], tools_of(body)), [], []
        for item, following in zip(body["input"], [*body["input"][1:], {}], strict=True):
            item = {"type": "message"} | item
            if item["type"] == "reasoning":
                require(not signed or item["encrypted_content"] == signature(seen.turn), "Reasoning changed.")
                require(following.get("role") != "user", "Reasoning without its required following item.")
                seen.turn += 1
            elif item["type"] == "function_call":
                require(_is_object(item["arguments"]), "Arguments must be a JSON string.")
                asked.append(item["call_id"])
            elif item["type"] == "function_call_output":
                answered.append(item["call_id"])
                seen.results.append(json.loads(item["output"]))
            elif item["role"] == "user":
                seen.texts += [p["text"] for p in item["content"] if p["type"] == "input_text"]
                seen.pictures += [p["image_url"].split(",")[1] for p in item["content"] if "image_url" in p]
        _check_calls(asked, answered)
        return seen

    @staticmethod
    def write(say, turn):
        output = [
            {"type": "reasoning", "id": f"rs_{turn}", "summary": [], "encrypted_content": signature(turn)}
        ]
        if say.text or not say.calls:
            content = [{"type": "output_text", "text": say.text, "annotations": []}]
            output.append({"type": "message", "id": f"msg_{turn}", "role": "assistant", "content": content})
        output += [
            {
                "type": "function_call",
                "call_id": f"call_{turn}_{i}",
                "name": name,
                "arguments": json.dumps(given),
            }
            for i, (name, given) in enumerate(say.calls)
        ]
        body = {
            "id": f"resp_{turn}",
            "model": "mock-2027",
            "status": "completed",
            "error": None,
            "output": output,
        }
        if say.tokens:
            body["usage"] = {
                "input_tokens": say.tokens[0],
                "output_tokens": say.tokens[1],
                "input_tokens_details": {"cached_tokens": say.tokens[2]},
                "output_tokens_details": {"reasoning_tokens": say.tokens[1] // 2},
            }
        return body

    @staticmethod
    def events(body):
        yield {"type": "response.created", "response": body | {"status": "in_progress", "output": []}}
        yield from ({"type": "response.output_item.done", "item": item} for item in body["output"])
        yield {"type": "response.completed", "response": body}


class Anthropic:
    history = "messages"

    @staticmethod
    def read(body, *, signed):
        require(body["max_tokens"] > 0, "max_tokens is required.")
        require(json.dumps(body).count('"cache_control"') <= 4, "At most 4 blocks may be marked.")
        seen, asked, answered = Seen(body["system"], tools_of(body)), [], []
        for message in body["messages"]:
            require(message["content"], "Messages must have content.")
            for block in _parts(message["content"]):
                if block["type"] == "thinking":
                    given = block["thinking"], block.get("signature")
                    require(
                        not signed or given == (thought(seen.turn), signature(seen.turn)), "Bad signature."
                    )
                elif block["type"] == "tool_use":
                    require(
                        block.keys() - {"cache_control", "caller"} == {"type", "id", "name", "input"},
                        "Extra inputs are not permitted.",
                    )
                    require(isinstance(block["input"], dict), "Input should be an object.")
                    asked.append(block["id"])
                elif block["type"] == "tool_result":
                    answered.append(block["tool_use_id"])
                    seen.results.append(json.loads(_text_of(block["content"])))
                elif block["type"] == "image":
                    seen.pictures.append(block["source"]["data"])
                else:
                    require(block["text"].strip(), "Text blocks must not be empty.")
                    seen.texts += [block["text"]] * (message["role"] == "user")
            seen.turn += message["role"] == "assistant"
        _check_calls(asked, answered)
        return seen

    @staticmethod
    def write(say, turn):
        content = [
            {"type": "thinking", "thinking": thought(turn), "signature": signature(turn)},
            {"type": "text", "text": say.text},
            *(
                {"type": "tool_use", "id": f"toolu_{turn}_{index}", "name": name, "input": arguments}
                for index, (name, arguments) in enumerate(say.calls)
            ),
        ]
        body = {"id": f"msg_{turn}", "model": "mock-2027", "content": content, "stop_reason": "end_turn"}
        if say.tokens:
            body["usage"] = {
                "input_tokens": say.tokens[0] - say.tokens[2],
                "output_tokens": say.tokens[1],
                "cache_read_input_tokens": say.tokens[2],
                "output_tokens_details": {"thinking_tokens": say.tokens[1] // 2},
            }
        return body

    @staticmethod
    def events(body):
        usage = body.get("usage", {})
        opening = body | {"content": [], "stop_reason": None, "usage": usage and usage | {"output_tokens": 1}}
        yield {"type": "message_start", "message": opening}
        for index, block in enumerate(body["content"]):
            texts = {key: block[key] for key in ("thinking", "signature", "text") if key in block}
            empty = block | dict.fromkeys(texts, "") | ({"input": {}} if "input" in block else {})
            if block.get("input"):
                texts["partial_json"] = json.dumps(block["input"])
            yield {"type": "content_block_start", "index": index, "content_block": empty}
            for key, text in texts.items():
                kind = "input_json_delta" if key == "partial_json" else f"{key}_delta"
                for piece in [text] if key == "signature" else pieces(text):
                    yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: piece}}
            yield {"type": "content_block_stop", "index": index}
        counts = {"output_tokens": usage.get("output_tokens"), "input_tokens": None}
        yield {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": counts}
        yield {"type": "message_stop"}


class Gemini:
    history = "contents"

    @staticmethod
    def read(body, *, signed):
        tools = [function for tool in tools_of(body) for function in tool["functionDeclarations"]]
        seen = Seen(body["systemInstruction"]["parts"][0]["text"], tools)
        asked = []
        for content in body["contents"]:
            parts = content["parts"]
            require(parts, "contents.parts must not be empty.")
            if content["role"] == "model":
                signatures = [part["thoughtSignature"] for part in parts if "thoughtSignature" in part]
                require(not signed or signatures == [signature(seen.turn)], "Missing thought_signature.")
                asked = [part["functionCall"]["name"] for part in parts if "functionCall" in part]
                seen.turn += 1
            elif asked:
                require(
                    asked == [p.get("functionResponse", {}).get("name") for p in parts], "Parts must match."
                )
                seen.results += [part["functionResponse"]["response"] for part in parts]
                asked = []
            else:
                seen.texts += [part["text"] for part in parts if "text" in part]
                seen.pictures += [part["inlineData"]["data"] for part in parts if "inlineData" in part]
        return seen

    @staticmethod
    def write(say, turn):
        parts = [{"text": piece} for piece in pieces(say.text)]
        signed = [{"functionCall": {"name": name, "args": given}} for name, given in say.calls] or [
            {"text": ""}
        ]
        signed[0]["thoughtSignature"] = signature(turn)
        candidate = {"content": {"role": "model", "parts": parts + signed}, "finishReason": "STOP"}
        body = {"responseId": f"gem_{turn}", "modelVersion": "mock-2027", "candidates": [candidate]}
        if say.tokens:
            body["usageMetadata"] = {
                "promptTokenCount": say.tokens[0],
                "candidatesTokenCount": say.tokens[1] - say.tokens[1] // 2,
                "thoughtsTokenCount": say.tokens[1] // 2,
                "cachedContentTokenCount": say.tokens[2],
            }
        return body

    @staticmethod
    def events(body):
        for part in body["candidates"][0]["content"]["parts"]:
            yield {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
        yield body | {
            "candidates": [{"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}]
        }


WIRES = {"responses": Responses, "chat": Chat, "anthropic": Anthropic, "gemini": Gemini}
