import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from email.utils import parsedate_to_datetime
from typing import Any

DATE_ONLY = re.compile(r"\d{4}-\d\d-\d\d")
EARLIEST_YEAR = 2000  # anything older is a template's placeholder


def past_moment(value: Any, zone: tzinfo, fetched_at: datetime) -> str | None:
    moment = _parse(value, zone, time.min)
    return _iso(moment) if moment and moment <= fetched_at + timedelta(days=1) else None


def deadline(value: Any, zone: tzinfo, fetched_at: datetime) -> str | None:
    """A bare date holds to the end of its day."""
    moment = _parse(value, zone, time.max)
    return _iso(moment) if moment and moment.year <= fetched_at.year + 10 else None


def _parse(value: Any, zone: tzinfo, time_of_day: time) -> datetime | None:
    try:
        if isinstance(value, int | float):
            moment = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        elif not isinstance(value, str):
            return None
        elif DATE_ONLY.fullmatch(value := value.strip()):
            moment = datetime.combine(datetime.fromisoformat(value), time_of_day)
        elif DATE_ONLY.match(value):
            moment = datetime.fromisoformat(value.replace(" UTC", "Z"))
        else:
            moment = parsedate_to_datetime(value)
        moment = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return moment if moment.year >= EARLIEST_YEAR else None


def _iso(moment: datetime) -> str:
    return f"{moment.isoformat()[:19]}Z"
