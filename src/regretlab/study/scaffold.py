"""Writes the starter study of `regretlab init`."""

from pathlib import Path

from regretlab.core.errors import InputError
from regretlab.core.sources import PACKAGE
from regretlab.study.schema import schema_text

_FILES = {
    "config.yaml": "config.yaml",
    "conjectures.py": "conjectures.py",
    ".github/workflows/regretlab.yml": "workflow.yml",
}


def write_starter(folder: Path) -> list[Path]:
    contents = {
        folder / name: (PACKAGE / "starter" / source).read_bytes()
        for name, source in _FILES.items()
    }
    contents[folder / "config.schema.json"] = schema_text().encode()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    for path in contents:
        if path.exists():
            raise InputError(f"{path} already exists; nothing was written")
    if not (folder / ".gitignore").exists():
        contents[folder / ".gitignore"] = b".snakemake/\n__pycache__/\n/results/\n"
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return list(contents)
