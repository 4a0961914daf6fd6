"""Online classification: the target is an example's features times its label."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import numpy as np

from regretlab.core.datafile import File
from regretlab.core.errors import InputError, under
from regretlab.core.fingerprint import Memo
from regretlab.core.options import Count, DataFile, Text, Texts
from regretlab.core.schedule import split
from regretlab.core.table import read_table
from regretlab.core.types import Array
from regretlab.sphere import labelled
from regretlab.sphere.interface import targets
from regretlab.sphere.target_schedules import Targets

_read = Memo()


def _by_value(steps: int, **reading: Any) -> dict[str, Any]:
    """The file and the options for reading it matter only through the examples that they give."""
    vectors = _examples(**reading)
    digest = hashlib.sha256(str(vectors.shape).encode() + vectors.astype("<f8").tobytes())
    return {"file": digest.hexdigest(), "standardise": reading["standardise"], "steps": steps}


@targets("csv", title="Targets from a file", dimension=True, spec=_by_value)
def from_csv(
    horizon: int,
    file: DataFile,
    label: str = labelled.DEFAULT_LABEL,
    features: Texts | None = None,
    standardise: bool = False,
    steps: Count = 1_000_000,
    decimal: Literal[".", ","] | None = None,
    positive: Text | None = None,
) -> Targets:
    """The rows of a CSV file, cycled in order over at most `steps` equal runs."""
    vectors = _examples(file, label, features, standardise, decimal, positive)
    if len(vectors) > steps:
        raise InputError(f"{steps} runs would leave out some of the {len(vectors)} rows", "steps")
    return split(horizon, repeat=min(horizon, steps)), vectors


@targets(title="Breast cancer data", dimension=30)
def breast_cancer(horizon: int, steps: Count = 1_000_000) -> Targets:
    """Breast Cancer Wisconsin (Diagnostic), by Wolberg, Mangasarian and Street, standardised."""
    path = Path(__file__).parent / "data" / "breast-cancer.csv"
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    vectors = (2 * table[:, -1:] - 1) * _standardised(table[:, :-1])
    return split(horizon, repeat=min(horizon, steps)), vectors


def _examples(
    file: File,
    label: str,
    features: list[str] | None,
    standardise: bool,
    decimal: str | None,
    positive: str | None,
) -> Array:
    """Each row's features times its label."""
    key = (file.digest, label, str(features), standardise, decimal, positive)
    if key in _read:
        return _read[key]
    with under("file"):
        table = read_table(file, label)
        label_at = labelled.label_column(table, label)
        values = table.numbers(labelled.feature_columns(table, label_at, features), decimal)
        signs = labelled.signs(table, label_at, positive)
        if positive is None:  # the axes are ours to choose, so the columns' order need not matter
            values = values[:, np.lexsort(values[::-1])]
        values = _standardised(np.ascontiguousarray(values)) if standardise else values
        for row in np.flatnonzero(~values.any(axis=1)):
            problem = "equals its mean" if standardise else "is zero"
            place = f"{file.name}, row {table.row_numbers[row]}"
            raise InputError(f"{place}: every feature column {problem}")
    if positive is None:  # nor need it matter which label is called what
        signs *= np.sign(values[0][np.flatnonzero(values[0])[0]])
    _read[key] = np.ascontiguousarray(signs[:, None] * values + 0.0)  # the sum turns -0 into 0
    return _read[key]


def _standardised(values: Array) -> Array:
    varies = np.ptp(values, axis=0) > 0
    return varies * (values - values.mean(axis=0)) / np.where(varies, values.std(axis=0), 1)
