"""`python -m training.fit`, which is also `roomcast fit`."""

from occupancy.terminal import run_alone
from training.cli.fitting import fit

if __name__ == "__main__":
    run_alone(fit)
