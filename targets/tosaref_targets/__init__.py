"""Adapters between tosaref and implementations of TOSA. docs/targets.md says how to write one."""

from ._outcomes import Refused, Stage, Unsupported
from ._target import Target
from ._tensors import Tensor
from ._test import Test

__all__ = ["Refused", "Stage", "Target", "Tensor", "Test", "Unsupported"]
