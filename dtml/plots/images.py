"""Examples that are pictures themselves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtml.base.checks import as_numbers
from dtml.plots.style import finish, plain


def images(ax: Axes, pixels: Any, captions: Sequence[Any], *, columns: int = 4, **axes: Any) -> None:
    """Grey images in rows, each over its caption. `pixels` is (images, height, width); larger is darker."""
    stack = as_numbers(pixels, "pixels")
    if stack.ndim != 3 or len(stack) != len(captions):
        raise ValueError(
            f"pixels needs an image for each of the {len(captions)} captions, but its shape is "
            f"{stack.shape}. For rows of 64 pixels, use X.reshape(-1, 8, 8)."
        )
    count, height, width = stack.shape
    rows, across, down = max(1, -(-count // columns)), width + width // 2, height + height // 2
    sheet = np.full((rows * down, columns * across), np.nan)  # one image draws faster than many
    for i, (image, caption) in enumerate(zip(stack, captions, strict=True)):
        top, left = i // columns * down, i % columns * across + width // 4
        sheet[top : top + height, left : left + width] = image
        ax.text(left + (width - 1) / 2, top + height, plain(caption), ha="center", va="top", fontsize=10.5)
    limits = stack.min(initial=0), stack.max(initial=0)
    ax.imshow(sheet, cmap="Greys", vmin=limits[0], vmax=limits[1], interpolation="nearest")
    ax.set_axis_off()
    finish(ax, axes)
