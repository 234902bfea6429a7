"""Takes the place of Arm's module once tosaref.compat.install() has put this on the path.

This folder has no __init__.py, so the rest of Arm's tosa_tools is still found.
"""

from tosaref import compat

compat._stand_in_for(__name__)
