"""A notebook of a test's own, open in JupyterLab."""

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from tools.lab import start_all_cells

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def write_notebook(path, *sources):
    path.parent.mkdir(exist_ok=True)
    nbformat.write(
        new_notebook(cells=list(map(new_code_cell, sources)), metadata={"kernelspec": KERNEL}), path
    )
    return path


def run_notebook(page):
    """Returns its first explorer, once that has a picture."""
    start_all_cells(page)
    explorer = page.locator(".dtml-explorer").first
    expect(explorer.locator(".dtml-stage")).to_have_attribute("aria-busy", "false")
    return explorer


def run_code(page, source):
    """In place of what is in the last cell."""
    page.locator(".jp-CodeCell .cm-content").last.fill(source)
    page.keyboard.press("ControlOrMeta+Enter")
