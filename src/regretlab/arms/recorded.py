"""Losses that were recorded in a file, with a row for each round and a column for each arm."""

import hashlib
import re
from typing import Any, Literal

import numpy as np

from regretlab.arms.interface import schedule
from regretlab.core.columns import number_columns
from regretlab.core.datafile import File
from regretlab.core.errors import InputError, under
from regretlab.core.fingerprint import Memo
from regretlab.core.options import DataFile, Texts
from regretlab.core.schedule import MAX_RUNS
from regretlab.core.table import Table, is_number, read_table
from regretlab.core.types import Array, Integers

_read = Memo()
_LIKE_A_LOSS = re.compile(r"0|0?[.,]\d+|1([.,]0*)?")
_LIKE_DIGITS = str.maketrans("OoIl", "0011")
_LONGEST_LOSS = 30


def _by_value(**reading: Any) -> dict[str, Any]:
    """The file and the options for reading it matter only through the losses that they give."""
    losses = _losses(**reading)
    digest = hashlib.sha256(str(losses.shape).encode() + losses.astype("<f8").tobytes())
    return {"file": digest.hexdigest()}


@schedule("csv", title="Losses from a file", periodic=True, spec=_by_value)
def from_csv(
    horizon: int,
    file: DataFile,
    columns: Texts | None = None,
    decimal: Literal[".", ","] | None = None,
) -> tuple[Integers, Array]:
    """A CSV file with a row for each round and a column for each arm. At its end it starts over."""
    losses = _losses(file, columns, decimal)
    return np.ones(len(losses), dtype=np.int64), losses


def _is_nearly_a_loss(name: str) -> bool:
    """It has letters that look like digits, or is one slip away from a loss with decimals."""
    if _LIKE_A_LOSS.fullmatch(name.translate(_LIKE_DIGITS)):
        return True
    mended = (
        name[:at] + meant + name[at + 1 :]
        for at in range(min(len(name), _LONGEST_LOSS))
        for meant in ("", "0", "." if at else "")
    )
    return any(_LIKE_A_LOSS.fullmatch(one) and re.search(r"[.,]\d", one) for one in mended)


def _refuse_mistyped_round(table: Table, chosen: list[int]) -> None:
    """A typo makes a first round look like a header, and the round would be dropped."""
    names = [table.names[column] for column in chosen]
    words = [name for name in names if not is_number(name)]
    if words and any(map(_LIKE_A_LOSS.fullmatch, names)):
        doubt = f"the first row has both a loss and {words[0][:60]!r}"
    elif words and all(map(_is_nearly_a_loss, names)):
        doubt = f"each cell of the first row is nearly a loss, as {words[0][:60]!r} is"
    else:
        return
    raise InputError(
        f"{doubt}, so it may be a header or a mistyped round; correct it, or name the arms under"
        " `columns`"
    )


def _losses(file: File, columns: list[str] | None, decimal: str | None) -> Array:
    key = (file.digest, str(columns), decimal)
    if key in _read:
        return _read[key]
    with under("file"):
        table = read_table(file, columns[0] if columns else None)
        if not table.has_header and table.rows[0] == ["0", "1"]:
            raise InputError(
                f"{file.name}, row {table.row_numbers[0]}: 0 and 1 may be the arms' names or their"
                " first losses; give the columns a header with names such as a and b"
            )
        chosen = number_columns(table, columns, "columns")
        if len(set(chosen)) < max(2, len(chosen)):
            raise InputError(f"{file.name} needs two columns or more, each for a different arm")
        if table.has_header and all(map(is_number, columns or [])):
            _refuse_mistyped_round(table, chosen)
        if len(table.rows) > MAX_RUNS:
            raise InputError(f"{file.name} has more than the limit of {MAX_RUNS:,} rows")
        losses = table.numbers(chosen, decimal, "columns")
        for row, at in np.argwhere((losses < 0) | (losses > 1)):
            problem = f"a loss lies in [0, 1], and {losses[row, at]:.15g} does not"
            if not columns and len(chosen) > 2:
                problem += " (to leave a column out, list `columns`)"
            raise InputError(f"{table.place(row, chosen[at])}: {problem}")
    _read[key] = losses + 0.0  # the sum turns -0 into 0
    return _read[key]
