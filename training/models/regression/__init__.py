"""Count regressions: every family on one sparse Newton solver, and their comparison."""
