"""Reads a table of text cells from a file that a spreadsheet or a script wrote."""

import contextlib
import csv
import itertools
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regretlab.core.collector import without_collecting
from regretlab.core.datafile import File
from regretlab.core.errors import InputError
from regretlab.core.types import Array

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-"}
_FAILED_FORMULAS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_TRUTHS = {"true": 1.0, "false": 0.0}
_DELIMITERS = "\t;,| "  # where several fit, the first wins: a comma may be part of a number
_ROWS_TO_INSPECT = 200
_LINE = re.compile(r".+\n?|\n")
# For each decimal mark, a number whose thousands are set apart.
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?"),
}


def number(text: str, decimal: str) -> float | None:
    """The finite number that a cell holds, given the decimal mark, or None."""
    text = text.replace("\N{MINUS SIGN}", "-")
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-+\d{decimal}]", "", text)
    elif decimal == "," and "." in text:
        return None
    try:
        value = float(text.replace(decimal, "."))
    except ValueError:
        return _TRUTHS.get(text.casefold())
    return value if math.isfinite(value) else None


def is_number(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING or text.casefold() in _FAILED_FORMULAS


def counts_up(cells: list[str]) -> bool:
    """Whether the cells are consecutive whole numbers, as row numbers are."""
    if not cells[0].isdecimal():
        return False
    return cells == [str(int(cells[0]) + row) for row in range(len(cells))]


def folded(text: str) -> str:
    """A name without its letter case, and with one spelling for each accent."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


@dataclass(frozen=True)
class Table:
    """Rows of equal length. Without a header row, the columns are named 1, 2, 3 and so on."""

    file_name: str
    delimiter: str
    has_header: bool
    names: list[str]
    rows: list[list[str]]
    row_numbers: list[int]

    def column(self, column: int) -> list[str]:
        return [row[column] for row in self.rows]

    def place(self, row: int, column: int) -> str:
        name = repr(self.names[column]) if self.has_header else column + 1
        return f"{self.file_name}, row {self.row_numbers[row]}, column {name}"

    def numbers(self, columns: list[int], decimal: str | None, option: str = "features") -> Array:
        """These columns' values. Unless it is given, the decimal mark is the one that fits all.

        `option` is where a config lists the columns that it wants.
        """
        cells = [row[column] for row in self.rows for column in columns]

        def place(cell: int) -> str:
            row, column = divmod(cell, len(columns))
            return self.place(row, columns[column])

        marks = [decimal] if decimal else [".", ","]
        if not decimal and self.delimiter == "," and not any("," in cell for cell in cells):
            marks = ["."]
        readings = [_leading_numbers(cells, mark) for mark in marks]
        complete = [reading for reading in readings if len(reading) == len(cells)]
        if not complete:
            stuck = max(map(len, readings))
            problem = _why_no_number(cells[stuck], option)
            row = self.rows[stuck // len(columns)]
            if not any(is_number(cell.removesuffix("%").strip()) for cell in row):
                problem += "; if this row holds only units or a note, remove it"
            raise InputError(f"{place(stuck)}: {problem}")
        disputed = np.flatnonzero(complete[0] != complete[-1])
        if len(disputed):
            cell = int(disputed[0])
            raise InputError(
                f"{place(cell)}: {cells[cell]!r} is ambiguous. It is {complete[0][cell]:.15g} with"
                f" a decimal point and {complete[1][cell]:.15g} with a decimal comma; say which"
                " with `decimal: '.'` or `decimal: ','`"
            )
        return complete[0].reshape(len(self.rows), len(columns))


def _leading_numbers(cells: list[str], decimal: str) -> Array:
    """The cells as numbers, up to the first that is none."""
    if decimal == "." or not any("." in cell for cell in cells):
        # Most tables hold only what Python reads as a number, which is ten times as quick.
        with_points = cells if decimal == "." else (cell.replace(",", ".") for cell in cells)
        with contextlib.suppress(ValueError):
            plain = np.fromiter(map(float, with_points), float, len(cells))
            if np.isfinite(plain).all():
                return plain
    values = (number(cell, decimal) for cell in cells)
    return np.fromiter(itertools.takewhile(lambda value: value is not None, values), float)


def _why_no_number(text: str, option: str) -> str:
    if is_missing(text):
        return "the value is missing"
    if text.endswith("%") and is_number(text[:-1].strip()):
        return f"{text!r} is a percentage; save the cells as plain numbers, such as 0.5 for 50%"
    if is_number(text):
        return f"{text!r} has another decimal mark than the one that the table is read with"
    return f"{text[:60]!r} is not a number (to leave a column out, list `{option}`)"


@without_collecting()
def read_table(file: File, name: str | None) -> Table:
    """The header is the first row with a column of this name. Titles above it are skipped."""
    name = name or "1"  # a number names no row, so the header is then told by its looks
    text = re.sub(r"\A# ", "", file.text)  # NumPy writes the header as a comment
    delimiter = max(_DELIMITERS, key=lambda delimiter: _fit(file, text, delimiter, name))
    rows = dict(_rows(file, text, delimiter, strict=True))
    wide = [at for at, row in rows.items() if any(row[1:])]
    if not wide:
        problem = "needs at least two columns" if rows else "is empty"
        raise InputError(f"{file.name} {problem}")
    # A number may as well be a value, so it does not show which row is the header.
    naming = (at for at in wide[:_ROWS_TO_INSPECT] if _names(rows[at], name))
    header = None if is_number(name) else next(naming, None)
    if header is None and _is_header(rows[wide[0]], rows[wide[:2][-1]]):
        header = wide[0]
    start = wide[0] if header is None else header + 1
    names = rows[header] if header else [str(i + 1) for i in range(_width(rows[start]))]
    while header is None and start - 1 in rows and is_number(rows[start - 1][0]):
        start -= 1  # a lone number is no title, but a row with values missing
    body = {at: row for at, row in rows.items() if at >= start}
    if not body:
        raise InputError(f"{file.name} has no rows below its header")
    if header and _has_row_names(list(body.values()), len(names)):
        names = ["", *names]
    if len(names) * len(body) > 2 * len(text):  # too many to fill up
        raise InputError(f"{file.name}: most rows have fewer columns than the first")
    for at, row in body.items():
        if any(row[len(names) :]):
            first = "the header" if header else "the first row"
            raise InputError(f"{file.name}, row {at}: more columns than {first}")
        row += [""] * (len(names) - len(row))
    return Table(file.name, delimiter, header is not None, names, list(body.values()), list(body))


def _has_row_names(rows: list[list[str]], columns: int) -> bool:
    """R starts each row with its name or number, and gives that column no place in the header."""
    if any(_width(row) != columns + 1 for row in rows):
        return False
    first = [row[0] for row in rows]
    are_words = len(set(first)) == len(first) and not any(map(is_number, first))
    return are_words or (first[0] == "1" and counts_up(first))


def _rows(file: File, text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, with their numbers.

    Strictly read, an unclosed quote is an error instead of swallowing the rows below it.
    """
    lines = (line[0] for line in _LINE.finditer(text))  # without a copy of the text
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    at = 0
    try:
        for at, row in enumerate(reader, start=1):
            cells = list(map(str.strip, row))
            if any(cells):
                yield at, cells
    except csv.Error as error:
        if strict:
            raise InputError(f"{file.name}, row {at + 1}: check its quotes ({error})") from None


def _fit(file: File, text: str, delimiter: str, name: str) -> tuple[bool, bool]:
    """Whether this delimiter sets the name apart, and whether it divides most rows."""
    first = itertools.islice(_rows(file, text, delimiter, strict=False), _ROWS_TO_INSPECT)
    rows = [row for _, row in first]
    wide = [row for row in rows if len(row) > 1]
    may_name = delimiter != " " and not is_number(name)  # any title has spaces between its words
    return may_name and any(_names(row, name) for row in wide), 2 * len(wide) > len(rows)


def _names(row: list[str], name: str) -> bool:
    return folded(name) in map(folded, row)


def _width(row: list[str]) -> int:
    """Up to the last cell that holds anything."""
    return max(at + 1 for at, cell in enumerate(row) if cell)


def _is_header(row: list[str], below: list[str]) -> bool:
    """It has a word above a number, or counts from 0 as the columns of a bare DataFrame do."""
    filled = [cell for cell in row if cell]
    # A bare "0,1" may as well be values, unless an index has left the first cell empty.
    if len(filled) > (2 if row[0] else 1) and filled == [str(i) for i in range(len(filled))]:
        return True
    words = [not is_number(cell) and not is_missing(cell) for cell in row]
    return all(words) or any(
        word and is_number(cell) for word, cell in zip(words, below, strict=False)
    )
