"""Scout's packages have common names, and Python looks beside a user's script before it looks at them."""

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

ROOT = Path(__file__).parents[1]


def use_our_own(*packages: str) -> None:
    """Makes these packages' modules importable, whatever else of the same name is on the path."""
    for name in packages:
        spec = PathFinder.find_spec(name, [str(ROOT)])
        assert spec
        assert spec.loader
        # Ours define nothing at their top, so a user's module that is loaded already can stay in place.
        if (module := sys.modules.get(name)) is None:
            module = sys.modules[name] = module_from_spec(spec)
            spec.loader.exec_module(module)
        # After ours comes the user's folder of that name, if any, so that its modules still import.
        theirs = PathFinder.find_spec(name)
        folders = [*getattr(module, "__path__", ()), *((theirs and theirs.submodule_search_locations) or ())]
        module.__path__ = list(dict.fromkeys([str(ROOT / name), *folders]))
