"""Finding the agent that a user names."""

import importlib.util
import inspect
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from benchmark.agents.interface import AgentFactory
from benchmark.agents.model import as_the_agents_fault
from scenes.base.errors import InputError

OUR_PACKAGES = ("benchmark", "scenes", "leaderboard", "workers")


@dataclass(frozen=True)
class NamedAgent:
    """`name` stands where a model's name would, and a run resumes only under the same one."""

    name: str
    make: AgentFactory

    @classmethod
    def of(cls, make: Any, *, name: str | None = None) -> "NamedAgent":
        if not _takes_no_arguments(make):
            raise InputError(
                "An agent is made for each episode, with no arguments, so give its class or a function that "
                f"returns one (functools.partial can supply arguments). {make!r:.200} is neither."
            )
        return cls(name or _name_of(make), make)


def load_agent(spec: str) -> NamedAgent:
    """From `FILE.py:NAME`. Raises AgentError if the file's own code fails."""
    file, _, name = spec.rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise InputError(f"Name an agent as FILE.py:NAME, such as my_agent.py:Agent, not {spec!r}.")
    if not (path := Path(file).expanduser().resolve()).is_file():
        raise InputError(f"There is no file {file}.")
    module = _import_file(path)
    if not hasattr(module, name):
        own = [
            key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__
        ]
        raise InputError(f"{file} has no {name}. It defines: {', '.join(own) or 'nothing'}.")
    return NamedAgent.of(getattr(module, name), name=f"{path.name}:{name}")


def _import_file(path: Path) -> ModuleType:
    # Last, so that the agent can import its neighbours and none of them hides a module that Scout needs.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    spec = importlib.util.spec_from_file_location(_module_name(path), path)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    with as_the_agents_fault():
        try:
            spec.loader.exec_module(module)
        except ImportError as error:
            if (package := (error.name or "").partition(".")[0]) in OUR_PACKAGES:
                error.add_note(f"Here `{package}` is Scout's package. To import your own, rename it.")
            raise
    return module


def _module_name(path: Path) -> str:
    """The file's own if that is free, so that its classes can be pickled and its neighbours can import it."""
    with suppress(ValueError):
        found = path.stem.isidentifier() and importlib.util.find_spec(path.stem)
        if found and found.origin == str(path):
            return path.stem
    return "scout_agent_" + path.stem.replace(".", "_")


def _takes_no_arguments(make: Any) -> bool:
    try:
        inspect.signature(make).bind()
    except TypeError:
        return False
    return True


def _name_of(make: Any) -> str:
    """As `--agent` would name it, so that either way of running it can resume the other's folder."""
    if isinstance(make, partial):
        return _name_of(make.func)
    name = getattr(make, "__name__", type(make).__name__)
    file = getattr(inspect.getmodule(make), "__file__", None)
    return f"{Path(file).name}:{name}" if file else name
