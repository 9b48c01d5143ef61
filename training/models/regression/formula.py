"""From a table and a formula to observations. Formulas run code, so none comes from a file."""

import re
from itertools import compress

import numpy as np
import pandas as pd
from formulaic import Formula
from formulaic.errors import FormulaicError
from scipy import sparse

from occupancy.arrays import Flags, Floats
from occupancy.campus.directory import did_you_mean
from occupancy.errors import BadInput
from occupancy.terminal import some_names
from training.models.regression.design import INTERCEPT, Design, Observations

MAX_COLUMNS = 5000
_MAX_CENSORED = 1000
_OFFSET = re.compile(r"(?<![\w.])offset\(")


def observations(table: pd.DataFrame, formula: str, zero: str, weights: str | None) -> Observations:
    """The response and design matrices that a formula makes of a table.

    `offset(...)` and `factor(...)` are as in R, and so is a zero part after `|`.
    """
    response, tilde, terms = formula.partition("~")
    if not (tilde and response.strip() and terms.strip()):
        raise BadInput('Write the formula like "y ~ a + b", or "y ~ 1" for no terms.')
    terms, _, after_bar = terms.partition("|")
    if table.empty:
        raise BadInput("The table has no rows.")
    y, censored = _counts(_column(table, response.strip(" `")))
    count, offset = _without_offsets(_design(table, terms))
    zero_design = _design(table, after_bar or zero.rpartition("~")[2])
    if any(_OFFSET.search(term) for term in zero_design.terms):
        raise BadInput("Only the count part takes an offset. Move it before the `|`.")
    return Observations(
        y=y,
        count=count,
        zero=zero_design,
        weights=_frequencies(_column(table, weights)) if weights else np.ones(len(y)),
        offset=offset,
        censored=censored,
    )


def _without_offsets(design: Design) -> tuple[Design, Floats]:
    """The columns to fit, and the sum of the offsets."""
    is_offset = np.array([bool(_OFFSET.search(term)) for term in design.terms])
    if not is_offset.any():
        return design, np.zeros(design.matrix.shape[0])
    for name, term in compress(zip(design.names, design.terms, strict=True), is_offset):
        (parsed,) = Formula(f"0 + {term}")
        if name != term or len(parsed.factors) > 1 or not _OFFSET.match(term):
            raise BadInput(f'"{term}" is not an offset. Write one like "+ offset(log(hours))".')
    if is_offset.all():
        raise BadInput("The formula has only an offset. Add a term, or keep the intercept.")
    fitted = design.only(list(compress(design.names, ~is_offset)))
    return fitted, design.matrix @ is_offset.astype(float)


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    if name not in table:
        names = list(table.columns)
        hint = did_you_mean(name, names) or f" There are {some_names(names, 30)}."
        raise BadInput(f'There is no column "{name}".{hint}')
    _refuse(table[name], table[name].isna(), "is empty. Fill it in, or delete the row")
    return table[name]


def _refuse(column: pd.Series, wrong: "pd.Series[bool] | Flags", why: str) -> None:
    if wrong.any():
        raise BadInput(f'Row {column.index[wrong][0]}: "{column.name}" {why}.')


def _counts(column: pd.Series) -> tuple[Floats, Flags]:
    """The counts, and which of them are censored, as `10+` is."""
    censored = np.zeros(len(column), bool)
    if not pd.api.types.is_numeric_dtype(column):
        censored = column.astype(str).str.endswith("+").to_numpy()
        column = pd.to_numeric(column.astype(str).str.rstrip("+ "), errors="coerce")
    y = column.to_numpy(float)
    _refuse(column, ~np.isfinite(y) | (y > 1e12), "is not a count, such as 3 or 10+")
    _refuse(column, y < 0, "is negative, and a count cannot be")
    wrong = censored & ((y < 1) | (y > _MAX_CENSORED))
    _refuse(column, wrong, f"must be censored at a count from 1 to {_MAX_CENSORED}")
    return y, censored


def _frequencies(column: pd.Series) -> Floats:
    weights = pd.to_numeric(column, errors="coerce").to_numpy(float)
    _refuse(column, ~((weights >= 0) & (weights < 1e12)), "is not a frequency from 0 up")
    return weights


@np.errstate(all="ignore")
def _design(table: pd.DataFrame, terms: str) -> Design:
    try:
        formula = Formula(re.sub(r"\b(as\.)?factor\(", "C(", terms))
        for name in sorted(formula.required_variables):
            if name == "offset" and name not in table:
                continue
            column = _column(table, name)
            if not pd.api.types.is_numeric_dtype(column) and f"({name}" not in terms:
                _check_factor(column)
        built = formula.get_model_matrix(
            table, context={"offset": lambda values: values}, output="sparse", na_action="raise"
        )
    except (FormulaicError, SyntaxError, ValueError, TypeError) as error:
        cause = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        raise BadInput(f'The terms "{terms.strip()}" cannot be worked out: {cause}') from None
    spec, matrix = built.model_spec, sparse.csr_array(built.__wrapped__, dtype=float)
    if not 0 < matrix.shape[1] <= MAX_COLUMNS:
        raise BadInput(
            f"The terms make {matrix.shape[1]:,} columns; from 1 to {MAX_COLUMNS:,} fit."
        )
    if len(rows := np.flatnonzero(~np.isfinite(matrix.sum(axis=1)))):
        raise BadInput(f'Row {table.index[rows[0]]}: "{terms.strip()}" is not a finite number.')
    owners = [
        INTERCEPT if str(term) == "1" else str(term)
        for term, columns in spec.term_indices.items()
        for _ in columns
    ]
    return Design(matrix, list(spec.column_names), owners)


def _check_factor(column: pd.Series) -> None:
    """Refuse a column of numbers with a few words in it, which would become categories."""
    levels = pd.Series(column.unique())
    words = levels[pd.to_numeric(levels, errors="coerce").isna()]
    if 0 < 10 * len(words) < len(levels):
        why = f"is not a number like the rest. Correct it, or write C({column.name})"
        _refuse(column, column.isin(words), why)
