"""A JSON column for cells. They are written once per ad, so its codec shows in the total."""

import json
from typing import Any

import orjson


class Encoder(json.JSONEncoder):
    def encode(self, o: Any) -> str:
        return orjson.dumps(o).decode()


class Decoder(json.JSONDecoder):
    def __init__(self) -> None:
        """Django makes one for each value, and the base class would build a scanner for it."""

    def decode(self, s: str, *args: Any, **kwargs: Any) -> Any:
        return orjson.loads(s)
