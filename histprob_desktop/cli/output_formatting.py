"""Prints JSON and aligned tables for the commands."""

import json
from collections.abc import Sequence


def print_json(data: object) -> None:
    print(json.dumps(data, allow_nan=False))


def table_text(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
