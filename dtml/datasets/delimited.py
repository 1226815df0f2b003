"""From a text file to rows of cells: its encoding, and what separates its cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, islice
from typing import Any

import webencodings

from dtml.datasets.files import MOST_CELLS, check_size
from dtml.datasets.grid import Grid, is_comment, visible
from dtml.datasets.numerals import is_number

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}  # a tie: the first
OTHER_FORMAT = re.compile(r'(?i)\s*(\[\s*[\[{]|\{\s*"|<(\?xml|!doctype|html|table)|(%.*\s+)*+@relation)')
QUOTED = re.compile(r'^ *"((?:[^"]|"")*)" *$')
# What a cell looks like when its line was cut in the wrong places.
UNCUT = re.compile(r'[\t;|,"]|^[-\d.]+ +\S|\S +[-\d.]+$')


class EncodingError(ValueError):
    """A form or a command can add how its own user names an encoding."""


def text_grid(content: bytes | str, separator: str | None, encoding: str | None, first_line: int) -> Grid:
    """The lines above `first_line` are not the table's, so they have no say in how it is cut."""
    text = _decode(content, encoding or "UTF-8") if isinstance(content, bytes) else content
    text = visible(text.lstrip("\ufeff"))
    if OTHER_FORMAT.match(text):
        raise ValueError("This is JSON, HTML, XML or ARFF, and not a plain table. Save it as CSV or xlsx.")
    # Lines that are not part of the table are emptied, so that the others keep their numbers.
    if hint := re.match(r'"?sep=(.)"?[,;\t]*$', text, re.MULTILINE):
        separator, text = separator or hint[1], text[hint.end() :]
    if text.lstrip().startswith("```"):
        text = re.sub(r"(?m)^```\w* *$", "", text)
    *above, table = text.split("\n", min(first_line - 1, len(text)))
    text = "\n".join([*(line.replace('"', "") for line in above), table])
    separator = separator or _find_separator(table)
    cuts = text.count(separator) + text.count("\n")  # counted before the slow work of cutting
    check_size(len(text.split(None, MOST_CELLS)) if separator == " " else cuts, MOST_CELLS, "cells")
    note = f"Cells are separated by {SEPARATORS.get(separator, repr(separator))}."
    grid = Grid(notes=[note], separator=separator)
    grid.fill(_rows(text, separator))
    return grid


def _decode(content: bytes, encoding: str) -> str:
    try:
        codec = codecs.lookup(encoding)
    except LookupError:
        raise ValueError(f"There is no encoding {encoding!r}. Try 'utf-8', 'cp1250' or 'cp1252'.") from None
    with suppress(UnicodeError):
        text: str = webencodings.decode(content, webencodings.Encoding(codec.name, codec), "strict")[0]
        if 10 * text.rstrip("\0").count("\0") <= len(text):  # no text is full of zero bytes
            return text
    raise EncodingError(
        f'This is neither a workbook nor {encoding} text. If its encoding is older, save it as "CSV UTF-8", '
        'or name that: encoding="cp1252" is Western, "cp1250" Central European and "cp1251" Cyrillic.'
    )


def _quotes_are_text(text: str, separator: str) -> bool:
    """Tabs and bars are often written with no quoting. If each line has as many, no quote hides one."""
    lines = dropwhile(lambda line: separator not in line and line[:1] != '"', text.split("\n"))  # a title
    counts = {line.count(separator) for line in lines if line}
    return len(counts) == 1 and counts != {0}


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[Any]]]:
    if separator in "\t|" and '"' in text and _quotes_are_text(text, separator):
        for n, cells in enumerate((line.split(separator) for line in text.split("\n")), 1):
            yield n, [QUOTED.sub(lambda found: found[1].replace('""', '"'), cell) for cell in cells]
        return
    lines: Any = io.StringIO(text)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif '" ' in text:  # the csv module takes no space after a closing quote
        padding = re.compile(rf'(?<=[^"]") +(?={re.escape(separator)}|$)')
        lines = (padding.sub("", line) for line in lines)
    spaced = separator == " " or ' "' in text
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(
            f'Line {line} opens a quotation mark (") that is not closed at the end of its cell, or has a '
            'cell of over 130,000 characters. Mend the line. Within quotes, write the mark twice: "".'
        ) from None


def _find_separator(text: str) -> str:
    """The one that cuts the most lines into equally many cells, and then leaves the fewest cells uncut."""
    lines = (line for line in io.StringIO(text[:2_000_000]) if line.strip() and not is_comment(line))
    start = "".join(islice(lines, 1200))  # of which the last 200 count, as they are below any description
    scores = {}
    for separator in SEPARATORS:
        spaced = re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]+", " ", start)) if separator == " " else start
        edge = f"{separator}\t;|,\n"  # so that no separator is counted within another one's quotes
        unquoted = re.sub(rf'(?<![^{edge}]) ?"(?:[^"]|"")*+(" ?(?![^{edge}])|\Z)', "quoted", spaced)
        rows = [line.split(separator) for line in unquoted.split("\n")[-200:] if line]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, agreeing = widths.most_common(1)[0] if widths else (0, 0)
        if 2 * agreeing * (1 if separator == " " else width) > len(rows):  # spaces must cut most lines
            cells = [cell for row in rows if len(row) == width for cell in row][:2000]
            uncut = sum(bool(UNCUT.search(cell)) and not is_number(cell) for cell in cells) / len(cells)
            # A faulty line must not hand a file over to the spaces in it.
            scores[separator] = (agreeing * (0.9 if separator == " " and uncut > 0.2 else 1), -uncut)
    return max(scores, key=scores.__getitem__, default=",")
