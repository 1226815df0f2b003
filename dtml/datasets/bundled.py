"""The data sets that come with the course. data/README.md has their credits."""

import csv
import gzip

import numpy as np

from dtml.base.checks import Array, check_choice
from dtml.base.files import bundled
from dtml.datasets.dataset import Dataset
from dtml.decision.matrix import LossMatrix

TARGETS = {
    "ames": ["Sale_Price"],
    "digits": ["target"],
    "german_credit": ["class"],
    "iris": ["target"],
    "mushroom": ["class"],
    "penguins": ["species"],
    "sms_spam": ["label"],
    "spambase": ["type"],
    "wdbc": ["target"],
    "wine": ["target"],
    "yeast": [f"Class{i}" for i in range(1, 15)],
}


def load(name: str) -> Dataset:
    """One of ames, digits, german_credit, iris, mushroom, penguins, sms_spam, spambase, wdbc, wine, yeast."""
    check_choice("name", name, TARGETS)
    with gzip.open(bundled("data") / f"{name}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    text = np.array(columns.pop("text"), dtype=object) if name == "sms_spam" else None
    y = np.column_stack([_parse(columns.pop(target)) for target in TARGETS[name]])
    if name in ("digits", "yeast"):  # their numbers are labels, not amounts
        y = y.astype(int)

    X, categories = np.empty((len(rows), len(columns))), {}
    for j, (feature, cells) in enumerate(columns.items()):
        values = _parse(cells)
        if values.dtype == float:
            X[:, j] = values
        else:
            categories[feature] = sorted(set(values.tolist()) - {""})
            X[:, j] = np.where(values == "", np.nan, np.searchsorted(categories[feature], values))
    return Dataset(
        X=X,
        y=y[:, 0] if y.shape[1] == 1 else y,
        feature_names=list(columns),
        target_names=list(TARGETS[name]),
        categories=categories,
        text=text,
        loss=LossMatrix([[0, 1], [5, 0]], outcomes=["good", "bad"]) if name == "german_credit" else None,
        name=name,
    )


def _parse(cells: tuple[str, ...]) -> Array:
    """Numbers, with NaN for an empty cell, or else text."""
    try:
        return np.array([float(cell) if cell else np.nan for cell in cells])
    except ValueError:
        return np.array([cell.strip() for cell in cells])
