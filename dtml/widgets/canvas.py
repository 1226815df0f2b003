"""One Figure, redrawn quickly: axes, ticks and legend are kept as pixels, and only the data is drawn anew."""

import textwrap
from collections.abc import Callable
from contextlib import AbstractContextManager
from io import BytesIO
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from dtml.plots.style import RC, plain

WIDTH, HEIGHT = 900, 435  # on the page; the image has twice as many pixels each way
# Margins are fixed, in page pixels. A layout engine would shift the axes whenever a label changed.
LEFT, RIGHT, TOP, BOTTOM = 82, 16, 32, 115
GAP = 18  # between two panels that share a y axis
DPI = 200
CAPTION: dict[str, Any] = {"ha": "center", "fontsize": 11, "linespacing": 1.3}


class Canvas:
    def __init__(self) -> None:
        self._groups: tuple[int, ...] = ()

    def _new_figure(self, groups: tuple[int, ...]) -> None:
        self._groups = groups
        self.figure = Figure(figsize=(WIDTH / 100, HEIGHT / 100), dpi=DPI)  # no pyplot: nothing holds it
        self._agg: Any = FigureCanvasAgg(self.figure)
        count, height = sum(groups), HEIGHT - TOP - BOTTOM
        total = WIDTH if count > 1 else 0.7 * WIDTH
        width = (total - len(groups) * (LEFT + RIGHT) - (count - len(groups)) * GAP) / count
        x = (WIDTH - total) / 2
        self.axes: list[Axes] = []
        for size in groups:
            for i in range(size):
                x += GAP if i else LEFT
                ax = self.figure.add_axes((x / WIDTH, BOTTOM / HEIGHT, width / WIDTH, height / HEIGHT))
                if i:
                    ax.tick_params(labelleft=False)
                    ax.yaxis.label.set_visible(False)
                self.axes.append(ax)
                x += width
            x += RIGHT
        self._pristine = self._styling()  # this makes the first ticks, which the others copy
        self._facts: Any = None  # what the background shows
        self._y_facts: Any = None

    def paint(self, groups: tuple[int, ...], draw: Callable[..., Any]) -> Any:
        """Call draw(*axes) on blank axes, render the result, and return what it returned."""
        with _course_style():
            if groups != self._groups or self._styling() != self._pristine:
                self._new_figure(groups)
            for ax in self.axes:
                self._blank(ax)
            result = draw(*self.axes)
            self._restore_background()
            for ax in self.axes:
                spines = list(ax.spines.values()) if ax.axison else []
                for artist in sorted(self._data(ax) + spines, key=lambda artist: artist.get_zorder()):
                    ax.draw_artist(artist)
        return result

    def _restore_background(self) -> None:
        """The last y axis is kept apart, since it is often all that changes: it follows the risks."""
        entries = self._legend_entries()
        *facts, y_facts = [fact for ax in self.axes for fact in _describe(ax)]
        facts += [list(entries), list(map(_look, entries.values()))]
        if facts != self._facts or self._styling() != self._pristine:
            self._facts = self._y_facts = None  # should the next line raise, the old pixels are out of date
            self._background, self._facts = self._paint_background(entries), facts
        self._agg.restore_region(self._background)
        if y_facts != self._y_facts:
            self._y_axis, self._y_facts = self._paint_y_axis(self.axes[-1]), y_facts
        self._agg.restore_region(self._y_axis)

    def _styling(self) -> str:
        """What a drawing can change that `_blank` does not undo: a grid, a colour bar, text on an axis.

        A drawing that touches any of it is still drawn right, but on a new Figure for each frame.
        """
        facts: list[Any] = [len(self.figure.get_children()) - len(self.figure.legends)]
        for ax in self.axes:
            facts += [ax.get_facecolor(), ax.margins(), ax.get_title("left"), ax.get_title("right")]
            facts += [ax.get_position(original=True).bounds]
            facts += [(spine.get_visible(), spine.get_position()) for spine in ax.spines.values()]
            for axis in (ax.xaxis, ax.yaxis):
                facts += [axis.get_visible(), axis.have_units(), axis.get_label_position()]
                facts += [axis.get_tick_params(), axis.get_tick_params("minor")]
                facts += [axis.majorTicks[0].label1.get_rotation()]
        return repr(facts)

    def _data(self, ax: Axes) -> list[Artist]:
        kinds = (ax.lines, ax.collections, ax.patches, ax.texts, ax.images, ax.artists, ax.tables)
        data = {ax.get_legend(), *getattr(ax, "child_axes", ()), *(a for kind in kinds for a in kind)}
        return [child for child in ax.get_children() if child in data]  # in the order they were added

    def _blank(self, ax: Axes) -> None:
        """Undo a frame, so that the next cannot depend on it. ax.clear() would also discard the ticks."""
        for artist in self._data(ax):
            artist.remove()
        ax.containers.clear()
        ax.set_prop_cycle(matplotlib.rcParams["axes.prop_cycle"])
        ax.set_xscale("linear")  # this also resets the ticks' positions and texts
        ax.set_yscale("linear")
        ax.set_xlim(0, 1, auto=True)
        ax.set_ylim(0, 1, auto=True)
        ax.relim()
        ax.set_aspect("auto")
        ax.set_axis_on()
        for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
            text.set_text("")

    def _legend_entries(self) -> dict[str, Artist]:
        entries: dict[str, Artist] = {}
        for ax in self.figure.axes:
            if ax.get_legend() is None:
                for handle, text in zip(*ax.get_legend_handles_labels(), strict=True):
                    entries.setdefault(text, handle)
        return entries

    def _paint_background(self, entries: dict[str, Artist]) -> Any:
        self.figure.legends.clear()
        for rows in range(1, len(entries) + 1):  # under the panels, where it can cover no data
            self.figure.legends.clear()
            legend = self.figure.legend(
                entries.values(),
                entries,
                loc="center",
                bbox_to_anchor=(0.5, 30 / HEIGHT),
                ncols=-(-len(entries) // rows),
                columnspacing=1.4,
                handletextpad=0.5,
                labelspacing=0.3,
            )
            if legend.get_window_extent().width < self.figure.bbox.width:
                break
        shown = [artist for ax in self.axes for artist in self._data(ax) if artist.get_visible()]
        shown += [spine for ax in self.axes for spine in ax.spines.values() if spine.get_visible()]
        for artist in shown:
            artist.set_visible(False)
        self.axes[-1].yaxis.set_animated(True)  # not drawn, but the title still keeps clear of it
        try:
            self._agg.draw()
        finally:
            self.axes[-1].yaxis.set_animated(False)
            for artist in shown:
                artist.set_visible(True)
        return self._agg.copy_from_bbox(self.figure.bbox)

    def _paint_y_axis(self, ax: Axes) -> Any:
        if ax.axison:
            ax.draw_artist(ax.yaxis)
        ticks = ax.spines["left"].get_window_extent()
        return self._agg.copy_from_bbox(Bbox.union([ticks, ax.yaxis.get_tightbbox() or ticks]).padded(8))

    def _image(self) -> Image.Image:
        size = self._agg.get_width_height()
        return Image.frombuffer("RGBX", size, self._agg.buffer_rgba(), "raw", "RGBX", 0, 1)

    def jpeg(self) -> bytes:
        """The frame for the live view. JPEG encodes several times faster than PNG."""
        file = BytesIO()
        self._image().save(file, "JPEG", quality=90, subsampling=0)
        return file.getvalue()

    def webp(self) -> bytes:
        """The frame for a web site, where size matters more than time."""
        file, smaller = BytesIO(), (3 * WIDTH // 2, 3 * HEIGHT // 2)
        self._image().convert("RGB").resize(smaller, Image.Resampling.HAMMING).save(
            file, "WEBP", quality=75, method=2
        )
        return file.getvalue()

    def png(self, caption: str) -> bytes:
        """The frame with its caption under it."""
        file = BytesIO()
        self._between("", caption).save(file, "PNG", compress_level=1)
        return file.getvalue()

    def still(self, heading: str, caption: str) -> bytes:
        """The same under a heading, and in 256 colours, to keep notebooks small."""
        file = BytesIO()
        _few_colours(self._between(heading, caption)).save(file, "PNG", compress_level=9)
        return file.getvalue()

    def _between(self, heading: str, caption: str) -> Image.Image:
        above = [_text_pixels(heading.splitlines(), fontsize=9.5, color="#555555")] if heading else []
        below = [_text_pixels(_wrapped(caption))] if caption else []
        return Image.fromarray(np.vstack([*above, self._agg.buffer_rgba(), *below])).convert("RGB")

    def vector(self, caption: str, kind: str) -> bytes:
        """The frame with its caption under it, as "svg" or "pdf"."""
        file, lines = BytesIO(), _wrapped(caption) if caption else []
        with _course_style():
            text = self.figure.text(0.5, -5 / HEIGHT, plain("\n".join(lines)), va="top", **CAPTION)
            page = Bbox.from_extents(0, -_text_height(lines), WIDTH / 100, HEIGHT / 100)
            try:
                self.figure.savefig(file, format=kind, bbox_inches=page, facecolor="white")
            finally:
                text.remove()
        return file.getvalue()

    def input_panels(self) -> list[dict[str, Any]]:
        """Each panel of the first group: its box in page pixels, and its coordinates at even steps.

        Interpolating between these, the browser can place a point whatever the axes' scale.
        """
        found, steps = [], np.linspace(0, 1, 33)
        for ax in self.axes[: self._groups[0]]:
            left, bottom, right, top = np.array(ax.bbox.extents) * 100 / DPI
            x, y = (ax.transAxes - ax.transData).transform(np.column_stack([steps, steps])).T.tolist()
            found.append({"box": [left, HEIGHT - bottom, right, HEIGHT - top], "x": x, "y": y})
        return found


def _course_style() -> AbstractContextManager[None]:
    """matplotlib's factory settings and then ours, whatever a user's style or matplotlibrc says."""
    return matplotlib.style.context(RC, after_reset=True)


def _describe(ax: Axes) -> list[Any]:
    """Everything about a panel that shows in the background, ending with its y axis."""
    facts: list[Any] = [ax.get_title(), ax.axison, ax.get_aspect()]
    facts += [] if ax.get_aspect() == "auto" else [ax.get_data_ratio()]  # the limits then shape the panel
    for axis in (ax.xaxis, ax.yaxis):
        ticks, formatter = list(axis.get_majorticklocs()), axis.get_major_formatter()
        texts = [axis.get_label_text(), *formatter.format_ticks(ticks)]
        facts += [formatter.get_offset(), [axis.get_scale(), *axis.get_view_interval(), ticks, texts]]
    return facts


def _look(handle: Any) -> str:
    getters = (getattr(handle, f"get_{name}", None) for name in ("facecolor", "color", "marker", "linestyle"))
    return str([getter() for getter in getters if getter])


def _wrapped(text: str) -> list[str]:
    return [part for line in text.splitlines() for part in textwrap.wrap(line, 104)] or [""]


def _text_height(lines: list[str]) -> float:
    return (10 + 22 * len(lines)) / 100


def _text_pixels(lines: list[str], **style: Any) -> Any:
    with _course_style():
        figure = Figure(figsize=(WIDTH / 100, _text_height(lines)), dpi=DPI)
        figure.text(0.5, 0.55, plain("\n".join(lines)), va="center", **CAPTION | style)
        agg: Any = FigureCanvasAgg(figure)
        agg.draw()
    return np.asarray(agg.buffer_rgba())


def _few_colours(image: Image.Image) -> Image.Image:
    """Keep the commonest colours exactly, since a quantizer would tint the white and merge pale areas."""
    rough = image.quantize(216, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    palette = np.zeros((256, 3), np.uint8)
    found = np.reshape(rough.getpalette() or [], (-1, 3))[:216]
    palette[: len(found)] = found
    packed = np.asarray(image.convert("RGBA")).view(">u4")[..., 0] >> 8  # 0xRRGGBB
    colours, counts = np.unique(packed[::3, ::3], return_counts=True)
    slots = np.zeros(2**24, np.uint8)
    for slot, colour in enumerate(colours[np.argsort(-counts, kind="stable")[:40]], start=216):
        slots[colour], palette[slot] = slot, (colour >> 16, colour >> 8 & 255, colour & 255)
    result = Image.fromarray(np.maximum(np.asarray(rough), slots.take(packed)))
    result.putpalette(palette.tobytes())
    return result
