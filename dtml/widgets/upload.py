"""An upload button. ipywidgets' own sends one message, and so loses a file of over 10 MB without a word."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

from dtml.datasets.files import MOST_BYTES


class Upload(anywidget.AnyWidget):
    """`value` is the latest file: its name, size and content.

    The content is None while the file is on its way, and stays empty if the file is too large.
    """

    _esm = Path(__file__).with_name("upload.js").read_text(encoding="utf-8")

    most_bytes = traitlets.Int(MOST_BYTES).tag(sync=True)
    value = traitlets.Any()

    def __init__(self) -> None:
        super().__init__()
        self._content = bytearray()
        self.on_msg(self._on_piece)

    def _on_piece(self, _: Any, piece: dict[str, Any], buffers: list[Any]) -> None:
        file = {"name": piece["name"], "size": piece["size"], "content": None}
        if "start" not in piece:
            self.value = file
            return
        self._content[piece["start"] :] = b"".join(buffers)
        if piece["last"]:
            content, self._content = bytes(self._content), bytearray()
            self.value = file | {"content": content}
