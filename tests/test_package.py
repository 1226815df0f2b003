import ast
import doctest
import importlib
import pkgutil
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import dtml

ROOT = Path(__file__).parent.parent
LAYERS = [
    "base",
    "decision",
    "problems",
    "datasets",
    "features",
    "learners",
    "evaluation",
    "plots",
    "widgets",
    "exercises",
    "course",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path}: a relative import would escape this test"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_each_part_imports_only_from_those_before_it():
    assert {path.parent.name for path in ROOT.glob("dtml/*/__init__.py")} == set(LAYERS)
    for rank, layer in enumerate(LAYERS):
        for path in (ROOT / "dtml" / layer).rglob("*.py"):
            used = {name.split(".")[1] for name in imports(path) if name.startswith("dtml.")}
            assert used <= {*LAYERS[: rank + 1], "__version__"}, path


def test_the_mathematics_loads_numpy_only():
    parts = "dtml.LossMatrix, dtml.gallery, dtml.compare, dtml.GridSearch, dtml.SVM, dtml.load"
    script = f"import sys; before = set(sys.modules); import dtml; {parts}; print(*set(sys.modules) - before)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split()
    packages = {name.partition(".")[0] for name in loaded if not name.startswith(("_", "cython"))}
    assert packages - sys.stdlib_module_names == {"dtml", "lazy_loader", "numpy"}


def test_the_mathematics_does_not_lean_on_its_oracles():
    users = {
        path.name
        for path in ROOT.glob("dtml/**/*.py")
        if any(name.startswith(("sklearn", "scipy", "pandas")) for name in imports(path))
    }
    assert users == {"estimator.py"}  # for __sklearn_tags__, which only scikit-learn calls


def test_every_public_name_exists_and_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    for module in (dtml, dtml.plots):
        for name in module.__all__:
            assert getattr(module, name).__doc__, name
            assert re.search(rf"`(plots\.)?{name}\b", manual), f"the docs do not mention {name}"
    with pytest.raises(AttributeError, match="KNN"):
        _ = dtml.KNN


def test_examples_in_docstrings():
    modules = [
        info.name for info in pkgutil.walk_packages(dtml.__path__, "dtml.") if "__main__" not in info.name
    ]
    results = [doctest.testmod(importlib.import_module(name)) for name in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_conda_installs_what_pip_does():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    listed = (ROOT / "environment.yml").read_text(encoding="utf-8").replace("matplotlib-base", "matplotlib")
    assert [requirement for requirement in needed if f"- {requirement}\n" not in listed] == []


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "data" / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
