"""Which places of work one sentence or heading speaks of, and whether it affirms them."""

import re
from functools import cached_property
from itertools import pairwise

from scraping.normalize.counted import Counted
from scraping.normalize.passage import Passage
from scraping.normalize.terms import Hit, Hits, Terms, any_of, whole_words, word_list

WHEN = ("rarely", "past", "at first", "holiday")
CONTEXT = Terms("work_mode", "job", "duty", "part", "option", "choice", "perk", "task", *WHEN)
DEGREE = Terms(
    "work_mode",
    "whole",
    "set days",
    "no",
    "not",
    "no after",
    "doubt",
    "granted",
    "denial",
    "ignore",
)

HYBRID_THINGS = Terms("work_mode", "machine", "worker", "other kind", "agile")
MIXES = Terms("work_mode", "blend", "between", "share", "workplace", "neither")

WEEK = whole_words("work_mode", "week")
ALL_WEEK = whole_words("work_mode", "all week")
YEAR = whole_words("work_mode", "year")
SOME_TIME = whole_words("work_mode", "some time")
MEETING = whole_words("work_mode", "meeting")
ADJECTIVE = whole_words("work_mode", "adjective")
FEW = any_of("work_mode", "few")
DAYS_A_MONTH = re.compile(  # as many as make a day or more in each week
    rf"\b(?:[46-9]|1[0-5]) {any_of('work_mode', 'days')} (?:\w+ ){{0,3}}"
    + any_of("work_mode", "a month")
)
SOME_DAYS = Counted(
    rf"\b{FEW}(?: {any_of('work_mode', 'of five')}|[-/ ]+\w+)??\+?[ -]?"
    rf"(?<![a-z]){any_of('work_mode', 'days')}\b(?! off\b| frei\b| on\W+\d)"
    rf"|\b{any_of('work_mode', 'once')} (?:\w+ ){{0,2}}{WEEK.pattern}"
    rf"|(?<!\d)[1-9]\d ?(?:%|prozent)|{DAYS_A_MONTH.pattern}",
    word_list("work_mode")["few"] + word_list("work_mode")["once"],
)
WEEKLY = re.compile(rf"\b(?:a|per|pro|die|par|alla?) {WEEK.pattern}")
NO_NOUN = re.compile(rf"$| ?[^a-z -]| -|-$| {any_of('work_mode', 'next')}\b")
BREAK = re.compile(rf"[,;()]| - |\b{any_of('work_mode', 'but')}\b")
NEW_MATTER = re.compile(rf"[,;] |\b{any_of('work_mode', 'besides')}\b")
OPENS_AN_ITEM = re.compile(r"(?:^|[(,:-] ?|\b(?:or|oder|ou|o) )$")
OFFICE = whole_words("work_mode", "office")
BEFORE_AN_OFFICE = re.compile(
    r"(?:\d ?%|days?|tage|\b(?:no|kein|pas de|senza)|\b(?:in|at|from|to) (?:the|our) \w+) $"
)
UPPER_END = re.compile(rf"(?:\d ?%? ?(?:-|bis|a|to)|\b{FEW} (?:von|of|out of|des|dei)) ?$")
GENDER_MARK = re.compile(r"(?:er|nt|st|or|eur|at|rt)[*:_/(]-?$")
ONES_OWN = re.compile(r"\b(?:in (?:an?|this)|from|aus|im|en|depuis|in|da) (?:\w+ )?$")
OF_WORK = re.compile(r"w[eo]rk|arbeit|travail|lavor|role|posi|post|job|stelle|office|remote|li.h")
A_WAY_OF_WORKING = re.compile(r"w[eo]rk|arbeit|travail|lavor|office|remote|schedule|policy|li.h")
FIGURE_NEXT = re.compile(r" (?:\D{1,4})?\d")
FULL_TIME = re.compile(r" (?:full.?time|a plein temps|a temps plein|a tempo pieno)\b")


class Mentions:
    """`affirmed` has a hit for each place: `home`, `remote`, `hybrid` or `onsite`."""

    def __init__(self, hits: Hits, is_heading: bool) -> None:
        self.hits, self.is_heading = hits, is_heading
        self.line: Passage = hits.passage
        self.context, self.degree = CONTEXT.find(self.line), DEGREE.find(self.line)
        self.affirmed: dict[str, Hit] = {}
        self.denied: list[Hit] = []
        for hit in hits:
            if hit.is_maybe and not self._is_about_the_job(hit):
                continue
            if hit.meaning == "hybrid" and (self._is_of_a_thing(hit) or self._mixes_duties(hit)):
                continue
            if self.context.before(hit.start, "past", within=6, clause=True):
                continue
            if self._ends_a_gender_mark(hit) or self._is_a_task(hit):
                continue
            if self._is_denied(hit):
                self.denied.append(hit)
            elif hit.meaning == "onsite" or not (self._is_a_perk(hit) or self._is_doubted(hit)):
                is_clearer = not hit.is_maybe or self.is_whole(hit)
                self.affirmed[hit.meaning] = (
                    hit if is_clearer else self.affirmed.get(hit.meaning, hit)
                )

    @cached_property
    def counts_days(self) -> bool:
        """It names a part of the week: "two days", "40%", "only on Mondays"."""
        if self.degree.of("set days"):
            return not ALL_WEEK.search(self.line.folded)
        shares = [Hit(*match.span()) for match in SOME_DAYS.finditer(self.line)]
        if not self.is_heading:
            return any(not self._is_for_a_duty(share) for share in shares)
        # In a title, a percentage that stands apart is the workload.
        return any(
            not self.hits.says(share).endswith("%")
            or re.fullmatch(r"[a-z :]{0,12}", self.hits.between(share, hit))
            for share in shares
            for hit in self.hits
        )

    def is_whole(self, hit: Hit) -> bool:
        """As in "fully remote" and "five days a week in the office"."""
        if hit.meaning != "remote" and FULL_TIME.match(self.line.folded, hit.end):
            return True
        for whole in self.degree.of("whole"):
            gap = self.hits.between(whole, hit)
            if len(gap.split()) <= 3 and not (BREAK.search(gap) or SOME_DAYS.pattern.search(gap)):
                return not UPPER_END.search(self.line.folded, 0, whole.start)
        return False

    def is_answered_no(self, hit: Hit) -> bool:
        """As in "Remote: No"."""
        denial = self.degree.after(hit.end, "denial", within=2)
        if not denial or self.line.count_words(denial.end):
            return False
        return self.hits.between(hit, denial).rstrip().endswith((":", "?"))

    def _is_for_a_duty(self, share: Hit) -> bool:
        """As in "travel up to 30%"."""
        duty = self.context.around(share, "duty", within=2)
        return duty is not None and self.hits.says(share).endswith("%")

    def _is_about_the_job(self, hit: Hit) -> bool:
        line, context, word = self.line, self.context, self.hits.says(hit)
        if hit.meaning == "home" and not context.of("duty") and any(SOME_DAYS.finditer(line)):
            return True
        if ADJECTIVE.fullmatch(word) and not NO_NOUN.match(line.folded, hit.end):
            return False
        if OFFICE.fullmatch(word) and not BEFORE_AN_OFFICE.search(line.folded, 0, hit.start):
            return False
        if self.is_heading or line.count_words() <= 3:
            is_apart = OPENS_AN_ITEM.search(line.folded, 0, hit.start)
            if hit.meaning == "home" and self.is_heading:  # not "Infirmière à domicile"
                return bool(is_apart or context.around(hit, "job", "option", within=2))
            return bool(is_apart or not context.around(hit, "duty", within=0))
        duty = context.around(hit, "duty", within=6)
        if duty and not (MEETING.fullmatch(context.says(duty)) and WEEK.search(line.folded)):
            return False
        if hit.meaning == "hybrid":  # not "a hybrid of sales and support"
            is_apart = OPENS_AN_ITEM.search(line.folded, 0, hit.start)
            return bool(is_apart or context.before(hit.start, "job", within=3) or self.counts_days)
        is_of_the_job = context.around(hit, "job", "option", within=8, clause=False)
        is_at_times = context.around(hit, "part", within=4) or self.degree.of("set days")
        return bool(is_of_the_job or is_at_times or self.is_whole(hit))

    def _ends_a_gender_mark(self, hit: Hit) -> bool:
        """The "in" of "Mitarbeiter:in Office" is no preposition."""
        if not self.hits.says(hit).startswith("in "):
            return False
        return bool(GENDER_MARK.search(self.line.folded, 0, hit.start))

    def _is_a_task(self, hit: Hit) -> bool:
        """As in "you will draft our remote work policy"."""
        task = self.context.before(hit.start, "task", within=6, clause=True)
        if not task or self.counts_days or self.is_whole(hit):
            return False
        gap = self.hits.between(task, hit)
        return not (BREAK.search(gap) or ONES_OWN.search(gap))

    def _is_of_a_thing(self, hit: Hit) -> bool:
        """As in "company car (hybrid)" and "agile, waterfall or hybrid"."""
        if "brid" not in (said := self.hits.says(hit)) or OF_WORK.search(said):
            return False
        things, clause = HYBRID_THINGS.find(self.line), not hit.is_maybe
        if things.around(hit, "other kind", within=1, clause=clause):
            return hit.is_maybe or not things.before(hit.start, "worker", within=1)
        if self.is_heading:
            return False  # "Cloud Engineer (Hybrid)"
        if things.after(hit.end, "agile", within=1, clause=True):
            return True
        noun = things.before(hit.start, "machine", "worker", within=4, clause=clause)
        return noun is not None and noun.kind == "machine"

    def _mixes_duties(self, hit: Hit) -> bool:
        """As in "a hybrid role, part analyst and part engineer"."""
        if "brid" not in (said := self.hits.says(hit)) or A_WAY_OF_WORKING.search(said):
            return False
        words = MIXES.find(self.line)
        if words.of("workplace"):
            return False
        if words.of("blend") or any(
            0 < self.line.count_words(one.end, other.start) <= 4 and not self.is_heading
            for one, other in pairwise(words.of("share"))
        ):
            return True
        between = words.after(hit.end, "between", within=4)
        return between is not None and not FIGURE_NEXT.match(self.line.folded, between.end)

    def _is_denied(self, hit: Hit) -> bool:
        if not (degree := self.degree):
            return False
        left = degree.before(hit.start, "no", "no after", within=6)
        right = degree.after(hit.end, "no after", within=9) or degree.after(
            hit.end, "not", within=2
        )
        gaps = [
            degree.between(no, hit).removeprefix(":" * (no is right)) for no in (left, right) if no
        ]
        is_negated = any(":" not in gap and not BREAK.search(gap) for gap in gaps)
        is_refused = degree.after(hit.end, "granted", within=0) and self._is_doubted(hit)
        return bool(is_negated or is_refused or self.is_answered_no(hit))

    def _is_doubted(self, hit: Hit) -> bool:
        doubt = hit.meaning == "home" and self.degree.after(hit.end, "doubt", within=7)
        if not doubt or BREAK.search(self.degree.between(hit, doubt)):
            return False
        return not (self.counts_days or self.is_whole(hit))

    def _is_a_perk(self, hit: Hit) -> bool:
        """A few weeks a year away are not the job's way of working."""
        folded = self.line.folded
        if not (self.context.of("perk") or YEAR.search(folded)):
            return False
        start = max((part.end() for part in NEW_MATTER.finditer(folded, 0, hit.start)), default=0)
        end = part.start() if (part := NEW_MATTER.search(folded, hit.end)) else len(folded)
        kinds = {other.kind for other in self.context if start <= other.start < end}
        clause = folded[start:end]
        if kinds & {"holiday", "duty"} or WEEKLY.search(clause):
            return False
        return "perk" in kinds or bool(YEAR.search(clause) and SOME_TIME.search(clause))
