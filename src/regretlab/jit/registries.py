# mypy: disable-error-code="attr-defined"
"""Loads what Numba knows of Python and NumPy, which takes as long as compiling a small kernel."""

import importlib
from typing import Any

from numba.np import linalg


def load(context: Any) -> None:
    """Numba would import SciPy's algebra just to see that it is there. It does again to use it."""
    check, linalg.ensure_blas = linalg.ensure_blas, lambda: None
    try:
        importlib.import_module("numba.np.arraymath")
    finally:
        linalg.ensure_blas = check
    context.refresh()
