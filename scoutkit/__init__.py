"""Scout in Python: `make` gives a Gymnasium environment of a track, and `evaluate` scores an agent."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scoutkit._packages import use_our_own

if TYPE_CHECKING:
    from benchmark.agents.interface import Action, ActionError, Agent, Observation
    from scenes.base.errors import InputError
    from scoutkit._environment import Environment, make
    from scoutkit._evaluation import evaluate
    from scoutkit._grpo import grpo_environment
    from scoutkit._tables import Tables, load

__all__ = [
    "Action",
    "ActionError",
    "Agent",
    "Environment",
    "InputError",
    "Observation",
    "Tables",
    "evaluate",
    "grpo_environment",
    "load",
    "make",
]

# Loaded on first use, so that an agent's file and every `scout` command can import this package for nothing.
_MODULES = {
    **dict.fromkeys(["Action", "ActionError", "Agent", "Observation"], "benchmark.agents.interface"),
    **dict.fromkeys(["Environment", "make"], "scoutkit._environment"),
    **dict.fromkeys(["Tables", "load"], "scoutkit._tables"),
    "InputError": "scenes.base.errors",
    "evaluate": "scoutkit._evaluation",
    "grpo_environment": "scoutkit._grpo",
}

use_our_own("benchmark", "scenes")

if not TYPE_CHECKING:  # A type checker would take any misspelt name for granted.

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'scoutkit' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
