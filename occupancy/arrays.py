"""NumPy array types. As dataclass fields they are stored as plain bytes, with dtype and shape."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema


def _pack(array: NDArray[Any]) -> dict[str, Any]:
    return {"dtype": array.dtype.str, "shape": list(array.shape), "bytes": array.tobytes()}


def _unpack(packed: dict[str, Any]) -> NDArray[Any]:
    return np.frombuffer(packed["bytes"], packed["dtype"]).reshape(packed["shape"]).copy()


_AS_BYTES = GetPydanticSchema(
    lambda _type, _handler: core_schema.no_info_plain_validator_function(
        _unpack, serialization=core_schema.plain_serializer_function_ser_schema(_pack)
    )
)

Floats = Annotated[NDArray[np.floating[Any]], _AS_BYTES]
Ints = Annotated[NDArray[np.integer[Any]], _AS_BYTES]
Flags = Annotated[NDArray[np.bool_], _AS_BYTES]
