"""The size limit of a batch, under the name that the publisher imports."""

from service.bodies import BATCH_BYTES

__all__ = ["BATCH_BYTES"]
