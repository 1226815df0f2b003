"""`dtml lab` on a free port, and Chromium to work it with. The tests and the benchmarks both use these."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

PATIENCE = 120  # seconds; only a failure waits this long
NO_BROWSER = "Chromium is not installed. Put it on PATH, or its path in DTML_BROWSER."
FLAGS = [
    "--disable-background-networking",
    # The first two take a second in each window, for an address bar that nobody sees.
    # This list replaces Playwright's own, so the rest are those of its list that keep Chromium quiet.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch",
]


def eventually(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("gave up waiting")
        time.sleep(0.1)
    return result


def request(url: str, token: str | None = None, put: Any = None) -> tuple[int, bytes]:
    """The status and the body of the reply, after any redirect."""
    headers = {"Authorization": f"token {token}"} if token else {}
    body, method = (None, "GET") if put is None else (json.dumps(put).encode(), "PUT")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(urllib.request.Request(url, body, headers, method=method)) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read()


@dataclass
class Server:
    url: str
    origin: str
    token: str
    home: Path
    process: subprocess.Popen[bytes]


def show_every_cell(home: Path) -> None:
    """By default JupyterLab leaves the cells that are off the screen out of the page."""
    settings = home / "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text('{"windowingMode": "none"}')


def start_all_cells(page: Page) -> None:
    """Wait for the kernel, and choose Run All Cells."""
    page.get_by_text("| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu-item[data-command="runmenu:run-all"]').click()


@contextmanager
def serving(home: Path, *words: str | Path, browser: bool = False, port: int = 0) -> Iterator[Server]:
    """Run `dtml WORDS`, with Jupyter's and IPython's settings in `home`."""
    env = os.environ | dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"], str(home))
    with socket.create_server(("127.0.0.1", port)) as free:
        port = free.getsockname()[1]
    log = home / "log"
    with log.open("w") as file:
        command = [sys.executable, "-m", "dtml", *map(str, words), "--port", str(port)]
        if not browser:
            command.append("--no-browser")
        process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=file, stderr=file)

    def address() -> re.Match[str] | None:
        text = log.read_text(errors="replace")
        if process.poll() is not None:
            raise RuntimeError(text)
        with socket.socket() as probe:  # Jupyter prints its address a moment before it listens
            if probe.connect_ex(("127.0.0.1", port)) != 0:
                return None
        return re.search(r"(http://127\.0\.0\.1:\d+)/\S*\?token=(\w+)", text)

    try:
        found = eventually(address)
        yield Server(found[0], found[1], found[2], home, process)
    finally:
        process.terminate()
        process.wait(PATIENCE)


def find_browser() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("DTML_BROWSER") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if (path := find_browser()) is None:
        raise RuntimeError(NO_BROWSER)
    with sync_playwright() as driver, driver.chromium.launch(executable_path=path, args=FLAGS) as browser:
        yield browser


def open_page(browser: Browser, width: int = 1400, height: int = 1000, **options: Any) -> Page:
    """It shares no cookies or storage with any other."""
    page = browser.new_page(viewport={"width": width, "height": height}, **options)
    page.set_default_timeout(1000 * PATIENCE)
    return page


@contextmanager
def new_page(width: int = 1400, height: int = 1000, scale: float = 1) -> Iterator[Page]:
    with chromium() as browser:
        yield open_page(browser, width, height, device_scale_factor=scale)


def pixels_of(explorer: Locator) -> str:
    """A checksum of the picture that an explorer has painted."""
    return explorer.locator("canvas").evaluate("""async canvas => {
        const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return new Uint8Array(await crypto.subtle.digest("SHA-1", data)).join();
    }""")
