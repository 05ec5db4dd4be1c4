"""Remote, hybrid or on site. A city alone says none of them."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

from scraping.contract.vocabulary import Claim, WorkMode
from scraping.normalize import cues
from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage
from scraping.normalize.remembered import remembered
from scraping.normalize.terms import Hit, Terms, and_maybe, any_of, whole_words
from scraping.normalize.work_places import ALL_WEEK, DAYS_A_MONTH, WEEK, WEEKLY, Mentions

LABELS = Terms("work_mode", "label")
ANSWERS = Terms("work_mode", "answer", "denial", "whole", "part")
ON_SITE = whole_words("work_mode", "on site")
PREMISES = whole_words("work_mode", "premises")
PRACTICE = whole_words("work_mode", "practice")
ANYWHERE = whole_words("work_mode", "anywhere")
OF_OTHERS = re.compile(rf"\b{any_of('work_mode', 'with others')}(?: \w+){{1,2}} $")


class Weight(IntEnum):
    HINT = 1  # "home office possible"
    STATEMENT = 2  # "this is a remote role"
    DETAIL = 3  # "three days a week in the office"


Reading = tuple[WorkMode, Weight]


def read_work_mode(ad: Ad) -> Claim[WorkMode] | None:
    """A label, the title or a place comes before the text, unless it only hints."""
    fallback = None
    for lines in (_labels(ad), [ad.title], ad.place_names):
        claim, weight = _weightiest(lines, is_heading=True)
        if weight > Weight.HINT:
            return claim
        fallback = fallback or claim
    return _weightiest(ad.sentences(cues.WORK_MODE), is_heading=False)[0] or fallback


def _labels(ad: Ad) -> Iterator[Passage]:
    """In "Remote: Hybrid" and "Remote: n/a", the label's name affirms nothing."""
    for label in ad.labelled(LABELS):
        if cues.WORK_MODE.find(label.value):
            yield label.value
        elif ANSWERS.find(label.value) or label.value.text[0].isdigit():
            yield label.line


def _weightiest(lines: Iterable[Passage], is_heading: bool) -> tuple[Claim[WorkMode] | None, int]:
    readings = [
        (weight, mode, line) for line in lines for mode, weight in _readings(line, is_heading)
    ]
    most = max((weight for weight, _, _ in readings), default=0)
    modes = {mode: line for weight, mode, line in reversed(readings) if weight == most}
    if "hybrid" in modes:
        modes.pop("onsite", None)  # a hybrid job is also done on site
    if len(modes) != 1:
        return None, 0
    mode, line = modes.popitem()
    return line.claim(mode), most


@remembered
def _readings(line: Passage, is_heading: bool) -> list[Reading]:
    if not (hits := cues.WORK_MODE.find(line)):
        return []
    said = Mentions(hits, is_heading)
    home, remote, hybrid, onsite = map(said.affirmed.get, cues.WORK_PLACES)
    readings = [_of_denial(hit, said) for hit in said.denied]
    if hybrid:
        readings.append(_of_hybrid(hybrid, said))
    elif away := remote or home:
        readings.append(_of_share(away, said) or _of_being_away(away, said))
    elif onsite:
        readings.append(_of_presence(onsite, said))
    elif said.is_heading and said.hits[0][::2] == (0, "maybe remote") and not said.denied:
        readings.append(("remote", Weight.HINT))  # "Remote Bookkeeper", "Remote Germany"
    return list(filter(None, readings))


def _of_denial(hit: Hit, said: Mentions) -> Reading | None:
    if hit.meaning == "onsite":
        return None
    is_for_now = said.context.around(hit, "at first")
    # "Not fully remote, but two days a week"
    if hit.meaning == "hybrid" or said.is_whole(hit) or is_for_now:
        folded = said.line.folded
        is_weekly = said.counts_days and WEEKLY.search(folded)
        is_partly = hit.meaning != "hybrid" and said.context.of("part")
        is_hybrid = is_weekly or (is_partly and not ALL_WEEK.search(folded))
        return ("hybrid", Weight.HINT) if is_hybrid else None
    if hit.meaning == "home":
        return "onsite", Weight.STATEMENT
    # A form's "Remote: No" is also the answer for a hybrid job, and so is "twice a week here".
    return None if said.is_answered_no(hit) or said.counts_days else ("onsite", Weight.HINT)


def _of_hybrid(hybrid: Hit, said: Mentions) -> Reading | None:
    choice = said.context.around(hybrid, "choice", within=1, clause=False)
    others = and_maybe("home", "remote", "onsite")
    if choice and said.hits.around(choice, *others, within=1, clause=False):
        return None  # "remote or hybrid"
    return "hybrid", Weight.DETAIL if _is_split(said) else Weight.STATEMENT


def _of_share(away: Hit, said: Mentions) -> Reading | None:
    """Where the sentence says how much of the time is spent away."""
    onsite, is_remote = said.affirmed.get("onsite"), away.meaning == "remote"
    is_rare = said.context.of("rarely") and not DAYS_A_MONTH.search(said.line.folded)
    if any(said.is_whole(hit) for hit in said.affirmed.values() if hit is not onsite):
        comes_in_weekly = onsite and _is_split(said) and WEEK.search(said.line.folded)
        return "hybrid" if comes_in_weekly else "remote", Weight.DETAIL
    is_a_duty = not onsite and said.context.around(away, "duty", within=6)
    if _is_split(said) and not is_a_duty and not (is_rare and is_remote):
        return "hybrid", Weight.DETAIL
    if onsite and not is_rare:
        return "remote" if is_remote and said.context.of("choice") else "hybrid", Weight.HINT
    return None


def _of_being_away(away: Hit, said: Mentions) -> Reading | None:
    line, context = said.line, said.context
    if away.meaning == "remote":
        if said.is_heading:
            return "remote", Weight.STATEMENT
        if context.around(away, "option", within=5):  # for a day, or for good?
            return ("remote", Weight.HINT) if ANYWHERE.search(line.folded) else None
        is_a_practice = PRACTICE.fullmatch(said.hits.says(away))
        return "remote", Weight.HINT if is_a_practice else Weight.STATEMENT
    if any(hit.meaning == "onsite" for hit in said.denied):
        return "remote", Weight.HINT  # "we have no office and work from home"
    if context.of("option"):
        return "hybrid", Weight.HINT
    if said.is_heading and line.count_words() == line.count_words(away.start, away.end):
        return "remote", Weight.HINT  # the only place that the job has
    if "from home" in line.folded:  # unlike "Homeoffice", it seldom means a part of the week
        return ("remote", Weight.HINT) if "you " in line.folded else None
    return None if context.around(away, "duty", within=4) else ("hybrid", Weight.HINT)


def _of_presence(onsite: Hit, said: Mentions) -> Reading | None:
    folded = said.line.folded
    if said.context.of("rarely") or said.context.around(onsite, "at first"):
        return None
    if said.is_whole(onsite) and not said.counts_days:
        return "onsite", Weight.STATEMENT
    if PREMISES.search(said.hits.says(onsite)):
        return None
    if ALL_WEEK.search(folded):
        return "onsite", Weight.HINT
    if said.counts_days or (said.context.of("part") and WEEK.search(folded)):
        return "hybrid", Weight.STATEMENT
    if said.context.around(onsite, "option", within=4):
        return None
    if said.is_heading:
        return "onsite", Weight.STATEMENT
    if onsite.is_maybe and OF_OTHERS.search(folded, 0, onsite.start):
        return None
    is_clear = not onsite.is_maybe or ON_SITE.match(folded, onsite.start)
    return ("onsite", Weight.HINT) if is_clear else None


def _is_split(said: Mentions) -> bool:
    return said.counts_days or bool(said.context.of("part"))
