"""From the ways in which a user may give a loss to the object that the code works with."""

from collections.abc import Iterable
from typing import Any, cast

from dtml.base.checks import check_choice, show
from dtml.base.models import role
from dtml.decision.custom import CustomLoss
from dtml.decision.matrix import LossMatrix
from dtml.decision.multilabel import HammingLoss, MultiLabelLoss
from dtml.decision.regression import AbsoluteLoss, PinballLoss, RegressionLoss, SquaredLoss, ZeroOneLoss

Loss = LossMatrix | RegressionLoss

BY_NAME = {"squared": SquaredLoss(), "absolute": AbsoluteLoss(), "zero_one": ZeroOneLoss()}


def as_regression_loss(loss: Any) -> RegressionLoss:
    """A name, one of the built-in losses, or any function of (y, ŷ). None is squared loss."""
    if loss is None:
        return SquaredLoss()
    if isinstance(loss, str):
        check_choice("loss", loss, BY_NAME)
        return BY_NAME[loss]
    if type(loss) in (SquaredLoss, AbsoluteLoss, PinballLoss, ZeroOneLoss, CustomLoss):
        return cast(RegressionLoss, loss)  # not a subclass: it may be another loss than the closed forms' one
    if isinstance(loss, type):
        raise TypeError(f"loss must be an object, not its class. Add brackets: {loss.__name__}().")
    if not is_regression_loss(loss):
        raise TypeError(
            "For a real outcome, loss must be 'squared', 'absolute', a PinballLoss, a ZeroOneLoss or a "
            f"function of (y, ŷ), but it is {show(loss)}."
        )
    return CustomLoss(loss)


def as_loss_matrix(loss: Any, outcomes: Iterable[Any]) -> LossMatrix:
    """A LossMatrix or nested lists, with its rows in the order of `outcomes`. None is 0/1 loss."""
    if loss is None or (isinstance(loss, str) and loss == "zero_one"):
        return LossMatrix.zero_one(outcomes)
    if isinstance(loss, LossMatrix):
        return loss.for_outcomes(outcomes)
    if isinstance(loss, MultiLabelLoss):
        raise TypeError(
            f"{loss!r} is for several labels at once. Give it to BinaryRelevance, LabelPowerset or "
            "ClassifierChain. For a single class, use a LossMatrix."
        )
    if isinstance(loss, str) or callable(loss):
        raise TypeError(f"For classes, loss must be a LossMatrix or nested lists, but it is {show(loss)}.")
    return LossMatrix(loss).for_outcomes(outcomes)


def as_multi_label_loss(loss: Any) -> MultiLabelLoss:
    """One of the losses for a vector of labels. None is Hamming loss."""
    if loss is None:
        return HammingLoss()
    if not isinstance(loss, MultiLabelLoss):
        given = f"the class {loss.__name__}, without brackets" if isinstance(loss, type) else show(loss)
        raise TypeError(
            "For a vector of labels, loss must be HammingLoss(), SubsetLoss(), FMeasureLoss() or "
            f"LabelRankLoss(), but it is {given}."
        )
    return loss


def is_regression_loss(loss: Any) -> bool:
    """Whether `loss` makes sense for numbers only. "zero_one" also does for classes."""
    if isinstance(loss, str):
        check_choice("loss", loss, BY_NAME)
        return loss != "zero_one"
    return callable(loss) and not isinstance(loss, LossMatrix | MultiLabelLoss)


def own_loss(model: Any) -> Loss | MultiLabelLoss | None:
    """The loss that a model decides by, with every name filled in, or None if it names none."""
    loss = getattr(model, "loss", None)
    if role(model) == "regressor" and not isinstance(loss, RegressionLoss):
        return as_regression_loss(loss) if callable(loss) else BY_NAME.get(str(loss), SquaredLoss())
    if isinstance(loss, str):
        # Other libraries use this attribute for a training loss, such as "hinge".
        return BY_NAME[loss] if loss in ("squared", "absolute") else None
    if isinstance(loss, RegressionLoss | MultiLabelLoss) or (isinstance(loss, LossMatrix) and loss.outcomes):
        return loss
    if loss is None or (callable(loss) and not isinstance(loss, LossMatrix)):
        return None
    return as_loss_matrix(loss, model.classes_) if hasattr(model, "classes_") else None
