"""Work on columns of text at the cost of their distinct values, not of their rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from occupancy.arrays import Flags, Ints


def texts(distinct: Sequence[str], codes: Ints) -> "pd.Categorical[str]":
    """A column of the text that each code points to. Its codes sort as its text does."""
    merged, categories = pd.factorize(np.array(distinct, object), sort=True)
    kind: Any = pd.CategoricalDtype(pd.Series(categories, dtype=object))
    return pd.Categorical.from_codes(merged[codes], dtype=kind, validate=False)


def text_columns(distinct: Iterable[Sequence[str]], codes: Ints) -> "list[pd.Categorical[str]]":
    """As `texts`, where each code points to several texts: a column for each of them."""
    return [texts(column, codes) for column in zip(*distinct, strict=True)]


def as_unsorted_texts(cells: "Sequence[str] | pd.Series[str]") -> "pd.Categorical[str]":
    """Cells as categories, left unsorted to save time: the column may never be used."""
    codes, different = pd.factorize(np.asarray(cells, object))
    kind: Any = pd.CategoricalDtype(pd.Series(different, dtype=object))
    return pd.Categorical.from_codes(codes, dtype=kind, validate=False)


def constant(text: str, rows: int) -> "pd.Categorical[str]":
    return texts([text], np.zeros(rows, np.int8))


def mapped(column: pd.Series, change: Callable[[str], str]) -> "pd.Categorical[str]":
    cells = column.cat.categories.tolist()
    changed = list(map(change, cells))
    if changed == cells and column.cat.categories.is_monotonic_increasing:
        return pd.Categorical(column)
    return texts(changed, column.array.codes)


def where(column: pd.Series, test: Callable[[str], object]) -> Flags:
    passed = np.fromiter(map(bool, map(test, column.cat.categories.tolist())), bool)
    return passed[column.cat.codes.to_numpy()]


def either(first: pd.Series, second: "pd.Series | pd.Categorical[str]") -> "pd.Categorical[str]":
    """Each row's first text, or its second where the first is empty."""
    other, own = pd.Categorical(second), first.cat.categories.tolist()
    codes = np.where(first == "", other.codes.astype(int) + len(own), first.cat.codes)
    return texts([*own, *other.categories], codes)


def is_empty(column: pd.Series) -> bool:
    return not any(column.cat.categories)


def group_numbers(table: pd.DataFrame, names: Iterable[str]) -> Ints:
    """One number for each combination of values, in order of first appearance."""
    key, span = np.zeros(len(table), np.int64), 1
    for name in names:
        column = table[name]
        codes = (column.cat.codes if column.dtype == "category" else column).to_numpy(np.int64)
        lowest = int(codes.min(initial=0))
        size = int(codes.max(initial=0)) - lowest + 1
        if span * size >= 2**62:
            key, span = pd.factorize(key)[0], len(table)
        key, span = key * size + codes - lowest, span * size
    return pd.factorize(key)[0]


def first_rows(groups: Ints) -> Ints:
    """Where each group first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))


def distinct(table: pd.DataFrame, names: Sequence[str]) -> tuple[list[tuple[Any, ...]], Ints]:
    """The combinations of values that occur, and which of them each row has."""
    if all(table[n].dtype == "category" and len(table[n].cat.categories) == 1 for n in names):
        only = tuple(table[name].cat.categories[0] for name in names)  # absent columns, mostly
        return [only][: len(table)], np.zeros(len(table), np.intp)
    groups = group_numbers(table, names)
    first = table[list(names)].iloc[first_rows(groups)]
    return list(zip(*(first[name].tolist() for name in names), strict=True)), groups


def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Tables with the same columns, one below the other, with categories kept."""
    tables = [table for table in tables if len(table)] or tables[:1]
    if len(tables) == 1:
        return tables[0].reset_index(drop=True)
    return pd.DataFrame(
        {
            name: union_categoricals([table[name] for table in tables], sort_categories=True)
            if tables[0][name].dtype == "category"
            else np.concatenate([table[name] for table in tables])
            for name in tables[0]
        }
    )


def exploded(table: pd.DataFrame, codes: Ints, sizes: Sequence[int]) -> tuple[pd.DataFrame, Ints]:
    """Repeat each row once for each part of its value.

    `codes` give each row's value, and `sizes` each value's number of parts. Also returns the part
    that each new row stands for, numbered through all the values' parts.
    """
    counts = np.array(sizes, int)
    first_parts = counts.cumsum() - counts
    if (counts == 1).all():
        return table, first_parts[codes]
    rows = np.repeat(np.arange(len(table)), counts[codes])
    within = np.arange(len(rows)) - np.searchsorted(rows, rows)
    return table.iloc[rows].reset_index(drop=True), first_parts[codes[rows]] + within
