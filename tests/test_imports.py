"""Imports go one way, with no circles, and the commands that must start at once load nothing heavy."""

import ast
import subprocess
import sys
from collections import defaultdict
from importlib.util import resolve_name
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

PACKAGE = Path(__file__).parents[1] / "rulekit"
LAYERS = [
    "limits", "source", "errors", "i18n", "process", "hooks", "toml", "files", "geometry", "formats", "language",
    "program", "engine", "compiler", "play", "kernels", "beliefs", "agents", "lab", "present", "editor", "adapters",
    "web", "cli", "wiring", "__main__",
]  # fmt: skip
HEAVY = {"llvmlite", "numpy", "scipy", "matplotlib"}

# The language is recursive: a type can rest on a param, a param on a def, and a def on types, vars and actions.
MUTUALLY_RECURSIVE = {
    f"rulekit.compiler.checker.{name}"
    for name in (
        "actions", "arguments", "definitions", "environment", "kinds", "params", "pieces", "scope", "secrets", "series",
        "state",
    )
}  # fmt: skip


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


FILES = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi")]
MODULES = sorted(set(map(module_name, FILES)))


def imported_modules(path):
    """Imports inside functions, those that only types need, and a stub's lazy exports count too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = node.module
            if node.level:
                assert path.suffix == ".pyi", f"{path} has a relative import"
                source = resolve_name("." * node.level + (node.module or ""), module_name(path))
            for alias in node.names:
                yield f"{source}.{alias.name}" if f"{source}.{alias.name}" in MODULES else source


@pytest.fixture(scope="module")
def imports():
    return {(module_name(path), other) for path in FILES for other in imported_modules(path) if other in MODULES}


def layer(module):
    """The package's front door is above every layer, as its names come from all of them."""
    return len(LAYERS) if module == "rulekit" else LAYERS.index(module.split(".")[1])


def test_imports_go_one_way(imports):
    upward = {(module, other) for module, other in imports if layer(other) > layer(module)}
    assert not {(module, other) for module, other in upward if not module.startswith("rulekit.cli")}


def test_there_are_no_circles_but_those_named(imports):
    graph = np.array([[(module, other) in imports for other in MODULES] for module in MODULES])
    _, labels = connected_components(graph, connection="strong")
    components = defaultdict(set)
    for module, label in zip(MODULES, labels, strict=True):
        components[label].add(module)
    circles = [modules for modules in components.values() if len(modules) > 1]
    assert circles == [MUTUALLY_RECURSIVE]


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["list", "kaisen"], ["compare", "--help"]], ids=" ".join)
def test_a_light_command_loads_nothing_heavy(arguments):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rulekit", *arguments], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert run.returncode == 0 and "typer" in loaded
    assert not loaded & HEAVY
