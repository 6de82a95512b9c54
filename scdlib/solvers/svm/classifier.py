"""`smo` as a scikit-learn estimator."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from scdlib import checks
from scdlib.checks import Array, Seed
from scdlib.solvers.smo import smo
from scdlib.solvers.svm import model


@dataclass(eq=False, repr=False)
class SMOClassifier(ClassifierMixin, BaseEstimator):
    """A two-class support vector machine for pipelines, grid searches and one-versus-rest.

    The parameters are those of `smo`, with `random_state` for its `rng`. A fit that ends short of
    an optimum gives scikit-learn's ``ConvergenceWarning``.

    Attributes
    ----------
    model_ : Model
        What `smo` returned.
    classes_, support_, dual_coef_, intercept_, n_iter_
        As in scikit-learn's ``SVC``, with the support vectors in the order of the data.
    """

    C: float = 1.0
    kernel: Any = "rbf"
    gamma: float | str = "scale"
    tol: float = 1e-3
    _: KW_ONLY
    degree: int = 3
    coef0: float = 0.0
    rule: Any = "second-order"
    max_iter: int | None = None
    random_state: Seed | np.random.RandomState = None

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the rows of X and their labels y."""
        X, y = self._validated(X, y=y)
        if (kind := type_of_target(y, input_name="y", raise_unknown=True)) != "binary":
            raise ValueError(
                f"Only binary classification is supported, but y is {kind}. "
                "Give whole numbers or text as labels, and for more than two classes "
                "wrap SMOClassifier in OneVsRestClassifier."
            )
        options = self.get_params(deep=False)
        seed = options.pop("random_state")
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31 - 1)
        with warnings.catch_warnings(action="ignore", category=model.ConvergenceWarning):
            self.model_ = fitted = smo(X, y, **options, rng=seed)
        if not fitted.success:
            warnings.warn(fitted.message, ConvergenceWarning, stacklevel=2)
        self.classes_, self.support_, self.n_iter_ = fitted.classes, fitted.support, fitted.nit
        self.dual_coef_ = (fitted.alpha * fitted.y)[None, fitted.support]
        self.intercept_ = np.array([fitted.bias])
        return self

    def decision_function(self, X: Any) -> Array:
        """A score for each row of X, positive for ``classes_[1]``."""
        check_is_fitted(self, "model_")
        return self.model_.decision_function(self._validated(X, reset=False))

    def predict(self, X: Any) -> np.ndarray:
        """A label for each row of X."""
        check_is_fitted(self, "model_")
        return self.model_.predict(self._validated(X, reset=False))

    def _validated(self, X: Any, **options: Any) -> Any:
        try:
            return validate_data(self, X, accept_sparse="csr", dtype=float, **options)
        except ValueError as error:
            try:
                checks.matrix("X", X)
            except ValueError as reason:  # Ours names the column; scikit-learn's tools read theirs.
                raise ValueError(f"{reason}\n{error}") from None
            raise

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags
