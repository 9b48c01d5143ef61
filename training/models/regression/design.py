"""The data of a regression: its response and its design matrices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from occupancy.arrays import Flags, Floats, Ints

Matrix = Any
"""A NumPy array or a SciPy sparse array."""

INTERCEPT = "Intercept"
_DENSE_COLUMNS = 12


def _is_sparse(matrix: Matrix) -> bool:
    return not isinstance(matrix, np.ndarray)


@dataclass(frozen=True)
class Design:
    """A design matrix, with the names of its columns."""

    matrix: Matrix
    names: Sequence[str]
    terms: Sequence[str]
    """The term that each column belongs to."""
    aliased: Sequence[str] = ()
    """The columns that were left out, since the others explain them."""

    @classmethod
    def constant(cls, rows: int) -> "Design":
        return cls(np.ones((rows, 1)), [INTERCEPT], [INTERCEPT])

    @classmethod
    def of_numbers(cls, columns: Mapping[str, Floats]) -> "Design":
        """An intercept, and then these columns."""
        matrix = np.column_stack(list(columns.values()))
        names = [INTERCEPT, *columns]
        return cls(np.column_stack([np.ones(len(matrix)), matrix]), names, names)

    @cached_property
    def transposed(self) -> Matrix:
        return self.matrix.T.tocsr() if _is_sparse(self.matrix) else self.matrix.T.copy()

    def cross(self, weights: Floats, other: "Design") -> Floats:
        """This matrix transposed, times the weights, times the other."""
        left = self.transposed
        if len(other.names) == 1 and not _is_sparse(other.matrix):
            return np.asarray(left @ (weights[:, None] * other.matrix))
        if not _is_sparse(left):
            return np.asarray((left * weights) @ other.matrix)
        scaled = (left.data * weights[left.indices], left.indices, left.indptr)
        product = sparse.csr_array(scaled, left.shape) @ other.matrix
        return np.asarray(product.toarray() if _is_sparse(product) else product)

    def take(self, rows: Flags | Ints) -> "Design":
        return replace(self, matrix=self.matrix[rows])

    def only(self, names: Sequence[str]) -> "Design":
        """With just the named columns."""
        kept = list(map(self.names.index, names))
        return Design(self.matrix[:, kept], names, [self.terms[at] for at in kept])

    def independent(self, rows: Floats) -> "Design":
        """Without the columns that others explain on the rows marked 1, by pivoted Cholesky.

        Later columns are scaled down, so that of two aliased ones the earlier tends to stay.
        """
        gram = self.cross(rows, self)
        lengths = np.sqrt(np.diag(gram))
        scale = np.geomspace(1, 0.1, len(gram)) / np.where(lengths > 0, lengths, 1)
        _, pivots, rank, _ = lapack.dpstrf(gram * np.outer(scale, scale), tol=1e-12)
        kept, dropped = np.sort(pivots[:rank] - 1), np.sort(pivots[rank:] - 1)
        matrix = self.matrix[:, kept]
        return Design(
            matrix.toarray() if _is_sparse(matrix) and rank <= _DENSE_COLUMNS else matrix,
            [self.names[at] for at in kept],
            [self.terms[at] for at in kept],
            [*self.aliased, *(self.names[at] for at in dropped)],
        )


@dataclass(frozen=True)
class Observations:
    """The counts `y`, with a design for their mean and one for their chance of zero."""

    y: Floats
    count: Design
    zero: Design
    weights: Floats
    """How many cases each row stands for."""
    offset: Floats
    censored: Flags
    """Rows that say only that the count is `y` or more."""

    @classmethod
    def of(cls, y: Floats, count: Design | None = None, **given: Any) -> "Observations":
        """Observations that by default have constant designs, one case a row and no offset."""
        rows = len(y)
        constant = Design.constant(rows)
        plain = cls(
            y=np.asarray(y, float),
            count=count or constant,
            zero=constant,
            weights=np.ones(rows),
            offset=np.zeros(rows),
            censored=np.zeros(rows, bool),
        )
        return replace(plain, **given)

    def take(self, rows: Flags | Ints) -> "Observations":
        return Observations(
            self.y[rows],
            self.count.take(rows),
            self.zero.take(rows),
            self.weights[rows],
            self.offset[rows],
            self.censored[rows],
        )
