"""A small table that shows itself as text and as HTML. Every label appears as it was typed."""

from collections.abc import Iterable, Sequence
from html import escape
from numbers import Integral, Real
from typing import Any

import numpy as np

from dtml.base.checks import check_choice

MOST_ROWS = 60  # that are shown


class Table:
    """`rows` of cells under the headings `columns`. The first cell of each row is its name.

    Whole numbers are shown in full, other numbers in `number_format`, and None as an empty cell.
    `table[row, column]` is a cell by its names, and `table.column(name)` is a list.

    >>> Table(["learner", "risk"], [["tree", 0.25], ["forest", 0.125]])
    learner   risk
    tree     0.250
    forest   0.125
    """

    def __init__(
        self,
        columns: Iterable[Any],
        rows: Iterable[Iterable[Any]],
        *,
        caption: str = "",
        number_format: str = ".3f",
    ) -> None:
        self.columns, self.rows = _plain(columns), [_plain(row) for row in rows]
        self.caption, self.number_format = caption, number_format
        for row in self.rows:
            if len(row) != len(self.columns):
                raise ValueError(f"There are {len(self.columns)} columns, but a row has {len(row)} cells.")

    def column(self, name: Any) -> list[Any]:
        """The cells under one heading."""
        check_choice("A column", name, self.columns)
        return [row[self.columns.index(name)] for row in self.rows]

    def __getitem__(self, names: tuple[Any, Any]) -> Any:
        if not isinstance(names, tuple) or len(names) != 2:
            raise TypeError("Name a row and a column, as in table[row, column], or use table.column(name).")
        row_names = [row[0] for row in self.rows]
        check_choice("A row", names[0], row_names)
        return self.column(names[1])[row_names.index(names[0])]

    def _text(self, cell: Any) -> str:
        if cell is None or isinstance(cell, str | Integral):
            return "" if cell is None else str(cell)
        try:
            return format(cell, self.number_format)
        except (TypeError, ValueError):
            return str(cell)

    def _shown(self) -> tuple[list[list[str]], list[bool], str]:
        """The lines of cells, headings first; which columns hold words; and what to say underneath."""
        body = [[_name(row[0]), *map(self._text, row[1:])] for row in self.rows[:MOST_ROWS]]
        words = [
            j == 0 or all(row[j] is None or isinstance(row[j], str) for row in self.rows)
            for j in range(len(self.columns))
        ]
        more = f"… and {len(self.rows) - MOST_ROWS:,} more rows." if len(self.rows) > MOST_ROWS else ""
        return [list(map(_name, self.columns)), *body], words, f"{more} {self.caption}".strip()

    def __repr__(self) -> str:
        lines, words, caption = self._shown()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        layout = [f"{'<' if left else '>'}{width}" for left, width in zip(words, widths, strict=True)]
        return "\n".join(
            [*("  ".join(map(format, line, layout)).rstrip() for line in lines), caption]
        ).rstrip()

    def _repr_html_(self) -> str:
        (head, *body), words, caption = self._shown()

        def line(cells: list[str], tags: Sequence[str]) -> str:
            styles = [f"text-align:{'left' if left else 'right'};white-space:pre-wrap" for left in words]
            parts = zip(tags, styles, map(as_html, cells), strict=False)
            return (
                "<tr>" + "".join(f'<{tag} style="{how}">{text}</{tag}>' for tag, how, text in parts) + "</tr>"
            )

        rows = "".join(line(cells, ["th", *["td"] * len(head)]) for cells in body)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><table style="margin-left:0">'
            f"<thead>{line(head, ['th'] * len(head))}</thead><tbody>{rows}</tbody></table>"
            + (f'<p style="white-space:pre-wrap">{as_html(caption)}</p>' if caption else "")
            + "</div>"
        )


def crossed(corner: str, down: Iterable[Any], across: Iterable[Any], cells: Any, **options: str) -> Table:
    """A matrix, with a name for each row and each column."""
    rows = [[name, *row] for name, row in zip(down, cells, strict=True)]
    return Table([corner, *across], rows, **options)


def as_html(text: str) -> str:
    """Text that neither the browser nor MathJax will read as markup."""
    # In an element of its own, a dollar or a backslash cannot begin a formula on the page. Given by its
    # number, it also gets past ipywidgets, which looks for formulas in a label's source.
    return escape(text).replace("$", "<span>&#36;</span>").replace("\\", "<span>&#92;</span>")


def _plain(cells: Iterable[Any]) -> list[Any]:
    return [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]


def _name(label: Any) -> str:
    return f"{label:.6g}" if isinstance(label, Real) and not isinstance(label, Integral) else str(label)
