"""Pay as it is stated: never annualised, and with no currency or period guessed."""

import re
from collections.abc import Iterator
from typing import Any, cast

from scraping.contract.vocabulary import Claim, Period, Salary
from scraping.normalize import cues
from scraping.normalize.ad import Ad
from scraping.normalize.money import CURRENCIES, CURRENCY, Sum, parse_number, sums
from scraping.normalize.passage import Passage
from scraping.normalize.posting import Pay
from scraping.normalize.ranges import ends, open_end
from scraping.normalize.remembered import remembered
from scraping.normalize.terms import Hit, Hits, Terms, any_of
from scraping.normalize.text import clean_line

# What a wage can be, in francs, euros, pounds or dollars.
PLAUSIBLE = {
    "hour": (5, 600),
    "day": (40, 4000),
    "week": (100, 15_000),
    "month": (250, 60_000),
    "year": (6000, 3_000_000),
    "": (1000, 3_000_000),
}
STRONG_CURRENCIES = ("CHF", "EUR", "GBP", "USD", "$", "")
PERIODS = ("hour", "day", "week", "month", "year", "other period")
TOPICS = ("pay", "paying", "total", "other")
# A minimum wage, and pay with a variable part, count only where the ad names no base pay.
PREFERENCE = ("pay", "limit", "total")
WIDEST_BAND = 1.6
A_LIVING = {"hour": 9, "day": 100, "week": 300, "month": 1000, "year": 12_000}

LABELS = Terms("salary", "label")
IN_PATTERNS = (
    "heading",
    "millions",
    "thousands",
    "instalments",
    "range",
    "maximum",
    "inside a range",
)
CONTEXT = Terms("salary", without=("cue", "label", *IN_PATTERNS))
PERIOD_NAMES = Terms("salary", *PERIODS)
HEADING = re.compile(rf"(?:- )?{any_of('salary', 'heading')} ?:")
LISTED = re.compile(r"- [^:]*:|- .{60}")
NO_CONJUNCTION = re.compile(r"è|(?<=\w[·.(/-])e\b")
DIGIT = re.compile(r"\d")
THIRTEEN_TIMES = re.compile(r"(?: brutto| brut)? ?\(?(?:(?:[x×*]|mal|fois) ?1[234]\b|1[234] ?[x×])")
INSTALMENTS = re.compile(
    rf"\b(?:1[234]|dreizehn|treize|tredici|quattordici)[ -]?{any_of('salary', 'instalments')}\b"
)
GLUED_PERIODS = {"ph": "hour", "pd": "day", "pw": "week", "pm": "month", "pa": "year"}  # "£450pd"
A_CHANGE = re.compile(r"\b(?:um|by) (?:bis zu |up to )?$")
CURRENCY_APART = re.compile(rf"(?:\b[ie]n |\()({CURRENCY})(?![a-z]| ?\d)")  # "Salary (CHF):"
COMMA = re.compile(r",(?! (?:per|pro|par) $)")
UNITED_STATES = re.compile(r"\b(?:US|USA|U\.S\.|United States)(?!\w)")


def stated_salary(pay: Pay) -> Salary | None:
    if not (pay.min or pay.max):
        return None
    salary: Salary = {}
    period = _stated_period(clean_line(pay.period))
    if low := _amount(pay.min, period):
        salary["min"] = low
    if high := _amount(pay.max, period):
        salary["max"] = high
    if not salary or (low and high and low > high):
        return None
    currency = clean_line(pay.currency)
    currency = CURRENCIES.get(currency.lower().rstrip("."), currency.upper())
    if re.fullmatch(r"[A-Z]{3}", currency):
        salary["currency"] = currency
    if period:
        salary["period"] = period
    return salary


def _stated_period(wording: str) -> Period | None:
    periods = {hit.kind for hit in PERIOD_NAMES.find(Passage(wording.replace(" an ", " ")))}
    is_single = len(periods) == 1 and "other period" not in periods
    return cast(Period, periods.pop()) if is_single and not re.match("[2-9] ", wording) else None


def read_salary(ad: Ad, is_in_the_us: bool) -> Claim[Salary] | None:
    first: dict[str, Claim[Salary]] = {}
    for line, is_heading in _lines(ad):
        for topic, claim in _claims(line, is_heading, is_in_the_us):
            if topic == "pay":
                return claim
            first.setdefault(topic, claim)
    return next((first[topic] for topic in PREFERENCE if topic in first), None)


@remembered
def _claims(line: Passage, is_heading: bool, is_in_the_us: bool) -> list[tuple[str, Claim[Salary]]]:
    hits = CONTEXT.find(line)
    claims, previous_end = [], 0
    for found in sums(line):
        if found.currency or _could_be_pay(found, hits):
            period = _period(found, hits)
            topic = _topic(found, hits, period, previous_end, is_heading)
            since, previous_end = previous_end, found.end
            if topic == "pay" and _limit(found, hits, since) and found.high is None:
                topic = "limit"
            if topic != "other" and _is_plausible(found, period):
                only = _open_end(found, hits, since)
                claims.append((topic, line.claim(_salary(found, period, only, line, is_in_the_us))))
    return claims


def _lines(ad: Ad) -> Iterator[tuple[Passage, bool]]:
    for label in ad.labelled(LABELS):
        yield label.line, True
    if DIGIT.search(ad.title.text):
        yield ad.title, True
    for sentence in ad.sentences(cues.SALARY, "€", "$", "£"):
        if not (digit := DIGIT.search(sentence.text)):
            continue
        # A line of a list by country or level is not the job's pay.
        headed = sentence if LISTED.match(sentence.text) else sentence.under_heading(120)
        if headed is not sentence and sentence.count_words(0, digit.start()) > 1:
            yield sentence, False  # it may say enough without its heading
        yield headed, False


def _could_be_pay(found: Sum, hits: Hits) -> bool:
    """Without a currency, a figure must follow a word for pay and be no year or postcode."""
    written = hits.passage.folded[found.start : found.end]
    looks_like_money = found.low >= 10_000 or re.search(r"\d[',.]\d\d|\.-", written)
    return bool(looks_like_money and hits.before(found.start, "pay", within=5, clause=True))


def _topic(found: Sum, hits: Hits, period: str, previous_end: int, is_heading: bool) -> str:
    """`pay`, `total` or `other`, by the words beside the sum."""
    left, right = _named_before(found, hits), _named_after(found, hits)
    is_gross = bool(hits.around(found, "gross", within=2))
    if left and left.kind != "other" and left.end < previous_end:
        left = None  # it names an earlier sum
    if heading := HEADING.match(hits.passage.folded):
        is_heading, left = True, left if left and left.end > heading.end() else None
    if A_CHANGE.search(hits.passage.folded, 0, found.start):
        return "other"
    if left and left.kind == "other" and is_gross and _and_before(found, hits, within=0):
        left = left._replace(kind="paying")  # "free lodging and €2,000 net a month"
    if right and not (right.kind == "other" and left and left.kind == "pay" and is_gross):
        topic = right.kind
    elif left:
        topic = "other" if _is_an_extra(found, hits) and not is_gross else left.kind
    elif is_gross or period == "hour" or is_heading or _is_offered(found, hits, period):
        topic = "pay" if is_gross else "paying"
    else:
        return "other"
    if topic != "paying":
        return topic
    owner = left and hits.before(left.start, "third party", "other", within=3, clause=True)
    is_anothers = owner and owner.end >= previous_end
    return "pay" if found.low >= A_LIVING.get(period, 20_000) and not is_anothers else "other"


def _named_before(found: Sum, hits: Hits) -> Hit | None:
    left = hits.before(found.start, *TOPICS)
    while left and left.kind == "other" and hits.before(left.start, "including", within=1):
        left = hits.before(left.start, *TOPICS)
    # "Praktikumsentschädigung" is pay, though it ends like an allowance.
    return next((hit for hit in hits.of("pay") if left and hit[:2] == left[:2]), left)


def _named_after(found: Sum, hits: Hits) -> Hit | None:
    right = hits.after(found.end, *TOPICS, "also", "with", "including", within=4, clause=True)
    if (
        right
        and right.kind == "also"
        and hits.passage.text[right.start : right.end] == "zusätzlich"
    ):
        return right._replace(kind="other")
    if not right or right.kind not in TOPICS or "(" in hits.passage.text[found.end : right.start]:
        return None
    if hits.passage.text.startswith(":", right.end):
        return None  # it heads what follows
    if right.kind == "paying" and hits.before(found.start, *TOPICS):
        return None
    verb = hits.after(found.end, "offer")
    if verb and verb.end <= right.start and hits.before(found.start, "pay", within=2):
        return None  # "besides a salary of CHF 80'000 you get expenses"
    return next((hit for hit in hits.of("pay") if hit[:2] == right[:2]), right)


def _is_an_extra(found: Sum, hits: Hits) -> bool:
    """The second half of "a fair salary and CHF 2'000 for your bike"."""
    also = _and_before(found, hits, within=3)
    return bool(also and found.low < 10_000 and not hits.after(also.end, "pay", "paying"))


def _and_before(found: Sum, hits: Hits, within: int) -> Hit | None:
    also = hits.before(found.start, "also", within=within)
    # The Italian "e" is "and", but not as "è" or at the end of "rémunéré·e".
    return None if not also or NO_CONJUNCTION.match(hits.passage.text, also.start) else also


def _is_offered(found: Sum, hits: Hits, period: str) -> bool:
    line = hits.passage
    if not period and found.high is None:
        return False
    # After "France:" comes one of several sums, each for some applicants.
    opens_the_line = line.count_words(0, found.start) <= 2 and ":" not in line.text[: found.start]
    if opens_the_line or hits.before(found.start, "offer", within=5):
        return True
    is_a_band = period and found.high and found.high <= found.low * WIDEST_BAND
    is_of_the_post = hits.before(found.start, "post", "offer")
    return bool(is_a_band and is_of_the_post and not hits.of("third party", "other"))


def _period(found: Sum, hits: Hits) -> str:
    folded = hits.passage.folded
    is_thirteen_times = THIRTEEN_TIMES.match(folded, found.end) or re.search(
        r"\b1[234] ?[x×] ?$", folded[: found.start]
    )
    if is_thirteen_times and found.low < 20_000:
        return "month"
    if glued := GLUED_PERIODS.get(folded[found.end : found.end + 3].rstrip(" .,;)")):
        return glued
    if (inner := hits.after(found.start, *PERIODS)) and inner.end <= found.end:
        return inner.kind
    right = hits.after(found.end, *PERIODS, "also", "other", within=4)
    if right and right.kind in PERIODS and not DIGIT.search(folded, found.end, right.start):
        if folded[right.start : right.end] == "an" and folded[right.end : right.end + 5] == " hour":
            return "hour"
        if _is_period(right, folded) and not COMMA.search(folded, found.end, right.start):
            return right.kind
    for hit in reversed(hits):
        if hit.end <= found.start and hit.kind in PERIODS and _is_period(hit, folded):
            names_the_pay = Hit(hit.start, hit.end, "pay") in hits or hits.around(
                hit, "pay", "paying", "total", within=3
            )
            is_near = names_the_pay or hits.passage.count_words(hit.end, found.start) <= 2
            if is_near and _is_plausible(found, hit.kind):
                return hit.kind
    return "month" if found.low < 10_000 and INSTALMENTS.search(folded) else ""


def _is_period(hit: Hit, folded: str) -> bool:
    """The French "an" is also an English article and a German preposition."""
    return folded[hit.start : hit.end] != "an" or folded[: hit.start].endswith(
        ("par ", "/", "/ ", "l'")
    )


def _is_plausible(found: Sum, period: str) -> bool:
    if period not in PLAUSIBLE:
        return False
    least, most = PLAUSIBLE[period]
    if not period and found.currency and found.low % 1:
        return found.low >= 10  # an hourly wage, though the ad does not say so
    return least <= found.low and (found.low <= most or found.currency not in STRONG_CURRENCIES)


def _limit(found: Sum, hits: Hits, previous_end: int) -> Hit | None:
    """The word that makes the sum a minimum or a maximum wage."""
    limit = hits.before(found.start, "floor", "ceiling")
    return limit if limit and limit.start >= previous_end else None


def _open_end(found: Sum, hits: Hits, previous_end: int) -> str:
    line = hits.passage
    if "+" in line.text[found.start : found.end]:
        return "min"
    if only := open_end(line, found.start, found.end):
        return only
    limit = _limit(found, hits, previous_end) or hits.after(
        found.end, "floor after", "ceiling after", within=3, clause=True
    )
    return "" if not limit else "min" if limit.kind.startswith("floor") else "max"


def _salary(found: Sum, period: str, only: str, line: Passage, is_in_the_us: bool) -> Salary:
    amounts = ends(found.low, found.high, only)
    salary: dict[str, Any] = {end: _whole_if_it_is(amount) for end, amount in amounts.items()}
    named = None if found.currency else CURRENCY_APART.search(line.folded)
    if len(currency := CURRENCIES[named[1]] if named else found.currency) == 3:
        salary["currency"] = currency
    elif found.currency == "$" and (is_in_the_us or UNITED_STATES.search(line.text)):
        salary["currency"] = "USD"
    if period:
        salary["period"] = period
    return cast(Salary, salary)


def _amount(value: Any, period: Period | None) -> float | None:
    text = Passage(clean_line(value)).folded.removesuffix(".-")
    # "52.000" is in thousands, unless that is far too much for the period.
    written = parse_number(text) if isinstance(value, str) else None
    if written and period in ("hour", "day") and re.fullmatch(r"\d+\.\d{3}", text):
        written = None
    try:
        amount = written or float(text)
    except ValueError:
        return None
    return _whole_if_it_is(amount) if 0 < amount < 1e11 else None


def _whole_if_it_is(amount: float) -> float:
    return int(amount) if amount == int(amount) else round(amount, 4)
