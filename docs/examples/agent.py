"""A mapping agent that asks a model in the `chat` format, showing it only a log and the last few pictures.

Set VLM_BASE_URL, VLM_MODEL and VLM_API_KEY, then: scout run --split dev --agent agent.py:Agent --out DIR
"""

import json
import os
from base64 import b64encode
from typing import Any

import httpx2

from scoutkit import Action, Observation

PICTURES_KEPT = 4


class Agent:
    def __init__(self) -> None:
        self.log: list[str] = []
        self.pictures: list[tuple[str, bytes]] = []

    def __call__(self, observation: Observation) -> Action:
        self.note(observation)
        message = self.ask(observation)
        action = [call["function"] for call in message.get("tool_calls") or ()] or message["content"] or ""
        self.log.append(f"You: {json.dumps(action)}")
        return action

    def on_replay(self, observation: Observation, action: Action) -> None:
        """After a restart, this rebuilds the memory without paying the model again."""
        self.note(observation)
        self.log.append(f"You: {json.dumps(action)}")

    def note(self, observation: Observation) -> None:
        self.log += [*map(json.dumps, observation["results"]), observation["text"]]
        self.pictures = [*self.pictures, *observation["pictures"].items()][-PICTURES_KEPT:]

    def ask(self, observation: Observation) -> Any:
        parts: list[dict[str, Any]] = []
        for name, jpeg in self.pictures:
            url = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
            parts += [{"type": "text", "text": name}, {"type": "image_url", "image_url": {"url": url}}]
        parts.append({"type": "text", "text": "\n".join(self.log)})
        request = {
            "model": os.environ["VLM_MODEL"],
            "messages": [
                {"role": "system", "content": observation["instructions"]},
                {"role": "user", "content": parts},
            ],
            "tools": [{"type": "function", "function": tool} for tool in observation["tools"]],
        }
        headers = {"Authorization": f"Bearer {os.environ.get('VLM_API_KEY') or 'none'}"}
        url = f"{os.environ['VLM_BASE_URL']}/chat/completions"
        response = httpx2.post(url, json=request, headers=headers, timeout=1800)
        return response.raise_for_status().json()["choices"][0]["message"]
