"""What an API format must say about itself, and the parts that the four have in common."""

import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable, Collection, Mapping
from itertools import pairwise
from typing import Any, ClassVar
from urllib.parse import urlsplit

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.loose_json import as_count, as_object, as_objects, as_text, load
from benchmark.dialogue import MAX_CALLS_PER_EPISODE, Briefing, Json, Prompt, Receipt, Reply, Usage

NO_STREAM = "no_stream"
NO_CACHE_MARKERS = "no_cache_markers"
NO_SUMMARIES = "no_reasoning_summaries"
AFTER_RESULTS = "assistant_after_results"
NO_ECHOED_REASONING = "no_echoed_reasoning"
OF_MESSAGES = {AFTER_RESULTS, NO_ECHOED_REASONING}  # the adjustments that change the history
COMMON_ADJUSTMENTS = {NO_CACHE_MARKERS: r"cache_control|\bttl\b", NO_STREAM: r"\bstream"}
ROLES_MUST_ALTERNATE = r"role \W?user\W? after role \W?tool|roles must alternate|message_order"
ACKNOWLEDGEMENT = {"role": "assistant", "content": "I have the results."}
# An hour, because one turn of a reasoning model can outlast the default five minutes.
CACHE_MARKER = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
EMPTY_REPLY = "(no reply)"  # stands in for a reply without content, which some APIs refuse to be sent back
MAX_CONTINUATIONS = 16
CAP_KEYS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
ROUTE = re.compile(r"/(chat/completions|responses|messages|models(/[^/]+:\w+)?)$")
VERSION = re.compile(r"/v\d+[a-z0-9]*$")


class CallIds:
    """Keeps the ids of an episode's calls unique, where a provider leaves them out or repeats them."""

    def __init__(self) -> None:
        self._used: set[str] = set()
        self._made = 0

    def take(self, given: Any) -> str:
        chosen = as_text(given)
        while not chosen or chosen in self._used:
            self._made = max(self._made, len(self._used))
            chosen = f"call{self._made:05d}"  # Mistral wants nine letters and digits.
            self._made += 1
        self._used.add(chosen)
        return chosen


class Joiner(ABC):
    """Builds from a stream's events the reply that the API gives when it does not stream."""

    done = False

    @abstractmethod
    def add(self, event: Json) -> None: ...

    def close(self) -> None:  # noqa: B027
        """Called when the stream says [DONE], which some servers say after a failure too."""

    @abstractmethod
    def reply(self) -> Json: ...


class Format(ABC):
    history_key: ClassVar[str]
    joiner: ClassVar[type[Joiner]]
    adjustments: ClassVar[Mapping[str, str]] = COMMON_ADJUSTMENTS
    """Optional parts of a request that can be done without, each with the words of an objection to it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.token_cap = next((endpoint.extra_body[k] for k in CAP_KEYS if k in endpoint.extra_body), None)

    @abstractmethod
    def url(self, *, stream: bool) -> str: ...

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.endpoint.api_key}"} if self.endpoint.api_key else {}

    def settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json:
        """A request's body, apart from its history."""
        extra = {key: value for key, value in self.endpoint.extra_body.items() if key not in CAP_KEYS}
        return _merged(self.own_settings(briefing, adjustments), extra)

    @abstractmethod
    def own_settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json: ...

    def wants_summaries(self, adjustments: Collection[str]) -> bool:
        """Whether to ask for summaries of reasoning, which are free and keep a stream alive."""
        return self.endpoint.reasoning_effort != "none" and not {NO_STREAM, NO_SUMMARIES} & {*adjustments}

    def preamble(self, briefing: Briefing) -> list[Json]:
        return []

    @abstractmethod
    def prompt(self, prompt: Prompt) -> list[Json]: ...

    def marked(self, message: Json) -> Json | None:
        """The message with a cache marker, where the API caches only on request."""
        return None

    def adjusted(self, messages: list[Json], adjustments: Collection[str]) -> list[Json]:
        """The messages as this endpoint takes them. Adjusting them again changes nothing."""
        if AFTER_RESULTS not in adjustments:
            return messages
        apart = messages[:1]
        for before, message in pairwise(messages):
            is_result = before.get("role") == "tool" or before.get("type") == "function_call_output"
            apart += [ACKNOWLEDGEMENT, message] if is_result and message.get("role") == "user" else [message]
        return apart

    @abstractmethod
    def is_reply(self, body: Json) -> bool:
        """Whether the body has the shape of a reply."""

    @abstractmethod
    def finish_reason(self, body: Json) -> str:
        """Why the reply stopped, in lower case. Empty if the server gives no reason."""

    @abstractmethod
    def has_reasoning(self, body: Json) -> bool: ...

    def continuation(self, body: str) -> Json | None:
        """What to add to the same request for the rest of this reply, if it has more."""
        return None

    def continued(self, earlier: Json, later: Json) -> Json:
        """Joins two parts of a continued reply into one."""
        raise NotImplementedError

    def billed_parts(self, body: Json) -> list[Json]:
        """A copy of the reply for each request that it took, with that request's token counts."""
        return [body]

    @abstractmethod
    def read(self, body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
        """The reply, and the messages that echo it in later requests."""

    def read_receipt(self, receipt: Receipt, ids: CallIds) -> tuple[Reply, list[Json]]:
        """`read` for a recorded reply, with what was decided about it when it came."""
        reply, echo = self.read(load(receipt.body), ids)
        return Reply(reply.text, reply.calls, receipt.action, receipt.flaw), echo

    @abstractmethod
    def usage(self, body: Json) -> Usage | None: ...

    def request_tokens(self, receipt: Receipt) -> int:
        """The input tokens of the request that this reply answers."""
        return receipt.usage.input_tokens if receipt.usage else 0

    def trace_fields(self, echo: list[Json], reply: Reply) -> Json:
        """The reply as the official harness writes it in agent_trace.jsonl."""
        return {"content": reply.text, "tool_calls": self.native_calls(echo)}

    def native_calls(self, echo: list[Json]) -> list[Json]:
        return []

    def join_url(self, route: str, *, version: str, always_versioned: bool = False, query: str = "") -> str:
        """Takes a base URL with or without its version, a trailing slash or the route itself."""
        url = urlsplit(self.endpoint.base_url)
        path, had_route = ROUTE.subn("", url.path.rstrip("/"))
        if not had_route and (not path or (always_versioned and not VERSION.search(path))):
            path += f"/{version}"
        own = [pair for pair in url.query.split("&") if pair and pair != "alt=sse"]
        return url._replace(path=f"{path}/{route}", query="&".join(filter(None, [*own, query]))).geturl()


def user_parts(prompt: Prompt, text: Callable[[str], Json], picture: Callable[[str], Json]) -> list[Json]:
    """Each picture after its name, then the prompt's text. `picture` is given the JPEG in base 64."""
    parts = []
    for name, jpeg in prompt.pictures.items():
        parts += [text(name), picture(b64encode(jpeg).decode())]
    return [*parts, text(prompt.text)] if prompt.text else parts


def data_url(jpeg_base64: str) -> str:
    return f"data:image/jpeg;base64,{jpeg_base64}"


def present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value}


def within_call_limit(listed: Any, is_call: Callable[[Json], object] = lambda item: True) -> list[Json]:
    """A reply's items up to the call that ends its episode, so that no more are built."""
    items = as_objects(listed)
    if len(items) <= MAX_CALLS_PER_EPISODE:
        return items
    places = [place for place, item in enumerate(items) if is_call(item)]
    return items[: places[MAX_CALLS_PER_EPISODE] + 1] if len(places) > MAX_CALLS_PER_EPISODE else items


def overlay(into: Json, later: Json) -> None:
    """Merges a later chunk into `into`. Its nulls and zeros do not erase what an earlier chunk said."""
    for key, value in later.items():
        if isinstance(value, dict) and isinstance(into.get(key), dict):
            overlay(into[key], value)
        elif value or into.get(key) is None:
            into[key] = value


def openai_usage(usage: Json, *, given: str, made: str) -> Usage | None:
    """Chat and Responses differ only in what they call the tokens `given` to the model and `made` by it."""
    input_tokens, output_tokens = (as_count(usage.get(f"{side}_tokens")) for side in (given, made))
    if not input_tokens or output_tokens is None:  # Some servers that do not count report zeros.
        return None
    inputs, outputs = (as_object(usage.get(f"{side}_tokens_details")) for side in (given, made))
    cached = inputs.get("cached_tokens", usage.get("prompt_cache_hit_tokens", usage.get("cached_tokens")))
    return Usage(
        input_tokens=input_tokens,
        # xAI and Google leave reasoning out of the output count, but not out of the total or the bill.
        output_tokens=max(output_tokens, (as_count(usage.get("total_tokens")) or 0) - input_tokens),
        cached_input_tokens=as_count(cached),
        reasoning_output_tokens=as_count(outputs.get("reasoning_tokens")),
        cache_write_tokens=as_count(
            inputs.get("cache_write_tokens", usage.get("cache_creation_input_tokens"))
        )
        or 0,
    )


def _merged(base: Json, extra: Json) -> Json:
    both = {k: _merged(base[k], v) for k, v in extra.items() if type(v) is type(base.get(k)) is dict}
    return base | extra | both
