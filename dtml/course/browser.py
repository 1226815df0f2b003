"""Opening an address that holds a token."""

import atexit
import html
import tempfile
import threading
import time
import webbrowser
from pathlib import Path

PATIENCE = 120  # seconds for a browser to start


def open_in_browser(address: str, browser: str | None = None) -> None:
    """By way of a private file, so that the token appears in no process list.

    The file lies in plain sight in the home folder, since a Snap browser, as on Ubuntu, can read neither
    /tmp nor a hidden folder. It is removed soon after.
    """
    try:
        chosen = webbrowser.get(browser)
        handle, name = tempfile.mkstemp(".html", "dtml-open-", Path.home())
    except (webbrowser.Error, OSError) as error:
        print(f"No browser was opened ({error}). Paste the address into one.", flush=True)
        return
    page = Path(name)
    atexit.register(page.unlink, missing_ok=True)
    with open(handle, "w", encoding="utf-8") as file:
        file.write(f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">')

    def show() -> None:
        chosen.open(page.as_uri(), new=2)  # in a new tab; some browsers return only when they are closed

    def remove() -> None:
        time.sleep(PATIENCE)
        page.unlink(missing_ok=True)

    for task in (show, remove):
        threading.Thread(target=task, daemon=True).start()
