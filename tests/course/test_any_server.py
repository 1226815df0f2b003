"""A Jupyter server that dtml did not start, in an environment where dtml is installed."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from jupyter_server.services.config.manager import ConfigManager

import dtml
from dtml.course.stills import VIEW, keep_stills
from tools.lab import PATIENCE, eventually, request

ROOT = Path(__file__).parents[2]
VOILA_ON = json.dumps({"ServerApp": {"jpserver_extensions": {"voila.server_extension": True}}})
PRIVATE = b"a photograph"
# The server takes the test's folder for its environment's etc/jupyter.
LAUNCH = """
import sys, jupyter_core.paths as paths
paths.ENV_CONFIG_PATH[:], paths.SYSTEM_CONFIG_PATH[:] = ["etc"], []
sys.modules["rfc3987_syntax"] = None  # optional, and half the time of a start
if sys.argv.pop() == "broken":
    sys.modules["dtml"] = None
from jupyter_server.serverapp import main
main()
"""
THEIR_CONFIGURATION = """
def sign(model, **_):
    model["content"]["metadata"]["signed"] = True
c.FileContentsManager.pre_save_hook = sign
c.ServerApp.jpserver_extensions = {"like_jupytext": True}
c.VoilaConfiguration.file_allowlist = [".*"]
"""
LIKE_JUPYTEXT = """
def _load_jupyter_server_extension(server):
    server.io_loop.run_sync(lambda: None)  # as JupyterHub's extension does, just before Jupytext's
    server.contents_manager = server.contents_manager_class(parent=server)
    server.web_app.settings["contents_manager"] = server.contents_manager
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@contextmanager
def jupyter_server(home, dtml_is="whole"):
    shutil.copytree(ROOT / "dtml/course/etc", home / "etc")
    write(home / "etc/jupyter_server_config.d/voila.json", VOILA_ON)
    (home / "my lessons").mkdir()
    (home / "my lessons/private.png").write_bytes(PRIVATE)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    token, base = f"t{secrets.token_hex(24)}", f"http://127.0.0.1:{port}/user/alice"
    env = os.environ | dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(home / "user"))
    env |= {"JUPYTER_TOKEN": token, "JUPYTER_PREFER_ENV_PATH": "0", "PYTHONPATH": str(ROOT)}
    words = ["--ip=127.0.0.1", f"--port={port}", "--ServerApp.base_url=/user/alice/", "--allow-root", dtml_is]
    process = subprocess.Popen([sys.executable, "-c", LAUNCH, *words], cwd=home, env=env)

    def listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        eventually(listening)
        assert request(f"{base}/files/my%20lessons/private.png", token) == (200, PRIVATE)
        yield base, token
    finally:
        process.terminate()
        process.wait(PATIENCE)


def output_of(shown):
    data, metadata = shown._repr_mimebundle_()
    return nbformat.v4.new_output("display_data", data, metadata=metadata)


def lesson():
    explorer = dtml.Explorer(lambda ax, k=1: ax.plot([0, k]), k=range(1, 4))
    cell = nbformat.v4.new_code_cell(outputs=[output_of(explorer)])
    assert VIEW in cell.outputs[0].data
    return nbformat.v4.new_notebook(cells=[cell], metadata={"widgets": {}})


def saved(home, base, token):
    status, _ = request(f"{base}/api/contents/a.ipynb", token, put={"type": "notebook", "content": lesson()})
    assert status == 201
    return nbformat.read(home / "a.ipynb", 4)


def test_it_serves_no_file_without_a_login_and_saves_stills(tmp_path):
    with jupyter_server(tmp_path) as (base, token):
        assert PRIVATE not in request(f"{base}/voila/files/my%20lessons/private.png")[1]
        assert request(f"{base}/voila", token)[0] == 404
        notebook = saved(tmp_path, base, token)
    assert set(notebook.cells[0].outputs[0].data) == {"image/png", "text/plain"}
    assert "widgets" not in notebook.metadata


def test_so_it_does_with_voila_turned_on_elsewhere_and_a_hook_of_the_users_own(tmp_path):
    write(tmp_path / "user/jupyter_server_config.d/voila.json", VOILA_ON)
    write(tmp_path / "user/jupyter_server_config.py", THEIR_CONFIGURATION)
    write(tmp_path / "like_jupytext.py", LIKE_JUPYTEXT)
    with jupyter_server(tmp_path) as (base, token):
        assert request(f"{base}/voila", token)[0] == 200
        assert PRIVATE not in request(f"{base}/voila/files/my%20lessons/private.png")[1]
        assert request(f"{base}/voila/files/my%20lessons/private.png", token) == (200, PRIVATE)
        notebook = saved(tmp_path, base, token)
    assert set(notebook.cells[0].outputs[0].data) == {"image/png", "text/plain"}
    assert notebook.metadata == {"signed": True}


def test_it_serves_no_file_when_dtml_cannot_be_imported(tmp_path):
    with jupyter_server(tmp_path, dtml_is="broken") as (base, _):
        assert request(f"{base}/voila/files/my%20lessons/private.png")[0] == 404


def test_voila_is_off_in_the_classic_notebook_too(tmp_path):
    shutil.copytree(ROOT / "dtml/course/etc", tmp_path, dirs_exist_ok=True)
    on = {"NotebookApp": {"nbserver_extensions": {"voila.server_extension": True}}}
    write(tmp_path / "jupyter_notebook_config.d/voila.json", json.dumps(on))
    merged = ConfigManager(read_config_path=[str(tmp_path)]).get("jupyter_notebook_config")
    assert merged["NotebookApp"]["nbserver_extensions"] == {"voila.server_extension": False}


@pytest.mark.parametrize("theirs", [{VIEW: {}}, {VIEW: {}, "image/png": "AA==", "text/plain": "Canvas()"}])
def test_other_peoples_widgets_are_kept(theirs):
    notebook = lesson()
    notebook.cells.append({"outputs": [{"data": dict(theirs)}]})
    keep_stills(notebook)
    assert VIEW not in notebook.cells[0].outputs[0].data
    assert notebook.cells[1]["outputs"] == [{"data": theirs}]
    assert "widgets" in notebook.metadata


def test_a_notebook_with_nothing_of_ours_is_left_as_it_is():
    notebook = {"cells": [{}], "metadata": {"widgets": 4}}
    keep_stills(notebook)
    assert notebook == {"cells": [{}], "metadata": {"widgets": 4}}
