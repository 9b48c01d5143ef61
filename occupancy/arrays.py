"""NumPy array types. As dataclass fields they are stored as packed bytes, with dtype and shape."""

import zlib
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema


def _pack(array: NDArray[Any]) -> dict[str, Any]:
    packed = zlib.compress(array.tobytes(), 1)
    return {"dtype": array.dtype.str, "shape": list(array.shape), "zlib": packed}


def _unpack(packed: dict[str, Any]) -> NDArray[Any]:
    content = zlib.decompress(packed["zlib"])
    return np.frombuffer(content, packed["dtype"]).reshape(packed["shape"])


_AS_BYTES = GetPydanticSchema(
    lambda _type, _handler: core_schema.no_info_plain_validator_function(
        _unpack, serialization=core_schema.plain_serializer_function_ser_schema(_pack)
    )
)

Floats = Annotated[NDArray[np.floating[Any]], _AS_BYTES]
Ints = Annotated[NDArray[np.integer[Any]], _AS_BYTES]
Flags = Annotated[NDArray[np.bool_], _AS_BYTES]
