"""Import-linter finds circles among the folders of one parent. This finds those through an `__init__`."""

import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph(*PROJECT["tool"]["importlinter"]["root_packages"], cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # A CycleError names the circle.
    assert order.index("scenes.render.interface") < order.index("scenes.render")
