import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import feature_extraction, model_selection, naive_bayes

import dtml
from dtml import BagOfWords

SMS = dtml.load("sms_spam").rows(slice(600))


def test_what_a_word_is():
    bag = BagOfWords().fit(["WIN £100, win!", "caf\u00e9 cafe\u0301 <b>", ""])
    assert bag.words_ == ["100", "b", "café", "win", "£"]
    assert bag.transform(["Win win unheard-of", "", "?!"]).tolist() == [[0, 0, 0, 1, 0], [0] * 5, [0] * 5]


def test_it_keeps_the_words_in_most_texts_whatever_their_order():
    texts = ["z z z z", "c b", "d c", "a"]
    assert BagOfWords(2).fit(texts).words_ == BagOfWords(2).fit(texts[::-1]).words_ == ["a", "c"]


def test_a_spam_filter_against_scikit_learn():
    texts = [text.encode("ascii", "ignore").decode() for text in SMS.text]
    counter = feature_extraction.text.CountVectorizer(binary=True, token_pattern=r"\w+|\$")
    bags = counter.fit_transform(texts[:400])
    oracle = naive_bayes.BernoulliNB().fit(bags, SMS.y[:400])
    model = dtml.Pipeline([BagOfWords(10_000), dtml.NaiveBayes("all")]).fit(texts[:400], SMS.y[:400])
    assert_array_equal(model.steps[0].transform(texts[:400]), bags.toarray())
    model = pickle.loads(pickle.dumps(model))
    assert_allclose(model.predict_proba(texts[400:]), oracle.predict_proba(counter.transform(texts[400:])))


def test_a_pipeline_of_texts_can_be_cloned_and_judged():
    model = dtml.Pipeline([BagOfWords(200), dtml.NaiveBayes("all")])
    fitted = dtml.clone(model).fit(SMS.text[200:], SMS.y[200:])
    error = dtml.held_out_risk(fitted, SMS.text[:200], SMS.y[:200]).mean
    scores = model_selection.cross_val_score(model, SMS.text, SMS.y, cv=model_selection.KFold(3))
    assert error == pytest.approx(1 - scores[0])
    assert error < 0.5 * np.mean(SMS.y[:200] == "spam")


@pytest.mark.parametrize("kind", [tuple, np.array, pd.Series, pd.DataFrame])
def test_any_column_of_texts(kind):
    assert BagOfWords().fit_transform(kind(["a b", "b"])).tolist() == [[1, 1], [0, 1]]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one text", "brackets"),
        ([], "one or more texts"),
        (None, "one or more texts"),
        (SMS.X, r"\.text"),
        ([["a", "b"]], r"shape is \(1, 2\)"),
        (["a", None], r"X\[1\] must be a text, but it is None"),
        (["a", np.nan], r"X\[1\] must be a text"),
        (["?", ""], "no words"),
    ],
)
def test_bad_texts_are_named(X, message):
    with pytest.raises((ValueError, TypeError), match=message):
        BagOfWords().fit(X)


def test_unfitted_no_room_for_words_and_too_large():
    with pytest.raises(ValueError, match="not been fitted"):
        BagOfWords().transform(["a"])
    with pytest.raises(ValueError, match="max_words must be at least 1"):
        BagOfWords(0).fit(["a"])
    with pytest.raises(ValueError, match=r"2 GB.*max_words"):
        BagOfWords(20_000).fit_transform([str(i) for i in range(20_000)])
