"""`lab` is a real `dtml lab`, one for each test file, and `page` is a new tab in Chromium."""

import json
import os
import re
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.course.notebooks import write_notebook
from tools.lab import NO_BROWSER, PATIENCE, chromium, find_browser, open_page, serving


@contextmanager
def running_lab(home):
    # A user's own configuration must not be able to open the course up. (127.0.0.2 is loopback too.)
    careless = {"ServerApp": {"ip": "127.0.0.2", "token": ""}, "PasswordIdentityProvider": {"token": ""}}
    (home / "jupyter_server_config.json").write_text(json.dumps(careless))
    with serving(home, "lab", folder := home / "my λ lessons") as server:
        yield SimpleNamespace(**vars(server), folder=folder)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with running_lab(tmp_path_factory.mktemp("home")) as lab:
        yield lab


@pytest.fixture(scope="package")
def browser():
    if find_browser() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
    expect.set_options(timeout=1000 * PATIENCE)
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, request):
    with open_page(browser, has_touch=request.node.get_closest_marker("touch") is not None) as page:
        yield page


def go_offline(page):
    """The list that it returns gathers what the page asks for beyond this computer."""
    elsewhere = []
    page.route(
        re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda r: (elsewhere.append(r.request.url), r.abort())
    )
    return elsewhere


@pytest.fixture
def offline_page(page):
    """At a projector's size. The test fails if it asks for anything beyond this computer."""
    page.set_viewport_size({"width": 1280, "height": 720})
    elsewhere = go_offline(page)
    yield page
    assert elsewhere == []


@pytest.fixture(scope="package")
def loaded_lab(browser, tmp_path_factory):
    (settings := tmp_path_factory.mktemp("home") / "labconfig").mkdir()
    (settings / "page_config.json").write_text('{"exposeAppInBrowser": true}')
    with running_lab(settings.parent) as lab, open_page(browser) as page:
        elsewhere = go_offline(page)
        page.goto(f"{lab.origin}/lab?token={lab.token}")
        page.locator(".jp-Launcher").wait_for()
        yield page, lab.folder, elsewhere


@pytest.fixture
def desk(loaded_lab, request):
    """JupyterLab loads slowly, so these tests share a tab, offline. Each has its own notebook and kernel."""
    page, folder, elsewhere = loaded_lab

    def open_notebook(*sources, name=request.node.name, width=1400, height=1000):
        page.set_viewport_size({"width": width, "height": height})
        path = write_notebook(folder / f"{name}.ipynb", *sources)
        page.evaluate("path => void jupyterapp.commands.execute('docmanager:open', {path})", path.name)
        page.locator(".jp-Notebook").wait_for()
        return path

    yield SimpleNamespace(page=page, open=open_notebook)
    page.evaluate("""async () => {
        for (const tab of [...jupyterapp.shell.widgets("main")]) if (tab.context) tab.dispose();
        await jupyterapp.serviceManager.sessions.shutdownAll();
    }""")
    assert elsewhere == []
