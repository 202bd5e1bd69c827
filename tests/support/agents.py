"""An agent for every track, whose actions depend on all that it has been shown."""

import hashlib
import json

ENTITY_SPOTS = [
    [3, 0, -0.5],
    [2, 1.5, -0.7],
    [2, -1.5, -0.4],
    [-2, 0, 0.3],
]  # near the boxes of the test rooms


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


class Scripted:
    """If any interface changed a byte of any observation, later actions and the score would change."""

    def __init__(self):
        self.memory, self.turn, self.entities = hashlib.sha256(), -1, []

    def __call__(self, observation):
        self.memory.update(json.dumps(observation, sort_keys=True, default=bytes.hex).encode())
        self.turn += 1
        noise = self.memory.digest()
        if observation["tools"]:
            return self.map(observation, noise)
        is_driving = any(name.startswith("step_") for name in observation["pictures"])
        return "EF"[noise[0] % 2] if is_driving else "ABC"[noise[0] % 3]

    def map(self, observation, noise):
        if self.turn == 0:
            return [call("list_entities"), call("no_such_tool")]
        if self.turn == 1:
            self.entities = observation["results"][0]["entities"]
            return [call("rotate_camera", yaw_deg=noise[0] / 2, pitch_deg=0), call("capture_image")]
        if self.turn == 2:
            return "Thinking."
        if self.turn in (3, 4):
            predictions = [
                {"id": entity["id"], "xyz_m": [x + noise[place] / 2000, y, z]}
                for place, (entity, (x, y, z)) in enumerate(zip(self.entities, ENTITY_SPOTS, strict=False))
            ]
            return [call("submit_positions", predictions=predictions), call("capture_image")]
        return [call("finish_mapping")]


def play_out(env, agent, observation):
    """The rewards, and the last step's info."""
    rewards = []
    while True:
        observation, reward, terminated, truncated, info = env.step(agent(observation))
        rewards.append(reward)
        if terminated or truncated:
            return rewards, info
