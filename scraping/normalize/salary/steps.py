"""Pay that rises, year by year or after probation, as one range from its lowest to its highest."""

import re
from dataclasses import replace
from typing import NamedTuple

from scraping.contract.vocabulary import Claim, Salary
from scraping.normalize.passage import MAX_QUOTE, Passage, Sentence
from scraping.normalize.remembered import remembered
from scraping.normalize.salary.money import Sum, sums, whole_if_it_is
from scraping.normalize.salary.neighbours import GOING_ON
from scraping.normalize.salary.periods import is_plausible, period_of
from scraping.normalize.salary.topics import A_LIVING, CONTEXT, STEP_KINDS
from scraping.normalize.terms import Hits, Terms

FIRST_YEAR = Terms("salary", "first year", "first of training")
STEPS = Terms("salary", "step")
WORDS = Terms("salary", *STEP_KINDS)
MARKS = (*FIRST_YEAR.kinds, "step")
LOWEST_STEP, HIGHEST_STEP = 0.7, 2  # times the sum before it
STRAY_WORDS = 2
NEXT_STEP = 120  # how many characters after its sentence a sum's next step may be named
THOUSANDS = re.compile(r"[',. ]\d{3}")
SLASH = re.compile(r" ?/ ?")


class Ladder(NamedTuple):
    steps: Sum
    period: str
    quoted: Passage


def by_year(line: Passage) -> Ladder | None:
    """As in "1. Lehrjahr CHF 800, 2. Lehrjahr CHF 1'000", on one line or on several."""
    if not (kinds := _first_years(line)):
        return None
    text = _Steps(_with_heading(line))
    if not (first := next((found for found in text.sums if found.currency), None)):
        return None
    name = text.context.before(first.start, "pay", "paying", "total", "other")
    is_pay = name.kind in ("pay", "paying") if name else "first of training" in kinds
    if not is_pay or text.is_for_something_else(first) or not (ladder := text.ladder(first)):
        return None
    if not ladder.period and ladder.steps.low >= A_LIVING["year"]:
        return ladder._replace(period="year")
    return ladder if is_plausible(ladder.steps, ladder.period or "month") else None


def with_later_steps(claim: Claim[Salary], line: Passage) -> Claim[Salary] | None:
    """As in "£28,000 a year, rising to £30,000 after probation"."""
    salary = claim["cell"].copy()
    if line.text.count("/") < 2 and not STEPS.find(_onwards(line, len(line.text) + NEXT_STEP)):
        return None
    text = _Steps(line)
    first = next((found for found in text.sums if found.low == salary.get("min")), None)
    if not first or not (ladder := text.ladder(first)):
        return None
    salary["min"] = whole_if_it_is(ladder.steps.low)
    salary["max"] = whole_if_it_is(ladder.steps.high or ladder.steps.low)
    return ladder.quoted.claim(salary)


@remembered
def _first_years(line: Passage) -> list[str]:
    return [hit.kind for hit in FIRST_YEAR.find(line)]


def _with_heading(line: Passage) -> Passage:
    if not isinstance(line, Sentence):
        return line
    if (above := line.previous()) and above.text.endswith(":"):
        return above.with_next()
    return line.under_heading(MAX_QUOTE)


def _onwards(line: Passage, length: int) -> Passage:
    if not isinstance(line, Sentence):
        return line
    return Sentence(line.whole, line.start, line.start + length)


class _Steps:
    """As much text from a line onwards as a quote can hold."""

    def __init__(self, line: Passage) -> None:
        self.text = _onwards(line, MAX_QUOTE)
        self.words = WORDS.find(self.text)
        # The "year 1" of "first year 1,000" is none.
        self.words[:] = (
            hit
            for hit in self.words
            if not (self.words.says(hit)[-1].isdigit() and THOUSANDS.match(self.text.text, hit.end))
        )
        # Without its marks, since "2nd year" is no figure and no period, and "increase" no bonus.
        self.plain = Passage(_blanked(self.text.text, self.words, *MARKS))
        self.context = CONTEXT.find(self.plain)
        self.sums = [found for found in sums(self.plain) if found.currency or found.low >= 100]

    def ladder(self, first: Sum) -> Ladder | None:
        steps, period = [first], period_of(first, self.context)
        for found in self.sums[self.sums.index(first) + 1 :]:
            own = period_of(found, self.context)
            if (own and period and own != period) or not self._follows(steps[-1], found):
                break
            steps.append(found)
            period = period or own
        # "CHF 700 im 1. Lehrjahr bis CHF 1'300" is a single sum once its mark is gone.
        if len(steps) == 1 and self.words.says(first) == self.context.says(first):
            return None
        low, high = min(s.low for s in steps), max(s.high or s.low for s in steps)
        last = next(self.text.sentences([steps[-1].end - 1]))
        quoted = Passage(self.text.text[: last.start + len(last.text)])
        return Ladder(replace(first, low=low, high=high), period, quoted)

    def is_for_something_else(self, found: Sum) -> bool:
        """As in "£45,000 with commission", but not "£45,000 plus commission"."""
        name = self.context.after(found.end, "other", "total", "also", within=3, clause=True)
        if name and name.kind != "also" and "\n" not in self.context.between(found, name):
            return True
        return bool(self.words.after(found.end, "next job", within=3, clause=True))

    def _follows(self, last: Sum, found: Sum) -> bool:
        if found.currency and last.currency and found.currency != last.currency:
            return False
        if not last.low * LOWEST_STEP <= found.low <= (last.high or last.low) * HIGHEST_STEP:
            return False
        if self.is_for_something_else(found):
            return False
        if SLASH.fullmatch(self.text.text, last.end, found.start):
            return found.low > last.low
        gap = Passage(self.plain.text[last.end : found.start])
        kinds = {hit.kind for hit in self.words if last.end <= hit.start < found.start}
        if "next job" in kinds or CONTEXT.find(gap).of("other", "total"):
            return False
        stray = _blanked(_blanked(gap.text, GOING_ON.find(gap)), WORDS.find(gap))
        is_a_step = "step" in kinds or self.words.after(found.end, "step", within=4, clause=True)
        return bool(is_a_step) and Passage(stray).count_words() <= STRAY_WORDS


def _blanked(text: str, hits: Hits, *kinds: str) -> str:
    for start, end, _ in hits.of(*kinds) if kinds else hits:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
