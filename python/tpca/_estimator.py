"""The scikit-learn transformer. It checks and shapes arrays; the mathematics is in Rust."""

import math
import numbers
import warnings
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ._native import Error, Model, PictureError, Projection


class TPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Tensorial PCA: PCA in which each pixel is replaced by its neighbourhood, a t-scalar.

    `X` is a stack of shape (n, height, width) or (n, height, width, channels), or flat rows with
    an `image_shape`. Its values are integers or floats of any scale.

    Parameters
    ----------
    n_components : int, float or None, default=None
        The t-scalars to keep: a count, or the fewest that explain a share of the variance from 0
        to 1, or all that have any variance. A 3×3 t-scalar takes 9 columns of the output.
    t_scalar : str, default="3x3"
        A square from "1x1", which is plain PCA, to "9x9"; or "3x3x3x3" or "3x3x3x3x3x3".
    image_shape : tuple of int or None, default=None
        For flat rows, (height, width) or (height, width, channels). One entry may be -1.

    Attributes
    ----------
    n_components_ : int
        The number of t-scalars that were kept.
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components_,)
        Each t-scalar's variance, as a mean over its Fourier slices, and its share of the total.
    components_ : ndarray of shape (n_features_out, n_features_in_)
        The basis: for each t-scalar its distinct slices, a real part before its imaginary part.
    mean_ : ndarray of shape (n_features_in_,)
        The mean training image.
    image_shape_ : tuple of int
        The shape of one image.
    """

    image_shape_: tuple[int, ...]
    _projection: Projection
    _n_features_out: int
    _stacked: bool
    _is_8_bit: bool

    def __init__(
        self,
        n_components: float | None = None,
        *,
        t_scalar: str = "3x3",
        image_shape: tuple[int, ...] | None = None,
    ) -> None:
        self.n_components = n_components
        self.t_scalar = t_scalar
        self.image_shape = image_shape

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Finds the mean and the basis. `y` is ignored."""
        X, stacked = _as_rows(X)
        rows = validate_data(self, X, dtype=np.float64, order="C", ensure_min_samples=2)
        shape = self._shape_of(rows, stacked)
        n_components = 1.0 if self.n_components is None else self.n_components
        if isinstance(n_components, bool) or not isinstance(n_components, numbers.Real):
            raise Error(f"n_components is {n_components!r}, but must be a count, a share or None")
        self._projection, variances = Projection.fit(
            _flat(rows), (*shape, 1)[:3], self.t_scalar, n_components
        )
        self._stacked = stacked is not None
        self._is_8_bit = _looks_8_bit(rows)
        self.image_shape_ = shape
        self.n_components_ = self._projection.dims
        self.explained_variance_ = variances[: self.n_components_]
        self.explained_variance_ratio_ = self.explained_variance_ / variances.sum()
        self.mean_ = self._projection.mean()
        self.components_ = self._projection.components().reshape(-1, rows.shape[1])
        self._n_features_out = len(self.components_)
        return self

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The features Uᴴ(y − m), in a row for each image and in the order of `components_`."""
        check_is_fitted(self)
        X, stacked = _as_rows(X)
        if stacked is not None and (*stacked, 1)[:3] != (*self.image_shape_, 1)[:3]:
            raise PictureError(
                f"the images are {stacked}, but those fitted were {self.image_shape_}"
            )
        # The native code reads these types in place, and finds NaN and infinity as it goes.
        types = [np.float64, np.float32, np.uint8]
        rows = validate_data(self, X, reset=False, dtype=types, order="C", ensure_all_finite=False)
        return self._projection.transform(_flat(rows)).reshape(len(rows), -1)

    def inverse_transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The images that these features stand for: a stack if `fit` had one, or else flat rows."""
        check_is_fitted(self)
        features = check_array(X, dtype=np.float64, order="C")
        if features.shape[1] != self._n_features_out:
            raise Error(f"X has {features.shape[1]} columns, but must have {self._n_features_out}")
        shape = self.image_shape_ if self._stacked else (-1,)
        return self._projection.inverse_transform(_flat(features)).reshape(len(features), *shape)

    def to_model(
        self,
        *,
        value_range: tuple[float, float] | None = None,
        tables: Literal["i16", "f32"] = "i16",
    ) -> Model:
        """The `paper` model that computes these features on a device.

        A device's pixels run from 0 to 255. Unless the training images' did too, `value_range` must
        give the values of black and white, and the device's features are these times
        255 / (white − black).
        """
        check_is_fitted(self)
        if value_range is None and not self._is_8_bit:
            raise Error(
                "the training images were not 8-bit pixels; give the values of black and white, "
                "as in value_range=(0, 1)"
            )
        return self._projection.to_model(tables, (0, 255) if value_range is None else value_range)

    def _shape_of(self, rows: NDArray[Any], stacked: tuple[int, ...] | None) -> tuple[int, ...]:
        if self.image_shape is None:
            if stacked is None and self.t_scalar != "1x1":
                warnings.warn(
                    "X is flat and there is no image_shape, so each row is taken as an image one "
                    "pixel high; give image_shape=(height, width), or (1, -1) for signals",
                    stacklevel=3,
                )
            return stacked or (1, rows.shape[1])
        try:
            shape = rows[0].reshape(self.image_shape).shape
        except ValueError:
            shape = ()
        if len(shape) not in (2, 3) or stacked not in (None, shape):
            raise PictureError(
                f"image_shape is {self.image_shape}, which is not the height, width and perhaps "
                f"channels of X's images of shape {stacked or rows.shape[1:]}"
            )
        return tuple(shape)


def _as_rows(X: Any) -> tuple[Any, tuple[int, ...] | None]:
    """Flattens a stack, and gives the shape of its images. Tables stay as they are."""
    ndim = len(X.shape) if hasattr(X, "shape") else np.asarray(X).ndim
    if ndim <= 2:
        return X, None
    stack = np.asarray(X)
    if ndim > 4:
        raise PictureError(f"X's shape is {stack.shape}, but a stack of images has 3 or 4 axes")
    return stack.reshape(len(stack), math.prod(stack.shape[1:])), stack.shape[1:]


def _flat(rows: NDArray[Any]) -> NDArray[Any]:
    return np.require(rows, requirements=["C", "A"]).ravel()


def _looks_8_bit(rows: NDArray[np.float64]) -> bool:
    """Whether the values are whole numbers up to 255, and not only zeros and ones."""
    return bool(rows.min() >= 0 and 1 < rows.max() <= 255 and (rows == rows.astype(np.uint8)).all())
