"""Moments in the many forms that vendors and ads write them."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from email.utils import parsedate_to_datetime
from typing import Any

from scraping.contract.vocabulary import Claim
from scraping.normalize import cues
from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage
from scraping.normalize.terms import Terms, any_of, numbered
from scraping.normalize.text import clean_line

EARLIEST_YEAR = 2000  # anything older is a template's placeholder
MONTHS = numbered("dates")
DAYS_AGO = {"today": 0, "yesterday": 1, "two days ago": 2}
DAYS_IN = {"minutes": 1 / 1440, "hours": 1 / 24, "days": 1, "weeks": 7, "months": 30}
RELATIVE = Terms("dates", *DAYS_AGO, *DAYS_IN, "ago", "vague")

EPOCH = re.compile(r"(?:/Date\()?(\d{10}(?:\d{3}|\.\d+)?)(?:[+-]\d{4})?(?:\)/)?")
ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d")
ORDINAL = r"(?:\.|st|nd|rd|th|er|°)?"
CALENDAR_FORMS = [
    re.compile(rf"(?<![\d.]){form}(?!\d)")
    for form in (
        r"(?P<year>\d{4})[-/.]?(?P<month>\d\d)[-/.]?(?P<day>\d\d)",
        r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
        r"(?P<day>\d\d?)(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<year>\d{4}|\d\d)",
        rf"(?P<day>\d\d?){ORDINAL}[ -]?(?:of )?(?P<month>[a-z]{{3,9}})\.?,?[ -](?P<year>\d{{4}})",
        rf"(?P<month>[a-z]{{3,9}})\.? (?P<day>\d\d?){ORDINAL},? "
        r"(?:[\d:]{8} \w+ )?(?P<year>\d{4})",
    )
]
LEADS_TO_THE_DATE = re.compile(rf"[\s:,]*(?:{any_of('dates', 'before a date')}[\s:,]*){{0,4}}")
ONE = re.compile(r"\b(?:an?|one|eine[mr]|une?|una)\b")
CLOCK = re.compile(r"\b([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))? ?(?:([ap])m)? ?(utc|gmt)?")


def past_moment(value: Any, zone: tzinfo, fetched_at: datetime) -> str | None:
    moment = _parse(value, zone, time.min) or _relative(value, zone, fetched_at)
    return _iso(moment) if moment and moment <= fetched_at + timedelta(days=1) else None


def deadline(value: Any, zone: tzinfo, fetched_at: datetime) -> str | None:
    """A bare date holds to the end of its day."""
    moment = _parse(value, zone, time.max)
    return _iso(moment) if moment and moment.year <= fetched_at.year + 10 else None


def read_deadline(ad: Ad, zone: tzinfo, fetched_at: datetime) -> Claim[str] | None:
    """Only a full date counts, since a deadline can close the ad."""
    for hits in (
        *(cues.DEADLINE.find(label.line) for label in ad.labelled(cues.DEADLINE)),
        ad.hits(cues.DEADLINE),
    ):
        passage = hits.passage
        for cue in hits:
            found = _calendar_match(passage.folded[cue.end : cue.end + 50])
            if not found or not LEADS_TO_THE_DATE.fullmatch(found.string, 0, found.start()):
                continue
            if moment := deadline(found[0], zone, fetched_at):
                return passage.claim(moment, cue.start, cue.end + found.end())
    return None


def _parse(value: Any, zone: tzinfo, time_of_day: time) -> datetime | None:
    if not value:
        return None
    text = value.isoformat() if isinstance(value, date) else clean_line(value)[:100]
    try:
        if ISO_MOMENT.match(text):
            text = text.partition("[")[0].replace(" UTC", "Z").replace(" GMT", "Z")
            moment = datetime.fromisoformat(text)
        elif epoch := EPOCH.fullmatch(text.removesuffix(".0")):
            seconds = float(epoch[1])
            moment = datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC)
        elif re.match(r"(\w{3}, )?\d\d? \w{3} \d+ \d+:\d\d(:\d\d)? [-+A-Z]", text):
            moment = parsedate_to_datetime(text.replace("-0000", "+0000"))
        else:
            moment = _written(Passage(text).folded, time_of_day)
        moment = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return moment if moment.year >= EARLIEST_YEAR else None


def _calendar_match(folded: str) -> re.Match[str] | None:
    matches = (match for form in CALENDAR_FORMS for match in form.finditer(folded))
    dates = (match for match in matches if match["month"].isdigit() or match["month"] in MONTHS)
    return min(dates, key=re.Match.start, default=None)


def _written(folded: str, time_of_day: time) -> datetime:
    if not (match := _calendar_match(folded)):
        raise ValueError("no date")
    day, month = int(match["day"]), MONTHS.get(match["month"]) or int(match["month"])
    if match.groupdict().get("mark") == "/":
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month:
            raise ValueError("03/04 is in March for some and in April for others")
    if clock := CLOCK.search(folded):
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "p") if clock[4] else int(clock[1])
        time_of_day = time(
            hour, int(clock[2]), int(clock[3] or 0), tzinfo=UTC if clock[5] else None
        )
    year = int(match["year"]) + (2000 if len(match["year"]) == 2 else 0)
    return datetime.combine(date(year, month, day), time_of_day)


def _relative(value: Any, zone: tzinfo, fetched_at: datetime) -> datetime | None:
    """The start of the day that is meant, so that reading it again that day changes nothing."""
    if not isinstance(value, str):
        return None
    text = re.sub(r"(?<=\d)(?=[a-z])", " ", clean_line(value)[:100])
    kinds = [hit.kind for hit in RELATIVE.find(Passage(text))]
    units = [DAYS_IN[kind] for kind in kinds if kind in DAYS_IN]
    days: float | None = next((DAYS_AGO[kind] for kind in kinds if kind in DAYS_AGO), None)
    if "ago" in kinds and len(units) == 1 and "vague" not in kinds and "+" not in text:
        count = re.search(r"\d{1,3}", text) or ONE.search(text.lower().replace("il y a", ""))
        days = count and units[0] * (int(count[0]) if count[0].isdigit() else 1)
    if days is None:
        return None
    day = (fetched_at - timedelta(days=days)).astimezone(zone).date()
    # The later of the two midnights falls on that date both locally and in UTC.
    return max(datetime.combine(day, time.min, at).astimezone(UTC) for at in (zone, UTC))


def _iso(moment: datetime) -> str:
    return f"{moment.isoformat()[:19]}Z"
