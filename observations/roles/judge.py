"""Whether two open ads are one role. A wrong link hides a job, so any doubt goes to a person."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from observations.roles.profile import Profile, words
from scraping.adapters.base import Authority

ALIKE = 0.6  # the share of the shorter text that is in the longer one
NEARLY_THE_SAME = 0.9
SHORTEST_COPY = 30  # phrases: a shorter text proves nothing
POSTED_TOGETHER = timedelta(days=3)
POSTED_APART = timedelta(days=45)
TERMS = {
    "salary": "pay",
    "workload": "workload",
    "employment_type": "employment type",
    "experience": "experience",
    "seniority": "level",
    "work_mode": "work mode",
    "applicant_regions": "region for applicants",
}


@dataclass
class Verdict:
    reasons: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    is_stated: bool = False  # an ad or its vendor says so, and nothing rests on similarity
    is_one_requisition: bool = False

    @property
    def is_sure(self) -> bool:
        return not self.doubts


def judge(a: Profile, b: Profile) -> Verdict | None:
    """None if nothing speaks for a link, or something rules it out."""
    verdict, is_one_language = Verdict(), a.ad.language == b.ad.language
    is_one_employer = bool(a.employer & b.employer)
    has_one_reference = bool(a.reference) and a.reference == b.reference and is_one_employer
    if said := _what_they_say_of_each_other(a, b):
        verdict.reasons.append(said)
        verdict.is_stated = True
    elif _are_apart(a, b):
        return None
    elif _weigh_requisition(a, b, verdict):
        verdict.is_stated = True
    elif has_one_reference and _are_one_trade(a, b):
        verdict.reasons.append(f"Both have the job id {a.reference}")
    elif not (_weigh_text if is_one_language else _weigh_translation)(a, b, verdict):
        return None
    if not verdict.is_stated and a.job.board_url == b.job.board_url:
        verdict.doubts.append("Their board lists them as two jobs")
    _compare_employers(a, b, verdict)
    _compare_titles(a, b, verdict)
    _compare_places(a, b, verdict)
    _compare_terms(a, b, verdict)
    _compare_times(a, b, verdict)
    return verdict


def _what_they_say_of_each_other(a: Profile, b: Profile) -> str:
    if a.own_ids & b.own_ids:
        return "They have a page in common"
    if a.translations & b.own_ids and b.translations & a.own_ids and a.ad.language != b.ad.language:
        return "Each page names the other as its translation (hreflang)"
    if a.applies_at & b.own_ids or b.applies_at & a.own_ids:
        return "One sends its applicants to the other"
    return ""


def _weigh_requisition(a: Profile, b: Profile, verdict: Verdict) -> bool:
    """A requisition is also posted once for each office or level, which are jobs of their own."""
    if not a.requisition or a.requisition != b.requisition or a.shelf == b.shelf:
        return False
    if not _are_one_trade(a, b):
        are_two_trades = bool(a.occupation and b.occupation)
        if a.reuses_requisitions and are_two_trades:
            return False
        if a.reuses_requisitions or are_two_trades or not _agree_on_level(a, b):
            verdict.doubts.append("They may be two jobs under one requisition")
    if not (a.cities and b.cities) and _regions(a) != _regions(b):
        verdict.doubts.append("The places differ")
    elif a.reuses_requisitions and _spots(a) and _spots(b) and _spots(a) != _spots(b):
        verdict.doubts.append("They may be at two sites in one town")
    verdict.reasons.append("Their vendor files both under one requisition")
    verdict.is_one_requisition = True
    return True


def _are_apart(a: Profile, b: Profile) -> bool:
    """Branches and levels share their boilerplate."""
    is_elsewhere = a.cities and b.cities and not a.cities & b.cities
    return bool(is_elsewhere) or _agree(a, b, "seniority") is False


def _are_one_trade(a: Profile, b: Profile) -> bool:
    if a.ad.language == b.ad.language:
        return a.title == b.title
    return a.title == b.title or (bool(a.occupation) and a.occupation == b.occupation)


def _weigh_text(a: Profile, b: Profile, verdict: Verdict) -> bool:
    shorter, longer = sorted((a.phrases, b.phrases), key=len)
    share = len(shorter & longer) / max(len(shorter), 1)
    is_one_board = a.job.board_url == b.job.board_url
    if a.title != b.title:
        one, other = set(a.title.split()), set(b.title.split())
        is_reworded = (one <= other or other <= one) and not is_one_board
        is_candidate = is_reworded and _agree_on_level(a, b) and share >= NEARLY_THE_SAME
    elif is_one_board:
        is_candidate = share >= NEARLY_THE_SAME and _whereabouts(a) == _whereabouts(b)
    else:
        is_candidate = share >= ALIKE or bool(a.employer & b.employer and a.cities & b.cities)
    if not is_candidate:
        return False
    if shorter == longer and len(shorter) >= SHORTEST_COPY:
        verdict.reasons.append("The same text")
    else:
        verdict.doubts.append(_how_texts_differ(shorter, longer))
    if not (a.cities and b.cities):
        verdict.doubts.append("Not both name a town")
    if not is_one_board and a.authority == b.authority == Authority.ATS:
        verdict.doubts.append("Each has a job id of its own, on a board of its own")
    return True


def _how_texts_differ(one: set[int], other: set[int]) -> str:
    if one == other:
        return "The text is too short to tell"
    return f"The texts differ: they share {100 * len(one & other) // len(one | other)}%"


def _weigh_translation(a: Profile, b: Profile, verdict: Verdict) -> bool:
    if a.translations & b.own_ids or b.translations & a.own_ids:
        verdict.doubts.append("Only one page names the other as its translation")
        return True
    agreed = [_agree(a, b, name) for name in TERMS]
    gap = _posting_gap(a, b)
    is_borne_out = _agree(a, b, "salary") or (
        gap <= POSTED_TOGETHER if gap is not None else _agree(a, b, "workload")
    )
    if not (a.employer & b.employer and a.cities & b.cities and _are_one_trade(a, b)):
        return False
    if False in agreed or not (is_borne_out and _agree_on_level(a, b)):
        return False
    verdict.doubts.append("They are in two languages, so their texts cannot be compared")
    return True


def _compare_employers(a: Profile, b: Profile, verdict: Verdict) -> None:
    if a.company not in b.company and b.company not in a.company:
        verdict.doubts.append("The companies differ")
    elif a.employer & b.employer:
        verdict.reasons.append("The same employer")
    elif not verdict.is_stated:
        verdict.doubts.append("The employer is not known to be the same")


def _compare_titles(a: Profile, b: Profile, verdict: Verdict) -> None:
    if a.title == b.title:
        verdict.reasons.append("The same title")
    elif _are_one_trade(a, b):
        verdict.reasons.append("The same occupation")
        if not _agree_on_level(a, b):
            verdict.doubts.append("The levels may differ")
    elif a.ad.language == b.ad.language or not (
        a.translations & b.own_ids or verdict.is_one_requisition
    ):
        verdict.doubts.append("The titles differ")


def _compare_places(a: Profile, b: Profile, verdict: Verdict) -> None:
    if not (a.cities and b.cities):
        return
    if a.cities != b.cities:
        verdict.doubts.append("The places differ")
    elif _spots(a) == _spots(b) or verdict.is_stated or not (_spots(a) and _spots(b)):
        verdict.reasons.append("The same place")
    else:
        verdict.doubts.append("They may be at two sites in one town")


def _compare_terms(a: Profile, b: Profile, verdict: Verdict) -> None:
    for name, label in TERMS.items():
        if agreed := _agree(a, b, name):
            verdict.reasons.append(f"The same {label}")
        elif agreed is False:
            verdict.doubts.append(f"The {label} differs")
    if a.ad.language == b.ad.language and _agree(a, b, "department") is False:
        verdict.doubts.append("The department differs")


def _compare_times(a: Profile, b: Profile, verdict: Verdict) -> None:
    gap = _posting_gap(a, b)
    if gap and gap > POSTED_APART and not verdict.is_stated:
        verdict.doubts.append(f"They were posted {gap.days} days apart")
    else:
        verdict.reasons.append("Open at the same time")


def _agree(a: Profile, b: Profile, name: str) -> bool | None:
    """None unless both ads have the field."""
    one, other = a.ad.cell(name), b.ad.cell(name)
    return None if one is None or other is None else bool(one == other)


def _agree_on_level(a: Profile, b: Profile) -> bool:
    """A missing level counts as a level of its own: a Buyer is not a Senior Buyer."""
    return bool(a.ad.cell("seniority") == b.ad.cell("seniority"))


def _whereabouts(profile: Profile) -> object:
    """A board posts a job once for each office or remote region, and means them to be apart."""
    return profile.cities, _spots(profile), profile.ad.cell("applicant_regions")


def _regions(profile: Profile) -> set[tuple[str | None, ...]]:
    return {(p.get("city"), p.get("canton"), p.get("country")) for p in profile.places}


def _spots(profile: Profile) -> set[str]:
    """What the places' names say beyond their town and postcode."""
    return {
        word
        for place in profile.places
        for word in set(words(place.get("name"))) - set(words(place.get("city")))
        if len(word) > 2 and not word.isdigit()
    }


def _posting_gap(a: Profile, b: Profile) -> timedelta | None:
    one, other = a.ad.cell("posted_at"), b.ad.cell("posted_at")
    if not (one and other):
        return None
    return abs(datetime.fromisoformat(one) - datetime.fromisoformat(other))
