"""The store under `results/store`: results addressed by a digest of what made them."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from regretlab.core.errors import InputError
from regretlab.core.types import Record
from regretlab.pipeline import files
from regretlab.pipeline.files import STORE, WORK
from regretlab.results.outcome import FORMAT, require_known_format

_PIECE = re.compile(r"(\d+)-(\d+)\.npz")
_STORED = re.compile(r"simulate/[0-9a-f]{20}/\d+-\d+\.npz|[a-z]+/[0-9a-f]{20}\.zip")
_SCRATCH = re.compile(r"([a-z]+/)?[0-9a-f]{20,32}\.(job|done|error|part)|dag\.json")


class Store:
    def __init__(self, out: Path = Path()) -> None:
        self.out = out

    def lock(self) -> FileLock:
        """Keeps two runs apart. The operating system frees it however its holder ends."""
        (self.out / STORE).mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.out / STORE / "lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            problem = (
                f"another run is using {self.out.resolve()}; wait for it, or use another --out"
            )
            raise InputError(problem) from None
        marker = self.out / STORE / "format"
        if not marker.exists():
            files.write(marker, b"%d\n" % FORMAT, marker.with_suffix(".part"))
        found = marker.read_text().strip()
        require_known_format(int(found) if found.isdigit() else found, self.out / STORE)
        return lock

    @staticmethod
    def runs_folder(key: str) -> Path:
        return STORE / "simulate" / key

    @staticmethod
    def piece_path(key: str, replicates: range) -> Path:
        return Store.runs_folder(key) / f"{replicates.start}-{replicates.stop}.npz"

    def pieces(self, key: str) -> list[range]:
        found = (_PIECE.fullmatch(f.name) for f in (self.out / self.runs_folder(key)).glob("*.npz"))
        ranges = [range(int(match[1]), int(match[2])) for match in found if match]
        return sorted(ranges, key=lambda piece: (piece.start, piece.stop))

    def missing(self, key: str, count: int) -> list[range]:
        gaps, covered = [], 0
        for piece in [*self.pieces(key), range(count, count)]:
            if covered < min(piece.start, count):
                gaps.append(range(covered, min(piece.start, count)))
            covered = max(covered, piece.stop)
        return gaps

    def load(self, key: str, count: int) -> Record:
        """The first `count` replicates. Pieces may overlap: a replicate is the same in each."""
        if self.missing(key, count):
            raise OSError(f"{self.runs_folder(key)} lost some replicates during the run")
        parts, covered = [], 0
        for piece in self.pieces(key):
            if covered < min(piece.stop, count):
                rows = slice(covered - piece.start, count - piece.start)
                members = files.unpack(self.out / self.piece_path(key, piece))
                parts.append(
                    {name[:-4]: np.load(io.BytesIO(v))[rows] for name, v in members.items()}
                )
                covered = piece.stop
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _matching(self, folder: Path, pattern: re.Pattern[str]) -> Iterator[Path]:
        for path in sorted((self.out / folder).rglob("*")):
            if pattern.fullmatch(path.relative_to(self.out / folder).as_posix()):
                yield path

    def clear_work(self) -> None:
        for path in self._matching(WORK, _SCRATCH):
            path.unlink(missing_ok=True)

    def remove_all_but(self, in_use: set[Path], replicates: dict[Path, int]) -> tuple[int, int]:
        """Returns the count and bytes freed. Files that are not named like ours are left alone."""
        sizes = []
        for path in self._matching(STORE, _STORED):
            relative, piece = path.relative_to(self.out), _PIECE.fullmatch(path.name)
            if relative in in_use or (piece and int(piece[1]) < replicates.get(relative.parent, 0)):
                continue
            sizes.append(path.stat().st_size)
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
        return len(sizes), sum(sizes)
