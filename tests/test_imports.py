"""Imports inside the package point one way."""

import ast
import inspect
from graphlib import TopologicalSorter
from pathlib import Path

import scdlib

PACKAGE = Path(scdlib.__file__).parent
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
}
# Each may import from those before it. The modules at the top of the package come first.
LAYERS = ["problems", "solvers", "theory", "figures", "figures.explorers", "exercises"]


def imported_by(module):
    """The package's modules that this one imports, inside functions too."""
    names = set()
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
    return {name for name in FILES if f"scdlib.{name}" in names}


def layer(module):
    return max((k for k, name in enumerate(LAYERS) if module.startswith(f"{name}.")), default=-1)


def test_there_is_no_cycle():
    order = list(TopologicalSorter({name: imported_by(name) for name in FILES}).static_order())
    assert order.index("solvers.scd") < order.index("theory.bound")


def test_no_module_imports_from_a_later_layer():
    pairs = [(module, name) for module in FILES for name in imported_by(module)]
    assert [pair for pair in pairs if layer(pair[0]) < layer(pair[1])] == []


def test_every_public_signature_can_be_shown():
    for name in scdlib.__all__:
        if inspect.isfunction(function := getattr(scdlib, name)):
            assert inspect.signature(function).return_annotation is not inspect.Signature.empty
