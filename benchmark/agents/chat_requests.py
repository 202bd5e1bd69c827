"""A request in the chat format, read back into what an agent would have been handed."""

import json
from base64 import b64decode

from benchmark.agents.interface import Action, Observation, Observer, action_of
from benchmark.clients.formats.base import EMPTY_REPLY, CallIds
from benchmark.clients.formats.chat import read_completion
from benchmark.dialogue import Briefing, Call, Json, Prompt, Result, Tool


class Conversation:
    """On a track that keeps no history, it has only the current prompt."""

    def __init__(self, request: bytes | str) -> None:
        body = json.loads(request)
        system, *messages = body["messages"]
        functions = (tool["function"] for tool in body.get("tools", ()))
        self.tools = [Tool(f["name"], "", f["description"], f["parameters"]) for f in functions]
        self._observer = Observer(Briefing(_text(system["content"]), self.tools))
        self._prompts: list[list[Json]] = [[]]
        self._replies: list[Json] = []
        for message in messages:
            if message["role"] == "assistant":
                self._replies.append(message)
                self._prompts.append([])
            else:
                self._prompts[-1].append(message)

    @property
    def earlier_turns(self) -> int:
        return len(self._replies)

    def observation(self, turn: int = -1) -> Observation:
        results, text, pictures = [], "", {}
        for message in self._prompts[turn]:
            if message["role"] == "tool":
                results.append(Result(Call("", None), json.loads(_text(message["content"]))))
                continue
            for part in message["content"]:
                if part["type"] == "text":
                    text = part["text"]
                else:  # The text before a picture is its name.
                    pictures[text], text = b64decode(part["image_url"]["url"].partition(",")[2]), ""
        return self._observer.observe(Prompt(results, text, pictures))

    def action(self, turn: int) -> Action:
        action = action_of(read_completion({"choices": [{"message": self._replies[turn]}]}, CallIds())[0])
        return "" if action == EMPTY_REPLY else action


def _text(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "".join(part["text"] for part in content)
