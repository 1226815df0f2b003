import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets

from dtml import load
from dtml.base.files import bundled

SHAPES = {
    "ames": (2930, 73),
    "digits": (1797, 64),
    "german_credit": (1000, 20),
    "iris": (150, 4),
    "mushroom": (8124, 22),
    "penguins": (344, 7),
    "sms_spam": (5574, 0),
    "spambase": (4601, 57),
    "wdbc": (569, 30),
    "wine": (178, 13),
    "yeast": (2417, 103),
}


@pytest.mark.parametrize("name", SHAPES)
def test_every_cell_is_what_pandas_reads(name):
    data = load(name)
    frame = pd.read_csv(bundled("data") / f"{name}.csv.gz", keep_default_na=False, na_values=[""])
    assert data.X.shape == SHAPES[name]
    assert_array_equal(data.y, frame[data.target_names].to_numpy().squeeze())
    for feature in data.feature_names:
        if feature in data.categories:
            assert data.column(feature).tolist() == frame[feature].fillna("").str.strip().tolist()
        else:
            assert_allclose(data.column(feature), frame[feature])
    assert f"| {name} |" in (bundled("data") / "README.md").read_text(encoding="utf-8")


def test_against_scikit_learns_copy():
    assert_allclose(load("wdbc").X, datasets.load_breast_cancer().data)
    assert_array_equal(load("digits").y, datasets.load_digits().target, strict=True)


def test_what_is_missing_and_what_only_looks_it():
    assert np.isnan(load("mushroom").X).sum() == 2480
    assert "None" in load("ames").categories["Mas_Vnr_Type"]
    assert not np.isnan(load("ames").X).any()


def test_the_official_loss_of_german_credit():
    credit = load("german_credit")
    assert (credit.loss("bad", "good"), credit.loss("good", "bad"), len(credit.discrete)) == (5, 1, 13)


def test_rows_and_columns_keep_their_names():
    birds = load("penguins").select("sex", "year").rows(slice(2, 4))
    assert (birds.discrete, birds.column("sex").tolist(), len(birds)) == ([0], ["female", ""], 2)
    assert load("sms_spam").rows([1]).text.tolist() == ["Ok lar... Joking wif u oni..."]
    with pytest.raises(ValueError, match="Did you mean 'german_credit'"):
        load("German credit")
