"""Giving raw records a shape's columns and types."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from kgprep.readers.classes import with_class_names
from kgprep.readers.shape import STRING, STRINGS, Shape
from kgprep.readers.values import infer, tidy, to_type
from kgprep.store.types import cast_column, plain_type

MAX_COLUMNS = 2000

Records: TypeAlias = pa.Table | list[dict[str, Any]]


@dataclass
class Conformed:
    table: pa.Table
    bad: dict[int, tuple[str, str]]  # row: the reason to count, and what exactly is wrong


def column_names(records: Records) -> list[str]:
    return list(
        dict.fromkeys(chain.from_iterable(records) if isinstance(records, list) else records.column_names)
    )


def record_at(records: Records, row: int) -> Any:
    return records[row] if isinstance(records, list) else records.slice(row, 1).to_pylist()[0]


def conform(records: Records, names: list[str], shape: Shape, bound: Mapping[str, str]) -> Conformed:
    bad: dict[int, tuple[str, str]] = {}

    def on_bad(name: str, row: int, detail: str) -> None:
        bad.setdefault(row, (f"bad {name}", f"'{name}' {detail}"))

    def raw(name: str) -> Any:
        if isinstance(records, list):
            return [record.get(name) for record in records]
        return records.column(records.column_names.index(name))

    columns = {}
    for field in shape.fields:
        if field.name in bound:
            is_words = field.type in (STRING, STRINGS) and not isinstance(records, list)
            values = with_class_names(records, bound[field.name]) if is_words else raw(bound[field.name])
            column = to_type(values, field.type, partial(on_bad, field.name))
            columns[field.name] = column if field.verbatim else tidy(column)
        else:
            columns[field.name] = pa.nulls(len(records), field.type)
        if field.required and columns[field.name].null_count:
            for row in np.flatnonzero(np.asarray(columns[field.name].is_null())).tolist():
                bad.setdefault(row, (f"no {field.name}", f"this record has no '{field.name}'"))
    if shape.carry:
        for name in names:
            if name not in bound.values():
                column = raw(name)
                if isinstance(column, list):
                    column = infer(column, partial(on_bad, name))
                # With text=body, a column that is itself called "text" must not be lost.
                carried_name = f"input_{name}" if name in columns else name
                columns[carried_name] = cast_column(column, plain_type(column.type))
    return Conformed(pa.table(columns), bad)
