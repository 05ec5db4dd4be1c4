"""Whether a sum is the job's pay, or a budget, a bonus or someone else's money."""

import re

from scraping.normalize.passage import Passage
from scraping.normalize.salary.money import Sum
from scraping.normalize.salary.periods import SHORT_KINDS
from scraping.normalize.terms import Hit, Hits, Terms, any_of

IN_PATTERNS = ("millions", "thousands", "range", "maximum", "inside a range", "terms of pay")
TERMS_KINDS = ("job terms", "trainee", "allowance")
STEP_KINDS = ("first year", "first of training", "step", "next job", "between steps")
ELSEWHERE = (
    *STEP_KINDS,
    "cue",
    "with variable pay",
    "label",
    "heading",
    "instalments",
    "going on",
    "goods",
    "no goods",
    *TERMS_KINDS,
    *SHORT_KINDS,
)
CONTEXT = Terms("salary", without=(*ELSEWHERE, *IN_PATTERNS))
GOODS = Terms("salary", "goods", "no goods")
JOB_TERMS = Terms("salary", *TERMS_KINDS)
TOPICS = ("pay", "paying", "total", "other")
ENDS_THE_NAME = ("also", "another thing", "with", "including")
WIDEST_BAND = 1.6
A_LIVING = {"hour": 9, "day": 100, "week": 300, "month": 1000, "year": 12_000}
HEADING = re.compile(rf"(?:- )?{any_of('salary', 'heading')} ?:")
NO_CONJUNCTION = re.compile(r"è|(?<=\w[·.(/-])e\b")
TERMS_OF_PAY = re.compile(rf" ?{any_of('salary', 'terms of pay')}\b(?! life)")
LEADING_BOUND = re.compile(rf"(?:- )?(?:{any_of('bounds', 'min')}|{any_of('bounds', 'max')}) ")
NEW_MATTER = re.compile(r"[,;+]|\b(?:and|plus|und|sowie|et)\b")
BESIDES = re.compile(rf"{NEW_MATTER.pattern}|\b(?:with|mit|avec|con|e|in[ck]l\w*)\b")
FOR_THE_WORK = re.compile(rf"{NEW_MATTER.pattern}|[:(]|\b(?:for|fur|pour|per|at an?|einem)\b")
UNQUALIFIED = re.compile(r"(?:[,:;]|\b(?:an?|une|un|eine|einer|die|with|mit|avec|con))[ ']$")
PURPOSE = re.compile(r"\b(?:for|to|towards|fur|an|pour|per(?! m))\b")
ITEM_END = re.compile(r"(?:[ /]+[a-z.']+){1,3}(?:$|[,;.])")
A_CHANGE = re.compile(r"\b(?:um|by) (?:bis zu |up to )?$")


def topic_of(found: Sum, hits: Hits, period: str, previous_end: int, is_heading: bool) -> str:
    """`pay`, `total` or `other`, by the words beside the sum."""
    left, right = _named_before(found, hits), _named_after(found, hits)
    is_gross = bool(hits.around(found, "gross", within=2))
    if left and left.kind != "other" and left.end < previous_end:
        left = None  # it names an earlier sum
    if heading := HEADING.match(hits.passage.folded):
        is_heading, left = True, left if left and left.end > heading.end() else None
    if A_CHANGE.search(hits.passage.folded, 0, found.start) or _is_for_a_trial(found, hits, period):
        return "other"
    if _is_someone_elses(found, hits):
        return "other"
    if period == "month" and left and left.kind == "other" and _is_a_trainees_pay(found, hits):
        return "pay"
    if not (is_gross or is_heading or hits.of("pay")) and _is_a_price(found, hits):
        return "other"
    if left and left.kind == "other" and is_gross and _and_before(found, hits, within=0):
        left = left._replace(kind="paying")  # "free lodging and €2,000 net a month"
    if right and not (right.kind == "other" and left and left.kind == "pay" and is_gross):
        topic = right.kind
    elif left:
        topic = "other" if _is_an_extra(found, left, hits, period) and not is_gross else left.kind
    elif is_gross or period == "hour" or is_heading or _is_offered(found, hits, period):
        topic = "pay" if is_gross else "paying"
    else:
        return "other"
    if topic != "paying":
        return topic
    owner = left and hits.before(left.start, "third party", "other", within=3, clause=True)
    is_anothers = owner and owner.end >= previous_end
    return "pay" if found.low >= A_LIVING.get(period, 20_000) and not is_anothers else "other"


def names_a_trial(hits: Hits) -> list[Hit]:
    """But not as in "after a trial day", which leads on to the job."""
    return [hit for hit in hits.of("trial") if not hits.before(hit.start, "after", within=3)]


def could_pay_a_trial(amount: float, period: str) -> bool:
    return period not in ("month", "year") and amount < 10_000


def _is_for_a_trial(found: Sum, hits: Hits, period: str) -> bool:
    if not could_pay_a_trial(found.low, period) or not (trials := names_a_trial(hits)):
        return False
    name = hits.before(found.start, "pay", within=1)
    # "No trial day needed, hourly rate €18" begins anew.
    since = name.start if name and hits.passage.folded.endswith((", ", "; "), 0, name.start) else 0
    return any(
        since <= trial.start < found.start
        or (trial.start >= found.end and not NEW_MATTER.search(hits.between(found, trial)))
        for trial in trials
    )


def _is_someone_elses(found: Sum, hits: Hits) -> bool:
    """As in "you will place candidates on salaries of £80,000"."""
    lead = hits.before(found.start, "not yours", within=7, clause=True)
    return lead is not None and not FOR_THE_WORK.search(hits.between(lead, found))


def _is_a_trainees_pay(found: Sum, hits: Hits) -> bool:
    """As in "stage de 6 mois, indemnité de 900 € par mois", but not "a travel allowance of"."""
    terms = JOB_TERMS.find(hits.passage)
    name = terms.before(found.start, "allowance", within=0)
    if not name or not terms.before(name.start, "trainee"):
        return False
    folded = hits.passage.folded
    return bool(UNQUALIFIED.search(folded, 0, name.start) and not PURPOSE.search(folded, found.end))


def _is_a_price(found: Sum, hits: Hits) -> bool:
    """As in "€2,000 a month for our enterprise plan" and "licences from €2,000 a month"."""
    if hits.before(found.start, "paying", "post", within=3):
        return False
    goods = GOODS.find(hits.passage)
    near = goods.before(found.start, "goods", within=4), goods.after(found.end, "goods", within=7)
    return any(not BESIDES.search(hits.between(found, hit)) for hit in near if hit)


def _named_before(found: Sum, hits: Hits) -> Hit | None:
    left = hits.before(found.start, *TOPICS)
    while left and left.kind == "other" and hits.before(left.start, "including", within=1):
        left = hits.before(left.start, *TOPICS)
    if left and (owner := hits.before(left.start, "other", within=0)):
        is_one_name = re.fullmatch(" [a-z]", hits.passage.text[owner.end : left.start + 1])
        left = owner if is_one_name else left  # "overtime pay", "astreinte rémunérée"
    # "Praktikumsentschädigung" is pay, though it ends like an allowance.
    return next((hit for hit in hits.of("pay") if left and hit[:2] == left[:2]), left)


def _named_after(found: Sum, hits: Hits) -> Hit | None:
    right = hits.after(found.end, *TOPICS, *ENDS_THE_NAME, within=4, clause=True)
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
    is_the_base = hits.passage.folded[found.end : right.end] == " base"  # "OTE €90k, €60k base"
    if right.kind == "paying" and not is_the_base and hits.before(found.start, *TOPICS):
        return None
    verb = hits.after(found.end, "offer")
    if verb and verb.end <= right.start and hits.before(found.start, "pay", within=2):
        return None  # "besides a salary of CHF 80'000 you get expenses"
    return next((hit for hit in hits.of("pay") if hit[:2] == right[:2]), right)


def _is_an_extra(found: Sum, name: Hit, hits: Hits, period: str) -> bool:
    """The second half of "a fair salary and CHF 2'000 for your bike"."""
    if found.low >= 10_000:
        return False
    also = _and_before(found, hits, within=3) or hits.before(found.start, "another thing", within=6)
    if also:
        return not hits.after(also.end, "pay", "paying")
    return not period and ";" in hits.between(name, found)


def _and_before(found: Sum, hits: Hits, within: int) -> Hit | None:
    also = hits.before(found.start, "also", "another thing", within=within)
    # The Italian "e" is "and", but not as "è" or at the end of "rémunéré·e".
    return None if not also or NO_CONJUNCTION.match(hits.passage.text, also.start) else also


def _is_among_the_job_terms(found: Sum, line: Passage) -> bool:
    """As in "permanent, hybrid, CHF 110,000 a year"."""
    if not (line.folded.endswith(", ", 0, found.start) and ITEM_END.match(line.folded, found.end)):
        return False
    return bool(JOB_TERMS.find(line).of("job terms"))


def _is_offered(found: Sum, hits: Hits, period: str) -> bool:
    line = hits.passage
    if TERMS_OF_PAY.match(line.folded, found.end) and not line.folded.endswith(
        ": ", 0, found.start
    ):
        return True
    if not period and found.high is None:
        return False
    # After "France:" comes one of several sums, each for some applicants.
    opens_the_line = line.count_words(0, found.start) <= 2 and ":" not in line.text[: found.start]
    opens_the_line = opens_the_line or bool(LEADING_BOUND.fullmatch(line.folded, 0, found.start))
    if opens_the_line or hits.before(found.start, "offer", within=5):
        return True
    if period and _is_among_the_job_terms(found, line):
        return True
    is_a_band = period and found.high and found.high <= found.low * WIDEST_BAND
    is_of_the_post = hits.before(found.start, "post", "offer")
    return bool(is_a_band and is_of_the_post and not hits.of("third party", "other"))
