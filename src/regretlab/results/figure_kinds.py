"""Finds the kinds of figure from the names of their files, so that Matplotlib is not imported."""

import functools

from regretlab.core.sources import PACKAGE

# The general kinds, then those of a family, then those of a source.
_FOLDERS = ("render/kinds", "*/figures", "papers/*/figures")


@functools.cache
def _modules() -> dict[str, str]:
    found: dict[str, str] = {}
    for folder in _FOLDERS:
        for file in PACKAGE.glob(f"{folder}/[a-z]*.py"):
            module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
            kind = file.stem.replace("_", "-")
            if kind in found:
                raise ImportError(f"{found[kind]} and {module} are both the figure kind {kind}")
            found[kind] = module
    return found


def kinds() -> tuple[str, ...]:
    """Every name that a figure's `kind` may be, in alphabetical order."""
    return tuple(sorted(_modules()))


def module_of(kind: str) -> str:
    """The name of the module whose `draw(view, ax)` draws this kind of figure.

    >>> module_of("trace")
    'regretlab.render.kinds.trace'
    """
    return _modules()[kind]
