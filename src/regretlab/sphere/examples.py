"""Online classification: the target is an example's features times its label."""

import csv
import io
import math
import re

import numpy as np

from regretlab.core.errors import InputError, under, unknown
from regretlab.core.fingerprint import Memo
from regretlab.core.options import Count, DataFile, File, Texts
from regretlab.core.schedule import split
from regretlab.core.types import Array
from regretlab.sphere.environments import Targets
from regretlab.sphere.interface import targets

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-"}
_read = Memo()


@targets("csv", dimension=True)
def from_csv(
    horizon: int,
    file: DataFile,
    label: str = "label",
    features: Texts | None = None,
    standardise: bool = False,
    steps: Count = 1_000_000,
) -> Targets:
    """The rows of a CSV file, cycled in order over at most `steps` equal runs."""
    with under("file"):
        key = (file.digest, label, str(features))
        if key not in _read:
            _read[key] = read_examples(file, label, features)
        values, signs, lines = _read[key]
        values = _standardised(values) if standardise else values
        for line in lines[~values.any(axis=1)]:
            raise InputError(f"{file.name}, row {line}: every feature column is zero")
    if len(values) > steps:
        raise InputError(f"{steps} runs would leave out some of the {len(values)} rows", "steps")
    return split(horizon, repeat=min(horizon, steps)), signs[:, None] * values


@targets(dimension=30)
def breast_cancer(horizon: int, steps: Count = 1_000_000) -> Targets:
    """Breast Cancer Wisconsin (Diagnostic), by Wolberg, Mangasarian and Street, standardised."""
    from sklearn.datasets import load_breast_cancer

    values, labels = load_breast_cancer(return_X_y=True)
    vectors = (2 * labels[:, None] - 1) * _standardised(values)
    return split(horizon, repeat=min(horizon, steps)), vectors


def _standardised(values: Array) -> Array:
    varies = np.ptp(values, axis=0) > 0
    return varies * (values - values.mean(axis=0)) / np.where(varies, values.std(axis=0), 1)


def read_examples(file: File, label: str, features: list[str] | None) -> tuple[Array, ...]:
    """The features, the labels as -1 and +1, and each example's row number in the file."""
    header, rows, delimiter = _table(file, label)
    chosen = _feature_columns(file, header, rows, label, features)
    label_column = [name.casefold() for name in header].index(label.casefold())
    # Spreadsheets that separate with semicolons write 0,5; a point anywhere shows otherwise.
    decimal_comma = delimiter == ";" and not any(
        "." in row[column] for row in rows.values() for column in chosen
    )
    values, labels, classes = [], [], dict[str, None]()
    for line, row in rows.items():
        for column in [*chosen, label_column]:
            where = f"{file.name}, row {line}, column {header[column]!r}"
            text = row[column]
            if text.casefold() in _MISSING and (column != label_column or text != "-"):
                raise InputError(f"{where}: the value is missing")
            number = _number(text.replace(",", ".") if decimal_comma else text)
            if column != label_column:
                if number is None:
                    raise InputError(
                        f"{where}: {text!r} is not a number"
                        " (to leave a column out, list `features`)"
                    )
                values.append(number)
                continue
            labels.append(text.casefold() if number is None else repr(number))
            if labels[-1] not in classes and len(classes) == 2:
                raise InputError(
                    f"{where}: {text!r} is a third label, after {' and '.join(classes)}"
                )
            classes[labels[-1]] = None
    if len(classes) < 2:
        raise InputError(f"{file.name}, column {label!r}: needs examples of two labels")
    signs = np.where(np.array(labels) == max(classes), 1.0, -1.0)
    return np.reshape(values, (len(rows), -1)), signs, np.array(list(rows))


def _number(text: str) -> float | None:
    try:
        number = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _table(file: File, label: str) -> tuple[list[str], dict[int, list[str]], str]:
    """The header is the first row that names the label column. That also tells the delimiter."""
    try:
        text = file.content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file.name} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    for delimiter in ",;\t":
        for line, header in _rows(file, text, delimiter, strict=False).items():
            if len(header) > 1 and label.casefold() in map(str.casefold, header):
                rows = _rows(file, text, delimiter, strict=True)
                below = {n: row for n, row in rows.items() if n > line and any(row)}
                for n, row in below.items():
                    if any(row[len(header) :]):
                        raise InputError(f"{file.name}, row {n}: more columns than the header")
                    row += [""] * (len(header) - len(row))
                return header, below, delimiter
    names = re.findall(r'[^,;\t"\r]+', text.partition("\n")[0])
    raise InputError(f"{file.name}: {unknown('label column', label, map(str.strip, names))}")


def _rows(file: File, text: str, delimiter: str, strict: bool) -> dict[int, list[str]]:
    """Strictly read, an unclosed quote is an error instead of swallowing the rows below it."""
    lines, rows = io.StringIO(text, newline=""), dict[int, list[str]]()
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
            rows[len(rows) + 1] = [cell.strip() for cell in row]
    except csv.Error as error:
        raise InputError(f"{file.name}, row {len(rows) + 1}: check its quotes ({error})") from None
    return rows


def _feature_columns(
    file: File, header: list[str], rows: dict[int, list[str]], label: str, names: list[str] | None
) -> list[int]:
    for column, name in enumerate(header):
        if name and name.casefold() in map(str.casefold, header[:column]):
            raise InputError(f"{file.name}: two columns are named {name!r}")
        if not name and names is None and any(row[column] for row in rows.values()):
            raise InputError(
                f"{file.name}, column {column + 1} has no name; remove it or list `features`"
            )
    available = [name for name in header if name and name.casefold() != label.casefold()]
    for name in names or ():
        if name not in available:
            raise InputError(f"{file.name}: {unknown('feature column', name, available)}")
    if not (names or available):
        raise InputError(f"{file.name} has no feature column")
    return [header.index(name) for name in names or available]
