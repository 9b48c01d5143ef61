"""Reads any table: from bytes to cells, to columns with a meaning, to rows of values."""
