"""A bit-exact reference model for TOSA.

model = tosaref.Model("net.tosa")
scores = model.run(picture)["scores"]
"""

from ._analysis import Analysis, Proof
from ._core import version as __version__
from ._errors import (
    Diagnostic,
    Error,
    GraphError,
    InternalError,
    NotRunError,
    OverflowWarning,
    UnpredictableError,
)
from ._graph import Operator, Region
from ._model import Model
from ._tensors import Outputs, TensorInfo, block_scaled, load_npy, save_hex, save_npy
from ._verify import FailingElement, Judgement, verify

__all__ = [
    "Analysis",
    "Diagnostic",
    "Error",
    "FailingElement",
    "GraphError",
    "InternalError",
    "Judgement",
    "Model",
    "NotRunError",
    "Operator",
    "Outputs",
    "OverflowWarning",
    "Proof",
    "Region",
    "TensorInfo",
    "UnpredictableError",
    "__version__",
    "block_scaled",
    "load_npy",
    "save_hex",
    "save_npy",
    "verify",
]
