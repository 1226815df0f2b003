"""`read_table`: from a user's file to a data set."""

import re
from dataclasses import replace
from typing import Any

from dtml.base.checks import check_choice, check_count, show
from dtml.base.protocols import is_frame, is_pandas
from dtml.datasets.columns import Kind
from dtml.datasets.conventions import Conventions
from dtml.datasets.conversion import Conversion
from dtml.datasets.dataset import Dataset
from dtml.datasets.delimited import text_grid
from dtml.datasets.files import read_file
from dtml.datasets.grid import Grid, as_cell
from dtml.datasets.layout import Layout, find_layout, frame_layout
from dtml.datasets.matching import as_list, line_up, pick
from dtml.datasets.workbook import OLD_EXCEL, ZIPPED, workbook_grid


def read_table(
    path: Any,
    target: Any = -1,
    like: Dataset | None = None,
    *,
    ignore: Any = (),
    categorical: Any = (),
    numeric: Any = (),
    missing: Any = (),
    keep: Any = (),
    decimal: str | None = None,
    day_first: bool | None = None,
    header: bool | int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read CSV, TSV, space-separated text (gzipped or not) or a workbook, up to 50 MB and 5 million cells.

    `path` may also be an open file, a FileUpload or its value, or a pandas frame. `target` is a column's
    name or position, a list of them, or None. Rows with no target are left out.

    >>> import io
    >>> data = read_table(io.StringIO("size;colour;sold\\n1,5;red;yes\\n?;blue;no\\n"), "sold")
    >>> data.X.tolist(), data.categories
    ([[1.5, 1.0], [nan, 0.0]], {'colour': ['blue', 'red']})

    With `like=data`, the columns are those of `data`, found by name, and categories keep their codes. An
    unseen one becomes NaN. Unless you name a target, every row is kept, and the target is that of `data` if
    each row has one.

    What was assumed is in the result's `notes`, and is shown with it. The other keywords overrule it:

    ignore, categorical, numeric: columns to leave out, to read as labels, and to read as amounts
    missing: further cells that mean "unknown", like ["-", -999]
    keep: those of "NA", "?", "" and the like that are real categories, and labels whose letter case matters
    decimal: "." or ","
    day_first: whether 01/02/2024 is in February
    header: the line of the column names, counting from 1, or False if there are none
    separator, encoding, sheet: like ";", "cp1250" and "Sheet2"
    """
    if not isinstance(like, Dataset | None):
        raise TypeError(f"like must be a data set, as read_table returns, not {type(like).__name__}.")
    check_choice("decimal", decimal, [".", ",", None])
    check_choice("day_first", day_first, [True, False, None])
    name, grid, layout = open_table(path, like, header, separator, encoding, sheet, target)
    earlier = _conventions_of(like)
    missing = (*earlier.missing, *map(as_cell, as_list(missing)))
    keep = (*earlier.keep, *map(as_cell, as_list(keep)))
    conventions = Conventions(grid.separator, decimal, day_first, missing, keep)
    names, options = layout.names, {"ignore": ignore, "categorical": categorical, "numeric": numeric}
    ignored, labelled, measured = (pick(option, given, names) for option, given in options.items())
    optional = like is not None and isinstance(target, int) and target == -1
    targets = [] if optional else pick("target", target, names)

    if like is None:
        if clash := [name for name in targets if name in ignored]:
            raise ValueError(f"{clash[0]!r} is the target, so it cannot be ignored. Choose another target=.")
        source = {name: name for name in names if name not in ignored}
        features = [name for name in source if name not in targets]
        conventions.kinds = _declared_kinds(path, labelled, measured)
    else:
        if ignored or labelled or measured:
            raise ValueError("With like=, set ignore, categorical and numeric for the first file instead.")
        source, targets = line_up(like, None if optional else targets, names, grid.notes)
        features, conventions.kinds = list(like.feature_names), dict(earlier.kinds)

    conversion = Conversion(grid, layout, source, conventions, like, earlier)
    return conversion.dataset(name, features, conversion.if_complete(targets) if optional else targets)


def _declared_kinds(path: Any, labelled: list[str], measured: list[str]) -> dict[str, Kind]:
    """The columns whose kind the user, or a frame's own types, have settled."""
    if clash := [name for name in labelled if name in measured]:
        raise ValueError(f"{clash[0]!r} cannot be both categorical= and numeric=. Choose one.")
    typed = zip(path.columns, path.dtypes, strict=True) if _is_pandas_frame(path) else ()
    labelled = labelled + [str(name) for name, dtype in typed if str(dtype) == "category"]
    return {name: "number" if name in measured else "category" for name in labelled + measured}


def open_table(
    path: Any,
    like: Dataset | None = None,
    header: bool | int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    target: Any = None,
) -> tuple[str, Grid, Layout]:
    """A file's name, its cells, and its columns by name. No cell has been converted yet."""
    if not isinstance(header, bool | None):
        check_count("header, a line's number counting from 1,", header)
    if separator is not None and not (isinstance(separator, str) and re.fullmatch(r'[^"\n\r]', separator)):
        raise ValueError(f"separator must be one character, like ';' or '\\t', but it is {show(separator)}.")
    if _is_pandas_frame(path):
        return "frame", Grid(), frame_layout(path)
    name, grid = read_grid(path, encoding, separator, sheet, first_line=header or 1)
    before = like._origin.layout if like is not None and like._origin else None
    if like is None or before is None or before.named:
        named = [entry for entry in as_list(target) if isinstance(entry, str)]
        return name, grid, find_layout(grid, header, named if like is None else like.feature_names)
    # With no names to go by, the columns must come as they did before, with or without the targets.
    layout = find_layout(grid, False if header is None else header)
    if layout.named:
        return name, grid, layout
    for names in (before.names, [name for name in before.names if name not in like.target_names]):
        if len(names) == len(layout.columns):
            grid.notes.append("They were matched by position to the first file's, and named like them.")
            return name, grid, replace(layout, columns=dict(zip(names, layout.columns.values(), strict=True)))
    raise ValueError(
        f"The first file had {len(before.names)} unnamed columns, and this one has {len(layout.columns)}. "
        "Give it the same columns in the same order, with or without the target."
    )


def read_grid(
    path: Any,
    encoding: str | None,
    separator: str | None = None,
    sheet: str | None = None,
    first_line: int = 1,
) -> tuple[str, Grid]:
    """The name and the cells of a workbook or a text file."""
    name, content = read_file(path)
    if isinstance(content, bytes) and content.startswith((ZIPPED, OLD_EXCEL)):
        return name, workbook_grid(content, sheet)
    if sheet is not None:
        raise ValueError(f"sheet= is for workbooks, and {name!r} is a text file.")
    return name, text_grid(content, separator, encoding, first_line)


def _is_pandas_frame(path: Any) -> bool:
    return is_pandas(path) and is_frame(path)


def _conventions_of(like: Dataset | None) -> Conventions:
    if like is None:
        return Conventions()
    if like._origin:
        return like._origin.conventions
    kinds: dict[str, Kind] = {n: "category" if n in like.categories else "number" for n in like.feature_names}
    kinds |= dict.fromkeys(like.target_names, "number" if like.y.dtype.kind in "iuf" else "category")
    return Conventions(kinds=kinds)
