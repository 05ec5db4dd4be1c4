"""A binding's config, checked alike whether it comes from a file, a form or the command line."""

import json
from typing import Any
from zoneinfo import ZoneInfo

from scraping import adapters
from scraping.contract.errors import ScrapeError
from scraping.contract.storable import is_storable
from scraping.countries import Countries

MAX_DEPTH = 50
NO_OBJECT = 'It must be a JSON object, such as {"countries": ["CH"]}.'


def read_config(text: str) -> dict[str, Any]:
    """Raises ValueError. What it holds is for `check_config`, once the family is known."""
    try:
        config = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"It is not JSON: {error}.") from None
    if not isinstance(config, dict):
        raise ValueError(NO_OBJECT)
    return config


def check_config(family: str, config: Any) -> None:
    """Raises a ValueError that says what is wrong."""
    if not isinstance(config, dict):
        raise ValueError(NO_OBJECT)
    if _is_deeper(config, MAX_DEPTH):
        raise ValueError(f"The config is nested more than {MAX_DEPTH} levels deep.")
    if not is_storable(config):
        raise ValueError("The config holds a character or a number that cannot be stored.")
    adapters.get(family).check_config(config)
    if "time_zone" in config:
        _check_time_zone(config["time_zone"])
    try:
        Countries.of(config)
    except ScrapeError as error:
        raise ValueError(str(error)) from None


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(part, levels - 1) for part in parts)


def _check_time_zone(name: Any) -> None:
    try:
        ZoneInfo(name)
    except (LookupError, OSError, TypeError, ValueError):
        message = f"The setting `time_zone` holds {name!r}. Use a name such as Europe/Zurich."
        raise ValueError(message) from None
