"""Remote, hybrid or on site. A city alone says none of them."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum

from scraping.contract.vocabulary import Claim, WorkMode
from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage
from scraping.normalize.terms import Hit, Hits, Terms

PLACES = ("home", "remote", "hybrid", "onsite")
MENTIONS = (*PLACES, *(f"maybe {place}" for place in PLACES))

CUES = Terms("work_mode", *MENTIONS, "ignore")
LABELS = Terms("work_mode", "label")
CONTEXT = Terms(
    "work_mode", "job", "duty", "part", "option", "choice", "perk", "rarely", "past", "holiday"
)
DEGREE = Terms("work_mode", "whole", "no", "not", "no after", "denial", "ignore")

FEW = r"[1-4]|one|two|three|four|ein(?:en|em)?|zwei|drei|vier"
FEW += r"|un|deux|trois|quatre|uno|due|tre|quattro"
SOME_DAYS = re.compile(
    rf"\b(?:{FEW}|few|several|couple of|einzelne|mehrere|quelques|alcuni)\b"
    r"(?:[-/ ]+(?:5|\w+))??\+?[ -]?"
    r"(?:days?|tage?n?|\w+tage?n?|jours?|j|journees?|giorn[oi]|giornat[ae]|gg|x|times|mal|fois|volte)\b"
    r"|\b(?:once|twice|einmal|zweimal|dreimal) (?:a|per|pro|die|in der) (?:week|woche)"
    r"|\b[1-4](?:j|x|gg)\b|(?<!\d)[1-9]\d ?(?:%|prozent)"
)
# "Remote" is a way of working only where no noun follows it.
NO_NOUN = re.compile(
    r"$| ?[^a-z -]| -|-$| (?:or|nor|noch|ni|and|in|from|with|for|at|but|if|is|as|on|up|oder|und|aus|mit|im|bei"
    r"|innerhalb|moglich|ist|zu|arbeiten|tatig|statt|ou|et|avec|depuis|en|a|de|dans|sur|possible|o|e|con"
    r"|per|su|nel|nella|presso|days?|one|two|three|four|five|every|options?|possibilit\w+|eligible"
    r"|environment|culture|team|flexibility|partiel|europe|emea|eu|us|usa|uk|global|worldwide)\b"
)
ADJECTIVES = (
    "remote",
    "hybrid",
    "hybride",
    "onsite",
    "on-site",
    "on site",
    "in-office",
    "in-person",
)
ON_SITE = re.compile(r"on.?site|in.person|vor ort|sur (?:site|place)|in (?:sede|presenza)|prasenz")
VAGUE = re.compile(r"remote.(?:work|arbeit|set|policy)|travail a|lavoro")
ANYWHERE = re.compile(r"anywhere|uberall|unabhangig|role|position|based")
NO_BREAK = re.compile(r"\w $")
WEEK = r"week|woche|semaine|settiman"
MONDAY_TO_FRIDAY = r"monday\W+\w*\W*friday|montag bis freitag|lundi au vendredi|lunedi al venerdi"
WEEKLY = r"(?:a|per|pro|die|par|alla?) (?:week|woche|semaine|settimana)\b"
SOME_TIME = re.compile(
    r"\b(?:days|weeks?|months?|\w*tagen?|wochen|monate?|jours|semaines|mois|giorni|settimane|mes[ei])\b"
)
YEARLY = re.compile(r"\b(?:years?|annually|\w*jahr|jahrlich|an|annee|anno)\b")
PARTS = re.compile(r"[,;] |\b(?:and|plus|und|sowie|et|with|avec|con)\b")
BREAKS = re.compile(r"[,;()]| - |\b(?:but|aber|sondern|mais|ma|and|und|et)\b")


class Weight(IntEnum):
    HINT = 1  # "home office possible"
    STATEMENT = 2  # "this is a remote role"
    DETAIL = 3  # "three days a week in the office"


Reading = tuple[WorkMode, Weight]


def read_work_mode(ad: Ad) -> Claim[WorkMode] | None:
    labels = [label.line for label in ad.labelled(LABELS)]
    fallback = None
    for lines, is_heading in ((labels, True), ([ad.title], True), (ad.place_names, True)):
        claim, weight = _weightiest(lines, is_heading)
        if weight > Weight.HINT:
            return claim
        fallback = fallback or claim
    return _weightiest(list(CUES.sentences(ad.body)), False)[0] or fallback


def _weightiest(lines: Sequence[Passage], is_heading: bool) -> tuple[Claim[WorkMode] | None, int]:
    readings = [
        (weight, mode, line) for line in lines for mode, weight in _readings(line, is_heading)
    ]
    if not readings:
        return None, 0
    most = max(weight for weight, _, _ in readings)
    modes = {mode: line for weight, mode, line in reversed(readings) if weight == most}
    if "hybrid" in modes:
        modes.pop("onsite", None)  # a hybrid job is also done on site
    if len(modes) > 1:
        return None, 0
    mode, line = modes.popitem()
    return line.claim(mode), most


def _readings(line: Passage, is_heading: bool) -> Iterator[Reading]:
    if not (cues := CUES.find(line)):
        return
    context, degree = CONTEXT.find(line), DEGREE.find(line)
    affirmed: dict[str, Hit] = {}
    for hit in cues:
        place = hit.kind.removeprefix("maybe ")
        if hit.kind != place and not _is_about_the_job(hit, context, degree, is_heading):
            if line.folded.startswith("remote ") and is_heading and not hit.start:
                yield "remote", Weight.HINT  # "Remote Bookkeeper"
        elif context.before(hit.start, "past", within=6, clause=True):
            continue
        elif _is_denied(hit, degree):
            if place in ("home", "remote") and not _is_whole(hit, degree):
                # "Remote: No" leaves hybrid open, and "no home office" does not.
                if place == "home":
                    yield "onsite", Weight.STATEMENT
                elif not degree.after(hit.end, "denial", within=0):
                    yield "onsite", Weight.HINT
            elif (
                place != "onsite"
                and re.search(WEEKLY, line.folded)
                and SOME_DAYS.search(line.folded)
            ):
                yield "hybrid", Weight.HINT  # "not fully remote, but two days a week"
        elif place == "onsite" or not _is_perk(hit, context):
            affirmed.setdefault(place, hit)
    if affirmed and (reading := _reading(affirmed, context, degree, is_heading)):
        yield reading


def _reading(
    affirmed: dict[str, Hit], context: Hits, degree: Hits, is_heading: bool
) -> Reading | None:
    line = context.passage
    home, remote, hybrid, onsite = map(affirmed.get, PLACES)
    is_choice = bool(context.of("choice"))
    is_rare = bool(context.of("rarely"))
    is_split = bool(SOME_DAYS.search(line.folded) or context.of("part"))
    if is_heading and not _has_share_beside(affirmed, line):
        is_split = bool(context.of("part"))  # in a title, a percentage is the workload
    if hybrid:
        if _is_offered_beside(hybrid, context):
            return None
        return "hybrid", Weight.DETAIL if is_split else Weight.STATEMENT
    if away := remote or home:
        mentions = CUES.find(line).of("home", "remote") if degree.of("whole") else ()
        if any(hit and _is_whole(hit, degree) for hit in (remote, home, *mentions)):
            is_weekly = onsite and is_split and re.search(WEEK, line.folded)
            return ("hybrid" if is_weekly else "remote"), Weight.DETAIL
        if (
            is_split
            and not (is_rare and remote)
            and (onsite or not context.around(away, "duty", within=6))
        ):
            return "hybrid", Weight.DETAIL
        if onsite and not is_rare:
            return ("remote" if remote and is_choice else "hybrid"), Weight.HINT
        if remote and (is_heading or not context.around(away, "option", within=5)):
            is_vague = not is_heading and VAGUE.search(line.folded, remote.start, remote.end)
            return ("remote", Weight.HINT if is_vague else Weight.STATEMENT)
        if home and is_heading and line.count_words() == line.count_words(home.start, home.end):
            return "remote", Weight.HINT  # the only place that the job has
        if remote:  # as an option, it may be for a day or for good
            return ("remote", Weight.HINT) if ANYWHERE.search(line.folded) else None
        if context.around(away, "duty", within=4) and not context.of("option"):
            return None
        if "from home" in line.folded and not context.of("option"):
            return ("remote", Weight.HINT) if "you " in line.folded else None
        return "hybrid", Weight.HINT
    assert onsite
    if is_rare:
        return None
    if _is_whole(onsite, degree) and not SOME_DAYS.search(line.folded):
        return "onsite", Weight.STATEMENT
    if re.search(MONDAY_TO_FRIDAY, line.folded):
        return "onsite", Weight.HINT
    if is_split and (SOME_DAYS.search(line.folded) or re.search(WEEK, line.folded)):
        return "hybrid", Weight.STATEMENT
    if context.around(onsite, "option", within=4):
        return None
    if is_heading or onsite.kind == "onsite" or ON_SITE.match(line.folded, onsite.start):
        return "onsite", Weight.STATEMENT if is_heading else Weight.HINT
    return None


def _is_about_the_job(hit: Hit, context: Hits, degree: Hits, is_heading: bool) -> bool:
    line = context.passage
    if hit.kind == "maybe home" and SOME_DAYS.search(line.folded) and not context.of("duty"):
        return True
    is_adjective = line.folded[hit.start : hit.end] in ADJECTIVES
    if is_adjective and not NO_NOUN.match(line.folded, hit.end):
        # In a place's name, what follows is a place: "Remote Germany".
        return (
            is_heading and not hit.start and line.count_words() <= 2 and hit.kind != "maybe hybrid"
        )
    if is_heading or line.count_words() <= 3:
        return not context.around(hit, "duty", within=0) or not NO_BREAK.search(
            line.folded[: hit.start]
        )
    if context.around(hit, "duty", within=6):
        return False
    if hit.kind == "maybe hybrid":  # "a hybrid of sales and support", "véhicules hybrides"
        return bool(
            context.before(hit.start, "job", within=3)
            or SOME_DAYS.search(line.folded)
            or re.search(r"(?:^|[(,:-] ?|\b(?:or|oder|ou|o) )$", line.folded[: hit.start])
        )
    if line.folded[hit.start : hit.end] == "office":
        return bool(re.search(r"(?:\d ?%|days?|tage) $", line.folded[: hit.start]))
    is_of_the_job = context.around(hit, "job", "option", within=8, clause=False)
    return bool(is_of_the_job or context.around(hit, "part", within=4) or _is_whole(hit, degree))


def _is_denied(hit: Hit, degree: Hits) -> bool:
    folded = degree.passage.folded
    left = degree.before(hit.start, "no", "no after", within=6)
    if (
        left
        and not BREAKS.search(folded, left.end, hit.start)
        and ":" not in folded[left.end : hit.start]
    ):
        return True
    right = degree.after(hit.end, "no after", within=9) or degree.after(hit.end, "not", within=2)
    if (
        right
        and not BREAKS.search(folded, hit.end, right.start)
        and ":" not in folded[hit.end + 1 : right.start]
    ):
        return True
    denial = degree.after(hit.end, "denial", within=2)
    return (
        denial is not None
        and bool(re.search(r"[:?] ?$", folded[hit.end : denial.start]))
        and (not degree.passage.count_words(denial.end))
    )


def _is_whole(hit: Hit, degree: Hits) -> bool:
    folded = degree.passage.folded
    if "home" in hit.kind and re.match(r" full.?time", folded[hit.end :]):
        return True
    for whole in degree.of("whole"):
        start, end = min(whole.end, hit.end), max(whole.start, hit.start)
        if start >= end or (
            degree.passage.count_words(start, end) <= 3
            and not BREAKS.search(folded, start, end)
            and not SOME_DAYS.search(folded, start, end)
        ):
            return not re.search(r"\d ?%? ?(?:-|bis|a|to) ?$", folded[: whole.start])
    return False


def _is_perk(hit: Hit, context: Hits) -> bool:
    line = context.passage
    start = max((part.end() for part in PARTS.finditer(line.folded, 0, hit.start)), default=0)
    end = part.start() if (part := PARTS.search(line.folded, hit.end)) else len(line.folded)
    kinds = {other.kind for other in context if start <= other.start < end}
    clause = line.folded[start:end]
    if re.search(WEEKLY, clause) or kinds & {"holiday", "duty"}:
        return False
    return "perk" in kinds or bool(SOME_TIME.search(clause) and YEARLY.search(clause))


def _is_offered_beside(hybrid: Hit, context: Hits) -> bool:
    """ "Remote or hybrid" settles nothing."""
    choice = context.around(hybrid, "choice", within=1, clause=False)
    others = CUES.find(context.passage)
    kinds = (kind for kind in MENTIONS if "hybrid" not in kind)
    return bool(choice and others.around(choice, *kinds, within=1, clause=False))


def _has_share_beside(affirmed: dict[str, Hit], line: Passage) -> bool:
    for share in SOME_DAYS.finditer(line.folded):
        if not share[0].endswith("%"):
            return True
        for hit in affirmed.values():
            gap = line.folded[min(share.end(), hit.end) : max(share.start(), hit.start)]
            if re.fullmatch(r"[a-z :]{0,12}", gap):
                return True
    return False
