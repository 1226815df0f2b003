"""Which cells of a notebook rest on a form that has changed since they ran.

A cell rests on each form that it reads, on each variable that it reads if that rests on a form, and on all
that those rest on. When one of these changes, the cell is marked as out of date, and it cannot save
decisions. Nothing is watched until the first form is made, so other lessons never meet this.
"""

import dis
import threading
import time
from ast import PyCF_ALLOW_TOP_LEVEL_AWAIT
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from dtml.base.table import as_html

PATIENCE = 30  # seconds that a cell waits for a form
MARK = """<style>
.jp-OutputArea-child:has(.dtml-stale) ~ :not(:has([data-mime-type$="stderr"])) {{ opacity: 0.3 }}</style>
<div class="dtml-stale" role="status" style="padding:4px 10px;border-left:5px solid #E69F00;
background:#E69F0033"><b>Out of date.</b> {}</div>"""


class NotReadyError(ValueError):
    """Not a fault in the code, so IPython shows the message without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@dataclass(eq=False)
class Source:
    """What a form or a variable holds, until it changes. A stand-in may be shown, but not saved."""

    name: str
    stand_in: bool = False
    changed: bool = False
    basis: list["Source"] = field(default_factory=list)

    def read(self) -> None:
        if _notebook and _notebook.running:
            _notebook.running.rest_on([*self.basis, self])

    def change(self) -> None:
        self.changed = True
        for run in list(_notebook.runs.values()) if _notebook else ():
            run.mark()


@dataclass
class Run:
    """One run of a cell."""

    visible: bool  # only a notebook on a screen names its cells
    basis: list[Source] = field(default_factory=list)
    output: Any = None  # above the cell's own, and empty until it is needed

    def rest_on(self, sources: Iterable[Source]) -> None:
        from IPython.display import display

        if self.visible and not self.basis:
            self.output = display({}, raw=True, display_id=True)  # type: ignore[no-untyped-call]
        self.basis = list(dict.fromkeys([*self.basis, *sources]))

    def news(self) -> str:
        return next((f"{source.name} has changed." for source in self.basis if source.changed), "")

    def mark(self) -> None:
        if (output := self.output) and (news := self.news()):
            self.output, text = None, f"{news} Run the marked cells again from the top, or choose Run All."
            output.update({"text/html": MARK.format(as_html(text)), "text/plain": text}, raw=True)


class Notebook:
    """Follows IPython from cell to cell."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.running: Run | None = Run(visible=False)
        self.runs: dict[str, Run] = {}  # each cell's latest
        self.variables: dict[str, Source] = {}
        self._before, self._assigned = dict(shell.user_ns), set[str]()
        shell.events.register("pre_run_cell", self._begin)
        shell.events.register("post_run_cell", self._end)

    def _begin(self, cell: Any) -> None:
        _wait_for_forms()
        self.running = self.runs[cell.cell_id or ""] = Run(visible=bool(cell.cell_id))
        self._before, self._assigned = dict(self.shell.user_ns), set()
        try:
            text = self.shell.transform_cell(cell.raw_cell)
            code = compile(text, "cell", "exec", PyCF_ALLOW_TOP_LEVEL_AWAIT)
        except (SyntaxError, ValueError):  # IPython is about to say so
            return
        for name, assigned in _uses(code):
            if assigned:
                self._assigned.add(name)
            elif name in self.variables and name not in self._assigned:
                self.variables[name].read()

    def _end(self, result: Any) -> None:
        run, self.running = self.running, None
        if run is None:
            return
        # The code alone does not show what %%time assigns, nor the values that one was assigned again.
        names = {name for name, value in self.shell.user_ns.items() if value is not self._before.get(name)}
        names |= self._assigned if result.success else set()
        self._before = {}
        replaced = [self.variables.pop(name) for name in sorted(names) if name in self.variables]
        run.basis = [source for source in run.basis if source not in replaced]  # as in data = data.rows(...)
        for source in replaced:
            source.change()
        if run.basis:
            kept = (name for name in names if not name.startswith("_"))  # IPython's history
            self.variables |= {name: Source(f"The variable {name}", basis=run.basis) for name in kept}
        run.mark()


_notebook: Notebook | None = None
# Forms in the middle of a change, and the thread that each is on. JupyterLab 4.4 to 4.6 handles widgets on a
# thread of their own, so that a cell can overtake an upload.
changing: dict[Any, int] = {}


def watch(shell: Any) -> None:
    """Begin to follow the cells, if there is an IPython to follow."""
    global _notebook
    if shell is not None and (_notebook is None or _notebook.shell is not shell):
        _notebook = Notebook(shell)


def check_fresh() -> None:
    """Refuse to save from a cell that is out of date, or that rests on stand-ins."""
    run = _notebook and _notebook.running
    if run and (news := run.news()):
        raise NotReadyError(f"Nothing was saved, since these decisions are out of date. {news}")
    if run and any(source.stand_in for source in run.basis):
        raise NotReadyError("Nothing was saved, since these rows only stand in. Choose a file of new rows.")


def _wait_for_forms() -> None:
    deadline = time.monotonic() + PATIENCE
    while set(changing.values()) - {threading.get_ident()} and time.monotonic() < deadline:
        time.sleep(0.02)
    changing.clear()  # an upload that broke off must not hold up every cell


def _uses(code: CodeType) -> Iterator[tuple[str, bool]]:
    """The global names in some code, in the order of their use, and whether each use assigns."""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL", "STORE_NAME"):
            yield step.argval, step.opname == "STORE_NAME"
        elif isinstance(step.argval, CodeType):  # a function, whose own variables are no concern
            yield from (use for use in _uses(step.argval) if not use[1])
