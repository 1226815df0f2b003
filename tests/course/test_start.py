"""start.py's decisions, with the commands that it runs replaced by a record of them."""

import ast
import importlib.metadata
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[2]


def load(folder, monkeypatch, platform):
    folder.mkdir(exist_ok=True)
    for name in ("start.py", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    spec = importlib.util.spec_from_file_location("start", folder / "start.py")
    module = importlib.util.module_from_spec(spec)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        spec.loader.exec_module(module)
    module.ran, module.pip = [], lambda: 0
    module.link = module.ENV / "lib" / "site-packages" / "_editable_impl_dtml.pth"

    def run(*command):
        module.ran.append(command[2] if command[1] == "-m" else "probe")
        if command[2] == "venv":
            module.PYTHON.parent.mkdir(parents=True, exist_ok=True)
            module.PYTHON.touch()
            module.link.parent.mkdir(parents=True, exist_ok=True)
            module.link.write_text(str(module.ROOT), encoding="utf-8")
        return module.pip() if command[2] == "pip" else 0

    module.run = run
    monkeypatch.setattr(module.signal, "signal", lambda *_: None)
    return module


@pytest.fixture
def start(tmp_path, monkeypatch):
    return load(tmp_path, monkeypatch, "linux")


def commands(start, *words):
    start.ran.clear()
    start.main(list(words))
    return start.ran


def test_it_installs_once_and_again_only_when_something_is_missing(start):
    assert commands(start) == ["venv", "pip", "dtml"]
    assert commands(start, "--no-browser") == ["dtml"]
    assert commands(start, "test") == ["pip", "pytest"]
    assert commands(start, "test") == ["pytest"]
    assert commands(start) == ["dtml"]
    with (start.ROOT / "pyproject.toml").open("a") as file:
        file.write("# a new release\n")
    assert commands(start) == ["pip", "dtml"]
    start.PYTHON.unlink()
    assert commands(start) == ["venv", "pip", "dtml"]


def test_the_link_to_the_checkout_does_not_spell_out_its_name(start):
    commands(start)
    target = start.link.read_text()
    assert set(target) <= set("./\\")
    assert (start.link.parent / target).resolve() == start.ROOT


def test_an_interrupted_install_starts_afresh(start):
    def interrupt():
        raise KeyboardInterrupt

    commands(start)
    start.pip = interrupt
    with pytest.raises(SystemExit, match="same command again"):
        commands(start, "test")
    start.pip = lambda: 0
    assert commands(start) == ["venv", "pip", "dtml"]


def test_a_failed_install_does_not_cost_an_offline_user_the_course(start):
    commands(start)
    start.pip = lambda: 1
    with pytest.raises(SystemExit, match="the reason that pip gives"):
        commands(start, "test")
    assert commands(start) == ["dtml"]
    with (start.ROOT / "pyproject.toml").open("a") as file:
        file.write("# a new release\n")
    assert commands(start) == ["pip", "probe", "dtml"]


def test_an_old_python_gets_a_plain_message(start, monkeypatch):
    ast.parse((ROOT / "start.py").read_bytes(), feature_version=(3, 7))
    with monkeypatch.context() as patch:
        patch.setattr(start.sys, "version_info", (3, 10, 4))
        with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer"):
            start.main([])
    assert start.ran == []


def test_an_unknown_word_prints_the_usage(start, capsys):
    assert start.main(["tset"]) == 2
    assert "start.py test" in capsys.readouterr().out
    assert start.ran == []


def test_the_site_goes_where_it_was_named_and_shares_the_tests_install(start, tmp_path, monkeypatch):
    assert commands(start, "site", "web") == ["venv", "pip", "dtml"]
    assert start.STAMP.read_text().endswith("[site]")
    assert commands(start, "test") == ["pip", "pytest"]
    monkeypatch.chdir(tmp_path.parent)
    start.run = lambda *command: start.ran.append(command[1:])
    assert commands(start, "site", "web") == [("-m", "dtml", "site", str(Path.cwd() / "web"))]


def test_a_change_to_jupyters_settings_is_installed(start):
    commands(start)
    shutil.copytree(ROOT / "dtml/course/etc", start.ROOT / "dtml/course/etc")
    assert commands(start) == ["pip", "dtml"]


def found_from(link, how):
    """Where a Python that has only this site-packages finds dtml."""
    script = f"import site, sys; {how}(sys.argv[1]); import dtml; print(ascii(dtml.__file__))"
    shown = subprocess.check_output([sys.executable, "-I", "-S", "-c", script, link.parent], text=True)
    return Path(ast.literal_eval(shown)).resolve()


def with_package(start):
    (start.ROOT / "dtml").mkdir()
    (start.ROOT / "dtml" / "__init__.py").touch()
    return start.ROOT / "dtml" / "__init__.py"


@pytest.mark.skipif(os.name == "nt", reason="it makes a symbolic link")
def test_on_a_mac_the_course_imports_though_icloud_hides_the_pth(tmp_path, monkeypatch):
    start = load(tmp_path, monkeypatch, "darwin")
    package = with_package(start)
    commands(start)
    assert commands(start, "test") == ["pip", "pytest"]
    assert found_from(start.link, "sys.path.append") == package  # no .pth is read


def test_on_windows_a_deep_checkout_gets_a_short_environment(tmp_path, monkeypatch):
    with tempfile.TemporaryDirectory() as home:  # tmp_path may be too long itself
        monkeypatch.setattr(Path, "home", lambda: Path(home))
        start = load(tmp_path / ("Zoë's OneDrive λ " * 5 + "course"), monkeypatch, "win32")
        package = with_package(start)
        assert commands(start) == ["venv", "pip", "dtml"]
        assert commands(start) == ["dtml"]
        assert start.ENV.is_relative_to(home)
        assert start.link.read_bytes().isascii()
        assert found_from(start.link, "site.addsitedir") == package
        assert start.place_for_env(start.ROOT / "another") != start.ENV
        assert start.place_for_env(Path("/dtml")) == Path("/dtml/.dtml-env")


def test_the_deepest_file_of_jupyterlab_fits_in_what_windows_allows(start):
    deepest = max(len(str(file)) for file in importlib.metadata.files("jupyterlab") if file.parts[0] != "..")
    assert start.LONGEST_ENV + len("/Lib/site-packages/") + deepest <= 259


def test_with_no_short_place_the_message_names_the_path_and_nothing_is_tried(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path / ("h" * 90))
    start = load(tmp_path / ("c" * 90), monkeypatch, "win32")
    with pytest.raises(SystemExit, match="too long for Windows"):
        start.main([])
    assert start.ran == []


def test_binder_finds_a_version_of_python_that_will_do():
    """repo2docker knows `python=3.12`, and passes over `python>=3.11`."""
    listed = yaml.safe_load((ROOT / "environment.yml").read_bytes())["dependencies"]
    (version,) = [name.removeprefix("python=") for name in listed if str(name).startswith("python=")]
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"][
        "requires-python"
    ]
    assert version in SpecifierSet(needed)
