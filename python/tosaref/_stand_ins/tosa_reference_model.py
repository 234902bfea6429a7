"""Takes the place of Arm's module once tosaref.compat.install() has put this on the path."""

from tosaref import compat

compat._stand_in_for(__name__)
