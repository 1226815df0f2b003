from dtml.evaluation.paths import path_of


def along(model, name, values, X):
    """What one fit says for each of these values of a parameter."""
    return path_of(model, name)(model, values, X)
