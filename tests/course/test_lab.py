"""`dtml lab` for real, and a lesson worked in it with Chromium."""

import json
import re
import urllib.error
import urllib.request
from types import SimpleNamespace

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from playwright.sync_api import expect

from dtml.course.stills import VIEW
from tools.lab import eventually, pixels_of, request, serving, start_all_cells


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    # A user's own configuration must not be able to open the course up. (127.0.0.2 is loopback too.)
    careless = {"ServerApp": {"ip": "127.0.0.2", "token": ""}, "PasswordIdentityProvider": {"token": ""}}
    (home / "jupyter_server_config.json").write_text(json.dumps(careless))
    with serving(home, "lab", folder := home / "my λ lessons") as server:
        yield SimpleNamespace(**vars(server), folder=folder)


def test_it_listens_on_loopback_and_wants_its_token(lab):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(f"{lab.origin}/api/contents")
    with direct.open(f"{lab.origin}/api/contents?token={lab.token}") as reply:
        assert "00_start_here.ipynb" in [entry["name"] for entry in json.load(reply)["content"]]
    (info,) = lab.home.glob("runtime/jpserver-*.json")
    assert json.loads(info.read_bytes())["hostname"] == "127.0.0.1"


def test_it_starts_with_no_setting_refused_and_no_browser_when_told(lab):
    request(f"{lab.origin}/api")  # by its reply, it has said all that it says on starting
    log = (lab.home / "log").read_text(errors="replace")
    assert not re.search("not recognized|file:/|No browser was opened", log)


def test_it_serves_no_picture_without_the_token(lab):
    (lab.folder / "private.png").write_bytes(b"a photograph")
    for place in ("files", "voila/files"):
        assert b"a photograph" not in request(f"{lab.origin}/{place}/private.png")[1]


FOR_OTHER_WORK = """
other = {other!r}
c.ServerApp.root_dir = c.ServerApp.notebook_dir = c.NotebookApp.notebook_dir = c.LabApp.notebook_dir = other
c.ServerApp.preferred_dir = c.ContentsManager.preferred_dir = c.FileContentsManager.preferred_dir = other
c.FileContentsManager.root_dir = c.AsyncLargeFileManager.root_dir = other
c.ServerApp.default_url = c.LabApp.default_url = "/tree"
c.ServerApp.base_url = c.NotebookApp.base_url = "/jupyter/"
c.ServerApp.file_to_run = c.ServerApp.certfile = c.ServerApp.sock = other + "/absent"
c.ServerApp.contents_manager_class = "not_installed.Manager"
c.ServerApp.jpserver_extensions = {{"jupyterlab": False, "dtml.course.extension": False}}
c.ContentsManager.hide_globs = ["*.ipynb"]
c.FileContentsManager.post_save_hook = "not_installed.hook"
c.ContentsManager.pre_save_hook = lambda model, **_: model["content"]["metadata"].update(signed=True)
"""


def test_a_configuration_for_other_work_neither_stops_it_nor_moves_it(tmp_path):
    (tmp_path / "other").mkdir()
    for name in ("jupyter", "jupyter_server", "jupyter_lab", "jupyter_notebook"):
        (tmp_path / f"{name}_config.py").write_text(
            FOR_OTHER_WORK.format(other=str(tmp_path / "other")), "utf-8"
        )
    with serving(tmp_path, "lab", tmp_path / "lessons") as lab:
        assert lab.url.startswith(f"{lab.origin}/lab/tree/00_start_here.ipynb?")
        assert b"JupyterLab" in request(lab.url)[1]
        assert b"00_start_here.ipynb" in request(f"{lab.origin}/api/contents", lab.token)[1]
        form = new_output("display_data", {VIEW: {}, "text/plain": "A form"}, metadata={"dtml": {}})
        model = {"type": "notebook", "content": new_notebook(cells=[new_code_cell(outputs=[form])])}
        request(f"{lab.origin}/api/contents/mine.ipynb", lab.token, put=model)
    saved = (tmp_path / "lessons" / "mine.ipynb").read_text()
    assert json.loads(saved)["metadata"] == {"signed": True}  # their hook ran, and so did ours
    assert VIEW not in saved


def test_a_student_works_lesson_00(lab, offline_page):
    page = offline_page
    page.goto(lab.url)
    page.get_by_role("heading", name="A first look at the truth").scroll_into_view_if_needed()
    expect(page.locator(".jp-RenderedImage img").first).to_be_attached()  # the still, before anything has run

    start_all_cells(page)
    explorer = page.locator(".dtml-explorer").first
    page.get_by_role("heading", name="A first look at the truth").scroll_into_view_if_needed()
    expect(explorer).to_contain_text("training risk 0.000")
    page.set_viewport_size({"width": 1366, "height": 650})  # what a browser leaves of a 1366 × 768 screen
    explorer.evaluate("explorer => explorer.scrollIntoView({block: 'start'})")
    assert (
        explorer.bounding_box()["height"] <= page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    )

    def frame():
        expect(explorer.locator(".dtml-stage")).to_have_attribute("aria-busy", "false")
        return pixels_of(explorer)

    start, slider = frame(), explorer.get_by_role("slider").first
    slider.hover(position={"x": 8, "y": 10})
    page.mouse.down()
    box = slider.bounding_box()
    page.mouse.move(box["x"] + 500, box["y"], steps=25)
    page.mouse.up()
    expect(explorer.locator(".dtml-readout").first).to_have_value("99")
    expect(explorer).to_contain_text("true risk 0.199")  # a fast drag ends on the last value
    assert frame() != start

    explorer.get_by_role("button", name="Reset").click()
    assert frame() == start

    stage = explorer.locator(".dtml-stage")
    size = stage.bounding_box()
    stage.click(position={"x": 0.40 * size["width"], "y": 0.55 * size["height"]})  # an A among the Bs
    assert frame() != start  # the grey curve is refilled with no further event

    before = (lab.folder / "00_start_here.ipynb").read_bytes()
    page.keyboard.press("ControlOrMeta+s")
    saved = eventually(
        lambda: (
            (now := (lab.folder / "00_start_here.ipynb").read_bytes()) != before
            and b"nbformat_minor" in now
            and now
        )
    )
    assert b"image/png" in saved
    assert VIEW.encode() not in saved
    assert b'"output_type": "error"' not in saved
    expect(page.get_by_text("Jupyter news")).to_have_count(0)
    expect(page.get_by_title(re.compile("Voil"))).to_have_count(0)
