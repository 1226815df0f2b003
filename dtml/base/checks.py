"""Turn what a user passed into clean arrays, or say what is wrong with it."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Seed = int | np.random.Generator | None


def as_numbers(values: Any, name: str, *, allow_nan: bool = False, allow_inf: bool = False) -> Array:
    """A float array of any shape, with finite entries."""
    try:
        raw = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length. Make them equally long.") from None
    if raw.dtype.kind not in "biuf":
        cells = np.asarray(values, dtype=object)
        numbers = [_as_number(cell, name) for cell in cells.flat]
        raw = np.array(numbers).reshape(cells.shape)
    array = raw.astype(float, copy=False)
    bad = np.isinf(array) if allow_nan else ~np.isfinite(array)
    if allow_inf:
        bad &= np.isnan(array)
    if bad.any():
        where = np.argwhere(np.atleast_1d(bad))[0].tolist()
        if np.isnan(array[bad][0]):
            remedy = "Fill it in with dtml.Impute" if name == "X" else "Fill it in"
            raise ValueError(f"{name}{where} is missing (NaN). {remedy}, or leave it out.")
        raise ValueError(f"{name}{where} is infinite. Replace it with a finite number.")
    return array


def _as_number(cell: Any, name: str) -> float:
    if isinstance(cell, Real | np.bool_):
        return float(cell)
    if _is_missing(cell):
        return np.nan
    kind = "the text " if isinstance(cell, str) else ""
    remedy = " Give each category a number, then use dtml.OneHot." if name == "X" and kind else ""
    raise TypeError(f"{name} must hold numbers, but it holds {kind}{show(cell)}.{remedy}")


def _is_missing(cell: Any) -> bool:
    # pandas' NA refuses to be compared, so it is known by name.
    return cell is None or type(cell).__name__ == "NAType" or (isinstance(cell, float) and np.isnan(cell))


def as_features(X: Any, *, allow_nan: bool = False) -> Array:
    """X as a float array of shape (n, d)."""
    array = as_numbers(X, "X", allow_nan=allow_nan)
    if array.size == 0:
        raise ValueError(f"X is empty (its shape is {array.shape}). It needs a row and a column at least.")
    if array.ndim != 2:
        raise ValueError(
            f"X must have a row per example and a column per feature, but its shape is {array.shape}. "
            "Use X.reshape(-1, 1) for one feature, or X.reshape(1, -1) for one example."
        )
    return array


def label_array(labels: Any) -> Array:
    """Labels as given. numpy alone would turn [0, 1, "abstain"] into three strings."""
    if isinstance(labels, np.ndarray) and labels.dtype != object:
        return labels
    cells = np.asarray(labels, dtype=object)
    kinds = {np.dtype(kind).kind for kind in set(map(type, cells.flat))}
    uniform = kinds in ({"U"}, {"b"}) or kinds <= {"i", "u", "f"}
    return np.array(cells.tolist()) if uniform else cells


def one_per_row(array: Array, n: int, name: str) -> Array:
    """A vector of length n. A single column counts as one."""
    if array.shape not in ((n,), (n, 1)):
        raise ValueError(f"{name} needs one entry for each of the {n} rows, but its shape is {array.shape}.")
    return array.reshape(n)


def as_labels(y: Any, n: int, name: str = "y") -> Array:
    """n class labels, none missing, that can be sorted."""
    labels = one_per_row(label_array(y), n, name)
    if labels.dtype.kind in "fO":
        for row, label in enumerate(labels.tolist()):
            if _is_missing(label):
                raise ValueError(f"{name}[{row}] is missing. Leave out the rows that have no label.")
            if label in (np.inf, -np.inf):
                raise ValueError(f"{name}[{row}] is infinite. Mend it, or leave out its row.")
    if labels.dtype == object and len({isinstance(label, str) for label in labels}) > 1:
        raise TypeError(f"{name} mixes text and numbers: {listing(dict.fromkeys(labels))}. Use one kind.")
    return labels


def as_weights(weights: Any, n: int, name: str = "sample_weight") -> Array:
    """n weights that are not negative and not all zero. None gives ones."""
    if weights is None:
        return np.ones(n)
    array = one_per_row(as_numbers(weights, name), n, name)
    if array.min() < 0 or array.max() == 0:
        raise ValueError(f"{name} must not be negative or all zero, but it holds {array.min():g}.")
    return array


def as_probabilities(p: Any, size: int, name: str) -> Array:
    """Distributions over `size` outcomes along the last axis."""
    array = as_numbers(p, name)
    if array.shape[-1:] != (size,):
        raise ValueError(
            f"{name} needs one probability for each of the {size} outcomes, but its shape is {array.shape}."
        )
    if (array < -1e-12).any():
        raise ValueError(f"{name} holds {array.min():g}, and a probability cannot be negative.")
    totals = np.atleast_1d(array @ np.ones(size))
    off = np.abs(totals - 1) > 1e-5
    if off.any():
        raise ValueError(f"{name} must sum to 1, but it sums to {totals[off][0]:g}. Divide it by its sum.")
    return array


def check_number(
    name: str, value: Any, low: float = -np.inf, high: float = np.inf, *, strict: bool = False
) -> float:
    """A finite number from low to high; `strict` leaves out the two ends."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, but it is {show(value)}.")
    number = float(value)
    if not np.isfinite(number) or not (low < number < high if strict else low <= number <= high):
        words = ("above", "below") if strict else ("at least", "at most")
        limits = [
            f" {word} {end:g}" for word, end in zip(words, (low, high), strict=True) if abs(end) < np.inf
        ]
        raise ValueError(f"{name} must be a finite number{' and'.join(limits)}, but it is {value}.")
    return number


def check_count(name: str, value: Any, low: int = 1) -> int:
    """A whole number, at least `low`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        remedy = f" Write {round(value)}." if isinstance(value, float) and np.isfinite(value) else ""
        raise TypeError(f"{name} must be a whole number, but it is {show(value)}.{remedy}")
    if int(value) < low:
        raise ValueError(f"{name} must be at least {low}, but it is {value}.")
    return int(value)


def as_generator(random_state: Seed) -> np.random.Generator:
    """A seed, a numpy Generator, or None for fresh randomness."""
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        check_count("random_state", random_state, low=0)
    return np.random.default_rng(random_state)


def as_discrete(discrete: Any, d: int) -> set[int]:
    """Which of d columns are categories, from a list of their positions or "all"."""
    if isinstance(discrete, str):
        check_choice("discrete, if it is not a list of column positions,", discrete, ["all"])
        return set(range(d))
    listed = discrete if np.iterable(discrete) else [discrete]
    columns = {check_count("A position in discrete", j, low=0) for j in listed}
    if max(columns, default=0) >= d:
        raise ValueError(f"discrete names column {max(columns)}, but X has columns 0 to {d - 1}.")
    return columns


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """One of `choices`, with the nearest spelling offered when it is not."""
    if not isinstance(value, np.ndarray) and value in list(choices):
        return
    near = get_close_matches(str(value), [choice for choice in choices if isinstance(choice, str)], n=1)
    guess = f" Did you mean {near[0]!r}?" if near else ""
    raise ValueError(f"{name} must be one of {listing(choices, 12)}, but it is {show(value)}.{guess}")


def show(value: Any) -> str:
    """A value as the user would type it: 'spam', not np.str_('spam')."""
    return repr(value.item() if isinstance(value, np.generic) else value)


def listing(values: Iterable[Any], most: int = 6) -> str:
    shown = [show(value) for value in values]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "") or "(none)"
