"""Digests of regretlab's own files, for modules too slow to import just to fingerprint them."""

import ast
import functools
import hashlib
import importlib.util
import re
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
# Every job asks what some hundred modules import, and parsing them whole is ten times as slow.
_OWN_IMPORT = re.compile(
    r"^ *((?:from (?:\.|regretlab)[\w.]* import|import regretlab)(?: \([^)]*\)|.*))", re.MULTILINE
)


@functools.cache
def _file(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split(".")[1:])
    return next((f for f in (stem.with_suffix(".py"), stem / "__init__.py") if f.is_file()), None)


def statements(node: ast.AST) -> Iterator[ast.AST]:
    """Every statement under a node, at any depth. Skipping expressions makes this quick."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield child
            yield from statements(child)


def imported_names(tree: ast.Module, package: str) -> Iterator[str]:
    """What a module of this package imports. `from a import b` gives a and a.b."""
    for node in statements(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)


@functools.cache
def _content(file: Path) -> bytes:
    """A module's text. A package's comes with the files in its folder `templates`."""
    templates = sorted(file.parent.glob("templates/*.j2")) if file.stem == "__init__" else []
    return b"".join(one.read_bytes() for one in (file, *templates))


@functools.cache
def _imports(file: Path) -> list[Path]:
    package = ".".join(file.parent.relative_to(PACKAGE.parent).parts)
    text = file.read_text(encoding="utf-8")
    try:
        tree = ast.parse("\n".join(_OWN_IMPORT.findall(text)))
    except SyntaxError:  # a sentence in a docstring may begin like an import
        tree = ast.parse(text)
    names = imported_names(tree, package)
    own = (name for name in names if name.partition(".")[0] == "regretlab")
    return [found for found in dict.fromkeys(map(_file, own)) if found]


def _digest(files: list[Path]) -> str:
    return hashlib.sha256(b"".join(_content(file) for file in sorted(files))).hexdigest()[:20]


@functools.cache
def source_digest(module: str) -> str:
    """Covers the module and everything of regretlab's that it imports."""
    if module == "regretlab":
        return _digest(list(PACKAGE.rglob("*.py")))
    files = [found for found in [_file(module)] if found]
    seen = set(files)
    for file in files:  # grows
        files += [found for found in _imports(file) if found not in seen]
        seen.update(_imports(file))
    return _digest(files)


def shipped() -> Path:
    """The folder with the Snakefile and the shipped study: in the wheel, or the checkout."""
    return PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent.parent
