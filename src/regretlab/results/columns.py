"""A cell's settings as flat columns, such as `loss` and `loss.width`."""

import math
from fractions import Fraction
from typing import Any

COMPUTED = ("L", "B", "gamma", "eta", "rho", "V", "sum_a", "delta", "beta", "D", "nu")


def column_values(settings: dict[str, Any]) -> dict[str, Any]:
    columns = {}
    for key, value in settings.items():
        for option, item in value.items() if isinstance(value, dict) else [("name", value)]:
            item = item[0] if isinstance(item, list) and len(item) == 1 else item
            columns[key if option == "name" else f"{key}.{option}"] = item
    return columns


def _same(value: Any, wanted: Any) -> bool:
    try:
        return math.isclose(value, Fraction(wanted))
    except (TypeError, ValueError, ArithmeticError):
        return bool(value == wanted)


def matches(columns: dict[str, Any], where: dict[str, list[Any]]) -> bool:
    """A cell that lacks a column is not filtered by it."""
    return all(
        key not in columns or any(_same(columns[key], value) for value in wanted)
        for key, wanted in where.items()
    )
