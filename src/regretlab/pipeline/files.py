"""Files that are either whole or absent, whatever kills the writer."""

import io
import os
import uuid
import zipfile
from collections.abc import Mapping
from pathlib import Path

RESULTS = Path("results")
STORE = RESULTS / "store"
WORK = STORE / "work"
"""Holds only what one run needs: its job files, receipts and unfinished writes."""


def write(path: Path, content: bytes, scratch: Path | None = None) -> None:
    """Writes under a private name and renames, so that even an orphaned job does no harm."""
    scratch = scratch or WORK / f"{uuid.uuid4().hex}.part"
    for folder in (path.parent, scratch.parent):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with scratch.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def pack(members: Mapping[str, bytes | str]) -> bytes:
    """A task's files as one archive, so that they appear together or not at all."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def unpack(path: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except zipfile.BadZipFile:
        path.unlink()
        raise OSError(f"{path} was damaged, and has been removed; run again to remake it") from None
