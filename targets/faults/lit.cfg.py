"""Each test here fails for as long as its fault exists. To run them: lit targets/faults"""

import os
from typing import Any

import lit.formats

config: Any = globals()["config"]
config.name = "faults"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.test_exec_root = os.path.join(os.path.dirname(__file__), "../../build/faults")
config.environment["PATH"] = os.environ["PATH"]
