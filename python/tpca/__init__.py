"""Tensorial PCA for scikit-learn, and an image codec for microcontrollers that learns its scene."""

from typing import TYPE_CHECKING

from ._native import VERSION as _VERSION
from ._native import (
    Camera,
    Error,
    LimitError,
    Model,
    ModelError,
    PictureError,
    Received,
    Receiver,
    StreamError,
    train,
)

__all__ = [
    "TPCA",
    "Camera",
    "Error",
    "LimitError",
    "Model",
    "ModelError",
    "PictureError",
    "Received",
    "Receiver",
    "StreamError",
    "train",
]
__version__ = _VERSION

if TYPE_CHECKING:
    from ._estimator import TPCA
else:
    # Importing scikit-learn takes about a second, and neither the codec nor the command needs it.
    def __getattr__(name: str) -> object:
        if name != "TPCA":
            raise AttributeError(f"module 'tpca' has no attribute {name!r}")
        from ._estimator import TPCA

        return TPCA
