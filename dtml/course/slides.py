"""What of a lesson goes on the projector. deck/deck.js measures these pieces and packs them into slides."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from dtml.course.stills import VIEW

Cell = dict[str, Any]

BLOCK = re.compile(
    r"""^```.*?^``` | ^<details.*?</details> | ^\#+\ [^\n]*
    | (?=\S) (?: \$\$.*?\$\$ | [^\n] | \n+(?=[ ]+\S)
               | \n(?! \s*$ | \#+\  | ``` | <details | (?:[-*]|\d+\.)\ ) )+""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
KINDS = {
    "title": r"# ",
    "section": r"## ",
    "heading": r"#+ ",
    "predict": r"\*\*Predict\b",
    "try": r"\*\*Try this\b",
    "answer": r"<details",
    "item": r"([-*]|\d+\.) ",
    "display": r"```|[|>]|!\[|<(img|div|table)|\\begin|(?s:.*)\$\$",  # a formula, table, quote or image
    "prose": r"",
}
VERBATIM = re.compile(r"\$[^$]+\$|`[^`]+`|\*\*.+?\*\*|\*[^*]+\*|\[[^]]*\]\([^)]*\)|\([^()$]*\)")
FULL_STOP = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.?!][\"”]? +(?![a-z])")
KEY = re.compile(r"\*\*|\$")  # a new term, or a formula
ABOUT_CODE = re.compile(r"`|\b[Ii]n (the )?(code|numpy)\b")
HEADINGS = ("section", "heading")
ENOUGH = 16  # words, to open a section or to say what a formula or a result means


@dataclass
class Piece:
    kind: str  # one of KINDS, or "context", "output", "widget" or "error"
    text: str = ""  # Markdown. What only the full text shows is in <span class="aside">.
    cell: Cell = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)  # an output, by its MIME type
    aside: bool = False  # all of it is left to the full text
    joined: bool = False  # it belongs on the same slide as the piece before it


def without_exercises(cells: Iterable[Cell]) -> list[Cell]:
    """Exercises are not even run: a copy may have answers in them, or unfinished code."""
    kept, skipping = [], False
    for number, cell in enumerate(cells, start=1):
        cell["metadata"]["number"] = number
        if cell["cell_type"] == "markdown":
            blocks = []
            for block in BLOCK.findall(cell["source"]):
                if re.match(r"##? ", block):
                    skipping = re.match(r"## Exercises?\b", block) is not None
                if not skipping:
                    blocks.append(block)
            cell["source"] = "\n\n".join(blocks)
            kept.append(cell)
        elif not skipping and not re.search(r"\bdtml\.(check|hint|solution)\(", cell["source"]):
            kept.append(cell)
    return kept


def pieces(cells: Iterable[Cell]) -> list[Piece]:
    """The pieces of cells that have been run, in order."""
    found: list[Piece] = []
    for cell in cells:
        notes = cell["metadata"].get("slideshow", {}).get("slide_type") in ("notes", "skip")
        for piece in _blocks(cell["source"], cell) if cell["cell_type"] == "markdown" else _outputs(cell):
            piece.aside |= notes and piece.kind != "error"
            found.append(piece)
    told = [piece for piece in found if not piece.aside]
    for before, piece, after in zip([Piece(""), *told], told, [*told[1:], Piece("")], strict=False):
        if piece.kind == "item" and before.kind == "try":
            piece.kind = "try"
        elif piece.kind == "prose":
            _shorten(before, piece, after)
    for piece in found:
        if piece.kind not in ("display", "error") and "$$" not in piece.text:
            piece.text = _keep_punctuation(piece.text)
        if piece.kind == "try":
            piece.text = "**Try this.** " + re.sub(r"^(\*\*Try this.*?\*\*|\d+\.|[-*])\s*", "", piece.text)
    return [piece for piece in found if piece.text != "**Try this.** "]


def _blocks(source: str, cell: Cell) -> Iterator[Piece]:
    for block in BLOCK.findall(source):
        block = re.sub(
            r"\[([^][]+)\]\([^()]+\.(ipynb|md)(#[^()]*)?\)", r"\1", block
        )  # they lead nowhere here
        kind = next(kind for kind, start in KINDS.items() if re.match(start, block))
        if kind == "answer":
            inside = re.sub(r"(?s)</?details[^>]*>|<summary>.*?</summary>", "", block)
            yield from (Piece("answer", text, cell, aside=True) for text in BLOCK.findall(inside))
        else:
            yield Piece(kind, block, cell)


def _outputs(cell: Cell) -> Iterator[Piece]:
    printed = ""
    outputs: list[dict[str, Any]] = [*cell.get("outputs", ()), {}]  # the last one ends what was printed
    for output in outputs:
        if output.get("name") == "stdout":  # it arrives in arbitrary parts
            printed += output["text"]
        elif "name" not in output and output.get("data") != {}:  # a finished progress bar is empty
            if printed.strip():
                yield Piece("output", cell=cell, data={"text/plain": printed.rstrip()})
            printed = ""
            if "ename" in output:
                yield Piece("error", f"{output['ename']}: {output['evalue']}", cell)
            elif data := output.get("data"):
                live = VIEW in data and data.get("text/plain", "").startswith("Picture:")  # an explorer
                shown = {VIEW: data[VIEW]} if VIEW in data else data
                yield Piece("widget" if live else "output", cell=cell, data=shown)


def _mask(verbatim: re.Match[str]) -> str:
    """It holds no full stop, but a sentence in brackets ends in one."""
    return ("." if verbatim[0].endswith(".)") else "").rjust(len(verbatim[0]), "X")


def sentences(paragraph: str) -> list[str]:
    masked = VERBATIM.sub(_mask, paragraph.replace("\n", " "))
    ends = [match.end() for match in FULL_STOP.finditer(masked)]
    return [paragraph[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True)]


def _shorten(before: Piece, piece: Piece, after: Piece) -> None:
    """Set the end of a paragraph aside. Never its middle, since each sentence leans on those before it."""
    goes_on = before.kind == "display" and piece.text[0].islower()
    announces = after.kind in ("display", "item", "output", "widget")
    piece.joined = goes_on or (before.kind in ("display", "output") and not announces)
    after.joined = announces
    parts = sentences(piece.text)
    if piece.text.startswith("**You will**"):
        kept = 1
    elif before.kind == "title" or after.text.startswith("**You will**"):  # the opening question
        return
    elif announces or after.kind == "predict" or after.cell is not piece.cell or piece.text.startswith("**"):
        kept = len(parts)  # any sentence may define something that follows; or it is headed, as "Strengths."
    else:
        kept = max((i + 1 for i, part in enumerate(parts) if KEY.search(part)), default=0)
        if before.kind != "prose":
            while kept < len(parts) and len("".join(parts[:kept]).split()) < ENOUGH:
                kept += 1
        while 0 < kept < len(parts) and parts[kept].startswith("So "):  # the conclusion
            kept += 1
    kept = next((i for i in range(kept) if "??`" in parts[i]), kept)  # where to read the source
    while (
        kept
        and after.kind != "display"
        and ABOUT_CODE.search(parts[kept - 1])
        and "**" not in parts[kept - 1]
    ):
        kept -= 1
    if after.kind == "predict" and not piece.joined:
        piece.kind = "context"  # it says what the question is about
    piece.aside = not kept
    piece.text = "".join(
        f'<span class="{"key" if i < kept else "aside"}">{s}</span>' for i, s in enumerate(parts)
    )


def _keep_punctuation(text: str) -> str:
    """A browser would break the line between a formula and its full stop."""
    return re.sub(
        r"`[^`]+`|\\\$|\$[^$]+\$([.,;:?)]*)",
        lambda found: f'<span class="unbroken">{found[0]}</span>' if found[1] else found[0],
        text,
    )
