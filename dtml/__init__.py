"""Decision-theoretic machine learning: the code behind the course's notebooks.

The public names are those in `__all__`, here and in `dtml.plots`. The modules below are there to be read.
"""

import ast
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Python skips these, and `__getattr__` carries each out when its name is first used
    from dtml import plots
    from dtml.base.estimator import Estimator, FitWarning
    from dtml.base.models import clone
    from dtml.base.progress import with_progress
    from dtml.base.table import Table
    from dtml.datasets.bundled import load
    from dtml.datasets.dataset import Dataset
    from dtml.datasets.reader import read_table
    from dtml.datasets.saving import save_decisions
    from dtml.decision.bayes import bayes_action, conditional_risk, value_of_information
    from dtml.decision.label_vectors import label_vectors
    from dtml.decision.matrix import LossMatrix
    from dtml.decision.multilabel import FMeasureLoss, HammingLoss, LabelRankLoss, SubsetLoss
    from dtml.decision.regression import AbsoluteLoss, PinballLoss, SquaredLoss, ZeroOneLoss
    from dtml.decision.roc import auc, roc_curve
    from dtml.decision.surrogates import (
        CustomSurrogate,
        ExponentialSurrogate,
        HingeSurrogate,
        LogisticSurrogate,
        PerceptronSurrogate,
        SquaredSurrogate,
    )
    from dtml.evaluation.calibration import CalibratedClassifier
    from dtml.evaluation.comparison import compare
    from dtml.evaluation.cross_validation import cross_val_risk, out_of_fold
    from dtml.evaluation.curves import learning_curve, validation_curve
    from dtml.evaluation.decomposition import approximation_estimation, bias_variance, bias_variance_curve
    from dtml.evaluation.f1 import f1_score, f1_threshold
    from dtml.evaluation.forward_selection import ForwardSelection
    from dtml.evaluation.grid_search import GridSearch
    from dtml.evaluation.held_out import confusion_table, cost_table, held_out_risk
    from dtml.evaluation.intervals import RiskEstimate
    from dtml.evaluation.reliability import reliability_table
    from dtml.evaluation.splits import k_fold, leave_one_out, split
    from dtml.evaluation.true_roc import true_roc
    from dtml.exercises.catalogue import check, hint, solution
    from dtml.features.fisher import FisherScores
    from dtml.features.kernels import linear_kernel, polynomial_kernel, rbf_kernel
    from dtml.features.maps import PolarFeatures, PolynomialFeatures
    from dtml.features.pca import PCA
    from dtml.features.pipeline import Pipeline
    from dtml.features.preparation import prepared
    from dtml.features.preprocessing import Impute, OneHot, Standardize
    from dtml.features.strings import Characters, string_kernel
    from dtml.features.text import BagOfWords
    from dtml.learners.bagging import BaggingClassifier, BaggingRegressor, vote_error
    from dtml.learners.bayesian import BayesianLinearRegression
    from dtml.learners.boosting import AdaBoost, GradientBoostingClassifier, GradientBoostingRegressor
    from dtml.learners.chains import ClassifierChain
    from dtml.learners.discretization import Discretize
    from dtml.learners.discriminant import LDA, QDA
    from dtml.learners.forests import RandomForestClassifier, RandomForestRegressor
    from dtml.learners.gradient_descent import GradientDescentRegressor
    from dtml.learners.histograms import CountingClassifier, HistogramClassifier, HistogramRegressor
    from dtml.learners.isotonic import isotonic
    from dtml.learners.kd_tree import KDTree
    from dtml.learners.kernel_density import KernelDensityClassifier
    from dtml.learners.kernel_ridge import KernelRidge
    from dtml.learners.lasso import Lasso
    from dtml.learners.least_squares import LinearRegression, Ridge
    from dtml.learners.linear_classifiers import LeastSquaresClassifier, SurrogateClassifier
    from dtml.learners.logistic import LogisticRegression
    from dtml.learners.metric import LearnedMetric
    from dtml.learners.multilabel import BinaryRelevance, LabelPowerset
    from dtml.learners.naive_bayes import NaiveBayes
    from dtml.learners.neighbors import KNNClassifier, KNNRegressor
    from dtml.learners.network import MLPClassifier, MLPRegressor
    from dtml.learners.pairwise import PairwiseRanker
    from dtml.learners.perceptron import Perceptron
    from dtml.learners.prototypes import condense
    from dtml.learners.rule_lists import RuleListClassifier
    from dtml.learners.shattering import separating_lines
    from dtml.learners.svm import SVM
    from dtml.learners.tree_text import tree_rules
    from dtml.learners.trees import TreeClassifier, TreeRegressor
    from dtml.problems.curve import CurveProblem
    from dtml.problems.finite import FiniteProblem
    from dtml.problems.mixture import GaussianMixtureProblem
    from dtml.problems.multilabel import MultiLabelProblem
    from dtml.problems.shapes import gallery
    from dtml.widgets.controls import choice, clicks, log_range, new_sample, slider, text_box
    from dtml.widgets.cost_form import CostForm
    from dtml.widgets.cost_view import explore_costs
    from dtml.widgets.explorer import Explorer
    from dtml.widgets.file_form import FileForm
    from dtml.widgets.standard_view import explore

__version__ = "0.1.0"

__all__ = [
    "LDA",
    "PCA",
    "QDA",
    "SVM",
    "AbsoluteLoss",
    "AdaBoost",
    "BagOfWords",
    "BaggingClassifier",
    "BaggingRegressor",
    "BayesianLinearRegression",
    "BinaryRelevance",
    "CalibratedClassifier",
    "Characters",
    "ClassifierChain",
    "CostForm",
    "CountingClassifier",
    "CurveProblem",
    "CustomSurrogate",
    "Dataset",
    "Discretize",
    "Estimator",
    "Explorer",
    "ExponentialSurrogate",
    "FMeasureLoss",
    "FileForm",
    "FiniteProblem",
    "FisherScores",
    "FitWarning",
    "ForwardSelection",
    "GaussianMixtureProblem",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "GradientDescentRegressor",
    "GridSearch",
    "HammingLoss",
    "HingeSurrogate",
    "HistogramClassifier",
    "HistogramRegressor",
    "Impute",
    "KDTree",
    "KNNClassifier",
    "KNNRegressor",
    "KernelDensityClassifier",
    "KernelRidge",
    "LabelPowerset",
    "LabelRankLoss",
    "Lasso",
    "LearnedMetric",
    "LeastSquaresClassifier",
    "LinearRegression",
    "LogisticRegression",
    "LogisticSurrogate",
    "LossMatrix",
    "MLPClassifier",
    "MLPRegressor",
    "MultiLabelProblem",
    "NaiveBayes",
    "OneHot",
    "PairwiseRanker",
    "Perceptron",
    "PerceptronSurrogate",
    "PinballLoss",
    "Pipeline",
    "PolarFeatures",
    "PolynomialFeatures",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "Ridge",
    "RiskEstimate",
    "RuleListClassifier",
    "SquaredLoss",
    "SquaredSurrogate",
    "Standardize",
    "SubsetLoss",
    "SurrogateClassifier",
    "Table",
    "TreeClassifier",
    "TreeRegressor",
    "ZeroOneLoss",
    "approximation_estimation",
    "auc",
    "bayes_action",
    "bias_variance",
    "bias_variance_curve",
    "check",
    "choice",
    "clicks",
    "clone",
    "compare",
    "condense",
    "conditional_risk",
    "confusion_table",
    "cost_table",
    "cross_val_risk",
    "explore",
    "explore_costs",
    "f1_score",
    "f1_threshold",
    "gallery",
    "held_out_risk",
    "hint",
    "isotonic",
    "k_fold",
    "label_vectors",
    "learning_curve",
    "leave_one_out",
    "linear_kernel",
    "load",
    "log_range",
    "new_sample",
    "out_of_fold",
    "plots",
    "polynomial_kernel",
    "prepared",
    "rbf_kernel",
    "read_table",
    "reliability_table",
    "roc_curve",
    "save_decisions",
    "separating_lines",
    "slider",
    "solution",
    "split",
    "string_kernel",
    "text_box",
    "tree_rules",
    "true_roc",
    "validation_curve",
    "value_of_information",
    "vote_error",
    "with_progress",
]


@cache
def _homes() -> dict[str, str]:
    """The module of each name, read from the imports above."""
    with open(__file__, encoding="utf-8") as source:
        lines = [node for node in ast.walk(ast.parse(source.read())) if isinstance(node, ast.ImportFrom)]
    return {alias.name: line.module or "" for line in lines for alias in line.names}


def __getattr__(name: str) -> Any:
    """A public name, or a part such as `dtml.learners` with the modules that hold its public names."""
    if name == "plots":
        import_module("dtml.plots")
    elif name in __all__:
        globals()[name] = getattr(import_module(_homes()[name]), name)
    for home in _homes().values():
        if home.startswith(f"dtml.{name}."):
            import_module(home)
    if name not in globals():
        raise AttributeError(f"module 'dtml' has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
