"""A lesson as slides, served by Voilà on this computer only and behind a token."""

import json
import os
import re
import secrets
from pathlib import Path
from typing import Any

import nbformat
from traitlets.config import Config
from voila.app import Voila

from dtml.base.files import bundled
from dtml.course.browser import open_in_browser
from dtml.course.slides import pieces, without_exercises


def find_lesson(wanted: str, copies: Path) -> Path:
    """A notebook's path, or a lesson's number: its working copy if there is one, else the original."""
    if re.fullmatch(r"[0-9]{1,9}", wanted):
        lessons = {int(path.name[:2]): path for path in bundled("notebooks").glob("[0-9][0-9]_*.ipynb")}
        if int(wanted) not in lessons:
            names = "".join(f"\n  {path.stem.replace('_', ' ')}" for path in sorted(lessons.values()))
            raise ValueError(f"There is no lesson {wanted}. The lessons are:{names}")
        original = lessons[int(wanted)]
        path = copies / original.name if (copies / original.name).is_file() else original
    else:
        path = Path(wanted).expanduser()
        if path.suffix != ".ipynb" or not path.is_file():
            raise ValueError(
                f"{wanted} is neither a lesson's number, such as 15, nor an existing .ipynb file."
            )
    content = path.read_bytes()
    try:
        nbformat.v4.to_notebook(json.loads(content))  # type: ignore[no-untyped-call]
    except (ValueError, AttributeError, TypeError):
        raise ValueError(f"{path} is damaged, or is not a notebook.") from None
    return path.resolve()


class Presenter(Voila):  # type: ignore[misc]
    show_in_browser = True

    def load_config_file(self, *_: Any, **__: Any) -> None:
        """The user's own configuration is not read, since it might open the server to others."""

    def setup_template_dirs(self) -> None:
        super().setup_template_dirs()
        self.template_paths.insert(0, str(Path(__file__).with_name("deck")))

    def launch_browser(self) -> None:
        """Voilà calls this once it has a port. Its own version would leave out the token."""
        address = f"{self.connection_url}?token={self.token}"
        print(
            f"The slides are at {address}\nLeave this window open, and press Ctrl+C here to stop.", flush=True
        )
        if self.show_in_browser:
            open_in_browser(address)


def _before_running(handler: Any, notebook: Any, cwd: str) -> None:
    _ = handler.xsrf_token  # sets the cookie without which a page that closes cannot stop its kernel
    notebook.cells = without_exercises(notebook.cells)  # in memory: nothing here can save a notebook


def present(lesson: Path, *, browser: bool, port: int | None) -> None:
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # as in start_lab
    settings = {
        "Voila": {
            "notebook_path": str(lesson),
            "ip": "127.0.0.1",
            "port": 8866 if port is None else port,
            "token": secrets.token_hex(24),
            "tornado_settings": {"allow_remote_access": False},
            "log_level": "ERROR",
        },
        "VoilaConfiguration": {
            "prelaunch_hook": _before_running,
            "show_tracebacks": True,  # or else an error's message is withheld; the slides show no more
            "file_allowlist": [],  # Voilà would serve the folder's images without the token
            "allow_template_override": "NO",
            "allow_theme_override": "NO",
        },
        "VoilaExecutor": {"allow_errors": True},  # one failing cell must not end the lecture
        "VoilaExporter": {"filters": {"pieces": pieces}},
    }
    server = Presenter(config=Config(settings))
    server.show_in_browser = browser
    server.initialize([])
    server.start()
