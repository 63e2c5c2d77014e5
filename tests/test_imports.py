"""The direction of imports between the library's packages."""

import ast
import subprocess
import sys

import pytest

from harness import ROOT

LIBRARY = ROOT / "src/pipeline_lib"
LIGHT = {"errors", "startup", "settings", "cache", "plan"}
TOPICS = {"reading", "text", "features", "models", "vectors"}
BELOW_TOPICS = {"errors", "startup", "settings", "cache", "core"}
ALLOWED = {
    "settings": {"errors"},
    "cache": {"errors", "startup", "settings"},
    "plan": LIGHT,
    "core": {"errors"},
    **dict.fromkeys(sorted(TOPICS), BELOW_TOPICS),
    "prediction": LIGHT | BELOW_TOPICS | TOPICS,
    "training": BELOW_TOPICS | TOPICS | {"prediction"},
    "results": BELOW_TOPICS | TOPICS | {"prediction"},
    "report": BELOW_TOPICS | TOPICS | {"prediction", "results"},
}


def imports_of(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", ALLOWED)
def test_a_package_imports_only_what_lies_below_it(package):
    names = [name.split(".") for name in imports_of(LIBRARY / package)]
    assert {name[1] for name in names if name[0] == "pipeline_lib"} <= ALLOWED[package] | {package}


@pytest.mark.parametrize("package", ALLOWED)
def test_the_library_knows_nothing_of_snakemake(package):
    assert not [name for name in imports_of(LIBRARY / package) if name.startswith("snakemake")]


def test_planning_loads_no_numeric_library():
    code = "import sys, pipeline_lib.plan.project; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pipeline_lib.plan.project" in loaded
    assert not {"numpy", "scipy", "polars", "pyarrow", "numba", "sklearn"} & set(loaded)
