"""Film the README's moving slider in JupyterLab: python -m tools.animation docs/explorer.gif"""

import sys
import tempfile
from io import BytesIO
from pathlib import Path

import nbformat
from PIL import Image

from tools.lab import new_page, serving, start_all_cells

CELL = """import dtml
dtml.explore(dtml.KNNClassifier(k=1), on=dtml.gallery("moons"), k=range(1, 100, 4), costs=True)"""
SWEEPS = [(0, [0, 1, 2, 3, 4, 5]), (-1, range(5, 31, 5))]  # a slider, and steps from its start


def main(target: str) -> None:
    shots, pauses = [], []
    with (
        tempfile.TemporaryDirectory() as home,
        serving(Path(home), "lab", Path(home) / "lessons") as lab,
        new_page(1366, 900) as page,
    ):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, Path(home) / "lessons" / "film.ipynb")
        page.goto(f"{lab.origin}/lab/tree/film.ipynb?token={lab.token}")
        start_all_cells(page)
        explorer = page.locator(".dtml-explorer")
        for which, steps in SWEEPS:
            slider = explorer.get_by_role("slider").nth(which)
            start = int(slider.input_value())
            for step in steps:
                slider.fill(str(start + step))
                page.wait_for_timeout(1500)  # for the risk curve
                explorer.locator(".dtml-stage[aria-busy=false]").wait_for()
                shots.append(Image.open(BytesIO(explorer.screenshot())).convert("RGB"))
                pauses.append(1400 if step == steps[-1] else 400)
    palette = shots[0].quantize()  # one for all, or the greys would flicker
    frames = [shot.quantize(palette=palette, dither=Image.Dither.NONE) for shot in shots]
    frames[0].save(target, save_all=True, append_images=frames[1:], duration=pauses, loop=0)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 2 else sys.exit(__doc__)
