"""The bytes of a user's file, wherever it comes from, and the limits on its size."""

import gzip
import io
import os
import zlib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from dtml.base.checks import listing

MOST_BYTES = 50_000_000  # after unpacking
MOST_CELLS = 5_000_000
MOST_COLUMNS = 20_000


def check_size(size: int, most: int, unit: str) -> None:
    if size > most:
        raise ValueError(f"The table is too large: the limit is {most:,} {unit}. Read a part of it.")


def read_file(source: Any) -> tuple[str, bytes | str]:
    """The name and the unpacked content of a path, an open file, or a FileUpload or its value."""
    source = getattr(source, "value", source)
    if isinstance(source, tuple | list) and all(isinstance(entry, Mapping) for entry in source):
        if len(source) != 1:
            raise ValueError(f"Upload one file first. The upload holds {len(source)} files.")
        source = source[0]
    if isinstance(source, Mapping) and {"name", "content"} <= set(source):
        name, content = source["name"], bytes(source["content"][: MOST_BYTES + 1])
        check_size(source.get("size", 0), MOST_BYTES, "bytes")
        if len(content) < source.get("size", 0):
            raise ValueError(f"{name!r} did not arrive whole. Close it elsewhere, and upload it again.")
    elif hasattr(source, "read"):
        name, content = Path(str(getattr(source, "name", "table"))).name, source.read(MOST_BYTES + 1)
    elif isinstance(source, str | os.PathLike):
        path = _existing(source)
        with path.open("rb") as file:
            name, content = path.name, file.read(MOST_BYTES + 1)
    else:
        raise TypeError(f"path must be a file, its name, an upload or a frame, not {type(source).__name__}.")
    check_size(len(content), MOST_BYTES, "bytes")
    if content[:2] == b"\x1f\x8b":
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise ValueError(f"{name!r} is compressed, and damaged or cut short. Copy it again.") from None
        check_size(len(content), MOST_BYTES, "bytes, unpacked")
    return name, content


def _existing(source: Any) -> Path:
    if "\n" in str(source) or "://" in str(source):
        raise ValueError("path must name a file. Download a web address first, and pass text as io.StringIO.")
    path = Path(source).expanduser()
    if path.is_dir():
        raise IsADirectoryError(f"{str(path)!r} is a folder. Give the name of a file in it.")
    if not path.exists():
        folder = path.absolute().parent
        if not folder.is_dir():
            raise FileNotFoundError(f"There is no folder {folder}, so there is no {path.name!r} in it.")
        near = get_close_matches(path.name, os.listdir(folder))
        guess = f" Did you mean {listing(near)}?" if near else ""
        raise FileNotFoundError(f"There is no file {path.name!r} in the folder {folder}.{guess}")
    return path
