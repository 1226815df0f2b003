"""Who is in the class, and whose a submission is."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from dtml.datasets.reader import read_grid

# Headings, without case, spaces or punctuation. The first that a list has is the one that is used.
IDS = ["id", "studentid", "studentnumber", "idnumber", "username", "userid", "login", "email", "emailaddress"]
NAMES = [["firstname", "lastname"], ["firstname", "surname"], ["name"], ["fullname"], ["student"]]
LONGEST_ID = 120  # once it is a file's name


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""

    @property
    def file_name(self) -> str:
        """The id, with %XX for whatever a file system or a shell would take for more than text."""
        safe = quote(plain(self.id), safe="@")
        reserved = r"^[.~-]|\.$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))."  # the last, by Windows
        return re.sub(reserved, lambda found: f"%{ord(found[0]):02X}", safe)


def plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def read_class(
    path: Path, id_column: str | None = None, encoding: str | None = None
) -> tuple[list[Student], str]:
    """The students, and the heading of their ids. No cell is converted, so 007 stays 007."""
    try:
        _, grid = read_grid(path, encoding)
    except ValueError as error:  # its advice is for a caller in Python
        raise ValueError(f"{path}: " + re.sub(r'encoding=(?=")', "--encoding ", str(error))) from None
    rows = [[str(cell) for cell in row] for row in grid.rows]
    wanted = [_heading(id_column)] if id_column else IDS
    top = next((i for i, row in enumerate(rows) if set(map(_heading, row)) & set(wanted)), None)
    if top is None:
        raise ValueError(
            f"{path} has no column headed {id_column or 'id'!r}. Add that heading, or name yours with --id."
        )
    headings = list(map(_heading, rows[top]))
    # A platform exports its column of student numbers even where nobody has one.
    filled = {h for row in rows[top + 1 :] for h, cell in zip(headings, row, strict=False) if cell}
    key = max((heading for heading in wanted if heading in headings), key=filled.__contains__)
    parts = next((parts for parts in NAMES if set(parts) <= set(headings)), [])

    students = []
    seen: dict[str, int] = {}
    for line, row in zip(grid.lines[top + 1 :], rows[top + 1 :], strict=True):
        cells, where = dict(zip(headings, row, strict=False)), f"{path}, {grid.line} {line}"
        student = Student(cells.get(key, ""), " ".join(cells.get(part, "") for part in parts).strip())
        if not student.id and student.name in ("", "Points Possible"):  # Canvas puts that under its headings
            continue
        if not student.id:
            raise ValueError(f"{where}: {student.name!r} has no id. Give one, or choose a column with --id.")
        if len(student.file_name) > LONGEST_ID:
            raise ValueError(f"{where}: the id {student.id[:20]!r}… is too long for a file's name.")
        if (first := seen.setdefault(student.file_name, line)) != line:
            raise ValueError(f"{where}: the id {student.id!r} is also in {grid.line} {first}. Remove one.")
        students.append(student)
    if not students:
        raise ValueError(f"{path} has headings, but no students.")
    return students, rows[top][headings.index(key)]


def _heading(text: str) -> str:
    return re.sub(r"[\W_]", "", plain(text))


def named_in(entry: str, students: Sequence[Student]) -> list[Student]:
    """Those whose id is the name of this file or folder; failing that, whose id or name is a word of it."""
    entry = re.sub(r" ?\(\d+\)$", "", plain(entry).removesuffix(".ipynb"))  # a browser numbers its downloads
    if exact := [student for student in students if entry in (plain(student.id), plain(student.file_name))]:
        return exact
    found = [
        (student, match.start(), match.end())
        for student in students
        for word in filter(None, (student.id, student.file_name, student.name))
        for match in re.finditer(rf"(?<![^\W_]){re.escape(plain(word))}(?![^\W_])", entry)
    ]
    # In "ann.lee_hw1", the id "ann" is only a part of the id "ann.lee".
    whole = [s for s, a, b in found if not any(c <= a and b <= d and d - c > b - a for _, c, d in found)]
    return list(dict.fromkeys(whole))
