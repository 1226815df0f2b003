import re
from types import SimpleNamespace

from dtml import Explorer
from tools.frames import read_cells, run_cell


class Lesson:
    """A notebook run in this process: its variables `v`, its explorers, and its prose."""

    def __init__(self, number):
        cells = read_cells(number)
        self.namespace = {"__name__": "__main__"}
        self.code = [source for kind, source in cells if kind == "code"]
        self.values = [run_cell(source, self.namespace) for source in self.code]
        self.explorers = [value for value in self.values if isinstance(value, Explorer)]
        self.prose = "\n".join(source for kind, source in cells if kind == "markdown")
        self.v = SimpleNamespace(**self.namespace)

    def caption(self, index, **values):
        """What an explorer says with these controls moved, and all others where they started."""
        explorer = self.explorers[index]
        explorer.set(**{**explorer._start, **values})
        return explorer.caption

    def numbers(self, index, **values):
        return [float(word) for word in re.findall(r"-?\d+(?:\.\d+)?", self.caption(index, **values))]

    def says(self, *phrases):
        """Ties a test to its sentence, so that neither can change without the other."""
        for phrase in phrases:
            assert phrase in self.prose, f"the lesson does not say {phrase!r}"
