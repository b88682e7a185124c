"""Imports run one way. docs/architecture.md has the same table."""

import ast
from graphlib import TopologicalSorter

import pytest

from tests.harness import ROOT

PACKAGE = ROOT / "gdelt_scraper"
LAYERS = [
    "items outcomes urls outlets languages text errors clock retry_after whole_files advice topics startup",
    "sources",
    "extraction",
    "store",
    "settings config",
    "frontier",
    "net browser",
    "ingest",
    "run",
    "middlewares spiders pipelines extensions",
    "corpus country_signals",
    "commands command_base api cluster __init__ __main__",
]
LAYER_OF = {part: number for number, parts in enumerate(LAYERS) for part in parts.split()}


def imports_in(source):
    """Those inside functions and behind TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import would slip past this test"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def parts_used_by(source):
    ours = (name.split(".")[1] for name in imports_in(source) if name.startswith("gdelt_scraper."))
    return set(ours) - {"__version__"}


def upward_imports(part, source):
    return {used for used in parts_used_by(source) if LAYER_OF[used] > LAYER_OF[part]}


SOURCES = [(path.relative_to(PACKAGE), path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")]


def part_of(path):
    return path.parts[0].removesuffix(".py")


def test_no_import_runs_against_the_layers():
    assert {str(path): up for path, source in SOURCES if (up := upward_imports(part_of(path), source))} == {}


@pytest.mark.parametrize("source", ["from gdelt_scraper import run", "def f():\n    import gdelt_scraper.run.loop"])
def test_an_import_against_the_layers_is_found(source):
    assert upward_imports("store", source) == {"run"}


def test_parts_of_one_layer_do_not_import_each_other_in_a_circle():
    graph = TopologicalSorter()
    for path, source in SOURCES:
        graph.add(part_of(path), *(parts_used_by(source) - {part_of(path)}))
    assert set(graph.static_order()) == set(LAYER_OF)


@pytest.mark.parametrize(
    ("part", "libraries"), [("extraction", {"scrapy", "twisted", "sqlite3"}), ("frontier", {"scrapy", "twisted"})]
)
def test_plain_logic_knows_nothing_of_scrapy(part, libraries):
    used = {name.split(".")[0] for path, source in SOURCES if part_of(path) == part for name in imports_in(source)}
    assert used & libraries == set()
