"""Digests of regretlab's own files, for modules too slow to import just to fingerprint them."""

import functools
import hashlib
import re
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
_IMPORT = re.compile(r"^\s*from (regretlab[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def _file(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split(".")[1:])
    return next((f for f in (stem.with_suffix(".py"), stem / "__init__.py") if f.is_file()), None)


@functools.cache
def _read(file: Path) -> tuple[bytes, list[Path]]:
    """A module's text with its templates (NAME.*.j2 beside it), and the files that it imports."""
    text = file.read_text(encoding="utf-8")
    modules = []
    for module, names in _IMPORT.findall(text):
        modules += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    templates = sorted(file.parent.glob(f"{file.stem}.*.j2"))
    content = text.encode() + b"".join(template.read_bytes() for template in templates)
    return content, [found for found in map(_file, modules) if found]


def _digest(files: list[Path]) -> str:
    return hashlib.sha256(b"".join(_read(file)[0] for file in sorted(files))).hexdigest()[:20]


@functools.cache
def source_digest(module: str) -> str:
    """Covers the module and everything of regretlab's that it imports."""
    if module == "regretlab":
        return _digest(list(PACKAGE.rglob("*.py")))
    files = [found for found in [_file(module)] if found]
    for file in files:
        files += [found for found in dict.fromkeys(_read(file)[1]) if found not in files]
    return _digest(files)


def shipped() -> Path:
    """The folder with the Snakefile and the shipped study: in the wheel, or the checkout."""
    return PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent.parent
