"""Places that an ad names in its title or its text, and only where it says what they are for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage
from scraping.normalize.places.gazetteer import NOTABLE
from scraping.normalize.places.mentions import mentions_in
from scraping.normalize.places.reading import Spot
from scraping.normalize.terms import Terms

SIGNS = Terms("country_signs")
MAX_CUES = 100  # in one ad
LOOK_BACK, LOOK_AHEAD = 60, 120
WORKPLACE_LABEL = (
    r"(?:arbeits|einsatz|dienst)orte?s?|lieux? d(?:e travail|'activite|'affectation|u poste)"
    r"|(?:luogo|sede|posto) di lavoro|place of work|(?:work|job) locations?|office location\b"
)
# These mean the workplace only as a heading: "Standort" may be any of the company's.
HEADING = r"standorte?|ort|locations?|lieu|localisation|luogo|sede|localita|workplace"
IS_IN = (
    r"(?: (?:ist|sind|liegt|befindet sich|est|sera|se situe|e|sara|is|will be)\b)?"
    r"(?: (?:situe|base|based|located)\b)?(?: (?:in|im|a|au|en|at|presso)\b)?"
)
OUR_SITE_IN = (
    r"(?:unser\w{0,2}|notre|nos|(?:la |il )?nostr[ao]|our) (?:\w{2,20} ){1,2}?(?:in|a|de|di) "
    r"|(?:im |in der )?(?:raum|region) "
)
WORKPLACE = re.compile(
    rf"\b(?:{WORKPLACE_LABEL})(?:\s?[:-]\s?|\n|{IS_IN} )(?:{OUR_SITE_IN})?"
    rf"|(?:^|(?<=[\n.|-] )|(?<=\n))(?:{HEADING})(?:\s?:\s?|\n)"
    r"|\b(?:fur|an) (?:unseren|unserem|den) standort (?:in )?(?=[^.\n]{2,60} such)"
    r"|\bsuchen wir (?:[^.\n]{1,40} )?(?:fur unseren|am|an unserem) standort (?:in )?"
    r"|\b(?:role|position|job) (?:is|will be) (?:based|located) (?:in|at|out of) (?:our |the )?"
    r"|\byou(?: will|'ll) be (?:based|located) (?:in|at) (?:our |the )?"
    r"|\bposte (?:est |sera )?(?:base|situe) a "
)
WORKPLACE_CUES = Terms("place_cues", "workplace")
RESIDENCE = re.compile(
    r"\b(?:must|need to|required to|have to) (?:be )?(?:based|located|reside|live|resident)"
    r" (?:in|within) (?:the )?"
    r"|\b(?:role|position|job) (?:is|will be|can be) (?:based |done )?(?:fully )?remote(?:ly)?"
    r" (?:in|within|from|across) (?:anywhere in )?(?:the )?"
    r"|\bwohnsitz (?:in|innerhalb) (?:der |von )?|\bremote innerhalb (?:der |von )?"
    r"|\b(?:devez|doit) resider (?:en|au|dans) (?:l')?|\b(?:devi|necessario) risiedere in "
)
RESIDENCE_CUES = Terms("place_cues", "residence")
# The words that can still belong to a place: names, numbers, and what stands between them.
NAMES = re.compile(
    r"(?:(?:St\.|[A-ZÀ-ÖØ-Þ][\w'’]*+(?!:)|\d{4,5}\b|\d{1,3}[a-z]?(?=, \d{4})"
    r"|(?:oder|und|ou|et|o|e|or|and|am|an|im|bei|de[rl]?|di|sur|sous|les?|la|the)\b)"
    r"[ ,/()&-]{0,4}){1,12}"
)
DENIAL = re.compile(r"\b(?:kein\w*|ohne|no|not|aucun|sans|pas de|nessuna?|senza) (?:\w+ )?$")
LOOSE_END = re.compile(r"(?: [a-z]+|[ ,/(&-])+$")
IN_TITLE = re.compile(r"(?: in | à | a |, | [-–|] |\()(?=[A-ZÀ-ÖØ-Þ\d])")
REMOTE_IN_TITLE = re.compile(r"\([^()]*\bremote\b[^()]*\)|\bremote\b[ ,:-]+\(?[^()|]*\)?$")


class Statement(NamedTuple):
    names: str
    passage: Passage
    start: int
    end: int


def workplace_statements(ad: Ad) -> Iterator[Statement]:
    for label in ad.labels:
        if re.fullmatch(f"(?:{WORKPLACE_LABEL}|{HEADING}):?", label.name.folded):
            yield Statement(label.value.text, label.value, 0, len(label.value.text))
    yield from _statements(ad.body, WORKPLACE, WORKPLACE_CUES)


def residence_statements(ad: Ad) -> Iterator[Statement]:
    return _statements(ad.body, RESIDENCE, RESIDENCE_CUES)


def title_statements(ad: Ad) -> Iterator[Statement]:
    """`Koch in Chur`, `Engineer (Zurich)`: the ends of the title that could be a place."""
    text = ad.title.text[:300]
    for lead in IN_TITLE.finditer(text):
        if names := NAMES.match(text, lead.end()):
            yield Statement(LOOSE_END.sub("", names[0]), ad.title, 0, len(text))


def _statements(body: Passage, pattern: re.Pattern[str], cues: Terms) -> Iterator[Statement]:
    """A pattern is slow over a whole text, so it is tried only around its cues."""
    leads: dict[int, int] = {}
    for cue in cues.find(body)[:MAX_CUES]:
        around = max(0, cue.start - LOOK_BACK), cue.start + LOOK_AHEAD
        for lead in pattern.finditer(body.folded, *around):
            is_denied = DENIAL.search(body.folded, max(0, lead.start() - LOOK_BACK), lead.start())
            if lead.start() <= cue.start < lead.end() and not is_denied:
                leads[lead.start()] = lead.end()
    for start, end in sorted(leads.items()):
        if names := NAMES.match(body.text, end, end + LOOK_AHEAD):
            written = LOOSE_END.sub("", names[0])
            yield Statement(written, body, start, end + len(written))


def countries_hinted(ad: Ad, choices: frozenset[str]) -> frozenset[str]:
    """Which of these countries the ad shows signs of: CHF, a dialling code, its name."""
    return choices & {hit.kind for passage in (ad.title, ad.body) for hit in SIGNS.find(passage)}


def is_workplace(spot: Spot) -> bool:
    """For a title: a town of some size, with no other word beside it."""
    return bool(spot.town and spot.town.weight >= NOTABLE and _stands_alone(spot))


def is_area(spot: Spot) -> bool:
    """A country or a region of one, with no other word beside it."""
    return bool(spot.is_area and spot.country and _stands_alone(spot))


def _stands_alone(spot: Spot) -> bool:
    return all(mention.kind != "unknown" for mention in mentions_in(spot.name))


def remote_part(ad: Ad) -> str:
    """Of `Engineer, Nordics (Remote - Europe)`, only what is said of remote work."""
    part = REMOTE_IN_TITLE.search(ad.title.folded, 0, 300)
    return ad.title.text[part.start() : part.end()] if part else ""
