"""A student's own copies of the lessons. An edited one is never overwritten.

Beside the copies lies a record of what each one said when it was handed out. docs/working-copies.md
describes its format.
"""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

RECORD = ".dtml.json"
FORMAT = 1


@dataclass
class Report:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)  # edited by the student, and newer in the course
    notes: list[str] = field(default_factory=list)


def fingerprint(notebook: Path) -> str | None:
    """A hash of what is written in the cells, or None if the file is not a notebook.

    Running a lesson changes its outputs and may add an empty cell. Neither is an edit.
    """
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        written = [
            (cell["cell_type"], "".join(cell["source"]), cell.get("attachments") or {}) for cell in cells
        ]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
    content = json.dumps([cell for cell in written if cell[1].strip() or cell[2]], sort_keys=True)
    return hashlib.sha256(content.encode("ascii")).hexdigest()


def is_source(folder: Path) -> bool:
    """Whether this is a checkout's own `notebooks`, where authors work on the originals."""
    folder = folder.resolve()
    return folder.name == "notebooks" and (folder.parent / "dtml" / "course" / "copies.py").is_file()


def update_copies(lessons: Path, folder: Path) -> Report:
    """Bring in the lessons that `folder` lacks, and replace those that are outdated but untouched."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the lessons.")
    folder.mkdir(parents=True, exist_ok=True)
    report = Report()
    handed_out = _read_record(folder, report)
    before = dict(handed_out)
    for original in sorted(lessons.glob("[0-9][0-9]_*.ipynb")):
        name, copy, latest = original.name, folder / original.name, fingerprint(original)
        if latest is None:
            raise ValueError(f"The course's own {original} is damaged. Install dtml again.")
        present = fingerprint(copy)
        if not os.path.lexists(copy):
            write_whole(copy, original.read_bytes())
            report.added.append(name)
        elif present != latest and present is not None and present == handed_out.get(name):
            write_whole(copy, original.read_bytes())
            report.updated.append(name)
        elif present != latest:
            if handed_out.get(name) != latest:
                report.outdated.append(name)
            if present is None:
                report.notes.append(f"{name} cannot be read as a notebook. Rename it to get a fresh copy.")
            continue
        handed_out[name] = latest
    if handed_out != before:
        record = json.dumps({"format": FORMAT, "lessons": handed_out}, indent=1, sort_keys=True)
        write_whole(folder / RECORD, f"{record}\n".encode("ascii"))
    return report


def _read_record(folder: Path, report: Report) -> dict[str, str]:
    path = folder / RECORD
    try:
        record = json.loads(path.read_bytes())
        newer = record["format"] > FORMAT
        lessons = {} if newer else dict(record["lessons"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError):
        path.replace(folder / f"{RECORD}.damaged")
        report.notes.append(
            f"{RECORD} was damaged, so every lesson that differs from the course counts as edited."
        )
        return {}
    if newer:
        raise ValueError(f"{folder} was set up by a newer dtml. Upgrade dtml; nothing was changed.")
    return lessons


def write_whole(path: Path, content: bytes) -> None:
    """An interruption leaves the old file or the new one, never half of one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
