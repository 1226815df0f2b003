"""`page` is a new tab in Chromium, and `desk` is one with a real `dtml lab` in it."""

import os
import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.course.notebooks import write_notebook
from tools.lab import NO_BROWSER, PATIENCE, chromium, find_browser, open_page, serving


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
    folder = settings.parent / "my λ lessons"
    with serving(settings.parent, "lab", folder) as lab, open_page(browser) as page:
        elsewhere = go_offline(page)
        page.goto(f"{lab.origin}/lab?token={lab.token}")
        page.locator(".jp-Launcher").wait_for()
        yield page, folder, elsewhere


@pytest.fixture
def desk(loaded_lab):
    """JupyterLab loads slowly, so these tests share a tab, offline. Each has its own notebook and kernel."""
    page, folder, elsewhere = loaded_lab

    def open_notebook(name, *sources, width=1400, height=1000):
        """With no sources, it is a lesson."""
        if sources:
            write_notebook(folder / name, *sources)
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("path => void jupyterapp.commands.execute('docmanager:open', {path})", name)
        page.locator(".jp-Notebook").wait_for()

    yield SimpleNamespace(page=page, folder=folder, open=open_notebook)
    page.evaluate("""async () => {
        for (const tab of [...jupyterapp.shell.widgets("main")]) if (tab.context) tab.dispose();
        await jupyterapp.serviceManager.sessions.shutdownAll();
    }""")
    assert elsewhere == []
