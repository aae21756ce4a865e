"""What the architecture page says of the code is so. Run this file to draw the page's graphs afresh."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

from countersign.orchestrator.engine.agent.graph import agent_graph
from countersign.verifiers.boundary import boundary_graph

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/architecture.md"
DRAWING = re.compile(r"```mermaid\n(.*?)```", re.DOTALL)


def drawings():
    return [graph().get_graph().draw_mermaid(with_styles=False) for graph in (agent_graph, boundary_graph)]


def test_the_drawings_are_current():
    assert DRAWING.findall(PAGE.read_text()) == drawings(), "run: python tests/test_architecture.py"


def test_the_files_on_the_way_of_a_report_exist():
    named = re.findall(r"`(\w+/[\w/]+\.py)`", PAGE.read_text())
    assert named and [path for path in named if not (ROOT / path).exists()] == []


def test_no_module_imports_itself_by_any_way():
    """import-linter compares siblings, and so misses a circle through a package's own `__init__.py`."""
    graph = grimp.build_graph("countersign", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as in Debian 12, Python matches those wrongly. Write `(?>(?:a|b)+)`."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    packages = ("agents", "orchestrator", "sandboxes", "verifiers")
    files = [path for package in packages for path in (ROOT / package).rglob("*.py")]
    assert files and [path for path in files if possessive.search(path.read_text())] == []


if __name__ == "__main__":
    fresh = iter(drawings())
    PAGE.write_text(DRAWING.sub(lambda _: f"```mermaid\n{next(fresh)}```", PAGE.read_text()))
