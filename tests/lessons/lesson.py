"""One run of a notebook, which serves every check but nbval's."""

import re
import tempfile
import zlib
from contextlib import chdir, redirect_stdout
from io import StringIO
from types import SimpleNamespace

from dtml import Explorer
from dtml.course.slides.cells import MOVE
from dtml.exercises.exercise import Verdict
from tests.lessons.prose import numbers_in
from tests.lessons.sweep import Sweep
from tests.lessons.variables import Variables
from tools.frames import run_cell


def run_and_look(source, namespace):
    """A cell's value, and what it shows: its printed text, then its value or a checksum of its picture."""
    with redirect_stdout(StringIO()) as printed:
        value = run_cell(source, namespace)
    drawn = isinstance(value, Explorer)
    if drawn and value.busy:  # on a slow machine, a first frame may be rough
        value.set()
    shown = (value.caption, zlib.crc32(value.figure.canvas.buffer_rgba())) if drawn else repr(value)
    return value, (printed.getvalue(), shown)


class Lesson:
    """Cells, as (type, source), run in this process from an empty folder. `v` has the last variables."""

    def __init__(self, cells):
        # Each code cell, its value, what it showed, and the variables after it.
        self.code, self.values, self.shown, self.scopes = [], [], [], []
        self.inputs = []  # what each code cell read
        self.paragraphs = []  # each with the explorer that it follows in its section, or None
        self.moves, last = [], None  # those that the slides make, each with its explorer
        self.sweep, namespace, above = Sweep(), Variables(__name__="__main__"), None
        with tempfile.TemporaryDirectory(prefix="a lesson ") as folder, chdir(folder):
            for kind, source in cells:
                if kind == "code":
                    with self.sweep.watching(), namespace.watching() as inputs:
                        value, shown = run_and_look(source, namespace)
                    self.inputs.append(inputs)
                    self.shown.append(shown)
                    self.code.append(source)
                    self.values.append(value)
                    self.scopes.append(dict(namespace))
                    above = value if isinstance(value, Explorer) else above
                    last = value if isinstance(value, Explorer) else last
                else:
                    self.moves += [(last, text) for text in MOVE.findall(source)]
                    for line in MOVE.sub("", source).splitlines():
                        above = None if line.startswith("#") else above
                        self.paragraphs.append((line, above))
        self.prose = "\n".join(line for line, _ in self.paragraphs)
        self.v, self._namespace = SimpleNamespace(**namespace), namespace

    def changed_by_a_second_run(self):
        """The cells that fail, or show something else, when each is run again after the whole lesson.

        One that would read just what it read before need not be run. An exercise also reads the progress.
        """
        changed = []
        with tempfile.TemporaryDirectory(prefix="a lesson ") as folder, chdir(folder):
            cells = zip(self.code, self.values, self.shown, self.inputs, strict=True)
            for source, value, first, inputs in cells:
                if self._namespace.still_has(inputs) and not isinstance(value, Verdict):
                    continue
                try:
                    second = run_and_look(source, self._namespace)[1]
                except Exception as error:
                    second = error
                self._namespace.update(vars(self.v))
                if second != first:
                    changed.append(f"{source}\n--> {second!r}\nnot {first!r}")
        return changed

    def run_snippet(self):
        """Run the prose's fenced Python in a copy of the lesson's variables, and return those."""
        blocks, namespace = re.findall(r"```python\n(.*?)```", self.prose, re.DOTALL), dict(vars(self.v))
        assert blocks, "the prose has no fenced Python"
        run_and_look("\n".join(blocks), namespace)
        return SimpleNamespace(**namespace)

    def find(self, controls):
        """The explorer that has these controls, as in "gap" or "t r". Of several, the one with no others."""
        names, every = set(controls.split()), self.sweep.starts
        found = [each for each in every if names == set(each.controls)]
        found = found or [each for each in every if names <= set(each.controls)]
        if len(found) != 1:
            known = "; ".join(" ".join(each.controls) for each in every if each.controls)
            raise LookupError(f"{len(found)} explorers have the controls {controls!r}. There are: {known}.")
        return found[0]

    def start(self, controls):
        """The starting values of that explorer's controls."""
        return self.sweep.starts[self.find(controls)]

    def explorer(self, controls, /, **values):
        """That explorer, with the given controls moved and all others where they started."""
        explorer = self.find(controls)
        explorer.set(**self.start(controls) | values)
        return explorer

    def caption(self, controls, /, **values):
        return self.explorer(controls, **values).caption

    def numbers(self, controls, /, **values):
        """Those in the caption, in order."""
        caption = re.sub(r"(?<=\d),(?=\d{3})", "", self.caption(controls, **values))
        return [float(word) for word in re.findall(r"-?\d+(?:\.\d+)?", caption)]

    def quotes(self, *numbers, under=None):
        """One paragraph of the prose has all these numbers, in any order and any spelling.

        A common number such as 2 is always somewhere. So give the numbers of one claim together, or name an
        explorer's controls in `under`, to look only from there to the next explorer or heading.
        """
        assert {len(numbers_in(number)) for number in numbers} == {1}, f"each of {numbers} must be one number"
        wanted, explorer = set().union(*map(numbers_in, numbers)), under and self.find(under)
        lines = [line for line, above in self.paragraphs if not under or above is explorer]
        nearest = max(lines, key=lambda line: len(wanted & numbers_in(line)), default="")
        assert wanted <= numbers_in(nearest), f"no paragraph quotes {numbers}. The nearest is: {nearest}"
