"""A progress bar for long fits."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], show: bool, unit: str) -> Iterable[Item]:
    """`items`, counted off in a bar if `show`. The bar is plain text, so it works outside Jupyter too."""
    if not show:
        return items
    from tqdm import tqdm

    bar: Iterable[Item] = tqdm(items, unit=f" {unit}")
    return bar
