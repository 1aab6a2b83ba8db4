"""Serialization of cached results."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Codec[Result]:
    encode: Callable[[Result], bytes]
    decode: Callable[[bytes], Result]


BYTES_CODEC: Codec[bytes] = Codec(bytes, bytes)


def create_json_codec[Result](result_type: Callable[..., Result] | None = None) -> Codec[Result]:
    """Return a codec for JSON values, or for the named tuple `result_type`, which is stored by field order."""

    def encode(result: Result) -> bytes:
        return json.dumps(result, separators=(",", ":")).encode()

    def decode(data: bytes) -> Any:
        value = json.loads(data.decode())
        return result_type(*value) if result_type else value

    return Codec(encode, decode)
