"""The kind of contract that is offered."""

import re
from collections.abc import Iterable, Iterator
from typing import cast, get_args

from scraping.contract.vocabulary import Claim, EmploymentType
from scraping.normalize import cues
from scraping.normalize.ad import Ad, Label
from scraping.normalize.durations import MONTHS, durations
from scraping.normalize.language import detect_language
from scraping.normalize.passage import Passage
from scraping.normalize.remembered import remembered
from scraping.normalize.terms import Hit, Hits, Terms, and_maybe, any_of, whole_words

MENTIONS = and_maybe(*get_args(EmploymentType))
# These outrank `temporary` in the same ad: an internship is for a fixed term too.
NARROWER = ("apprenticeship", "internship", "contract")
DENIABLE = "befristet"  # "nicht befristet" is permanent

NAMES = Terms("employment_type", *MENTIONS, "ignore")
LABELS = Terms("employment_type", "label")
CONTEXT = Terms("employment_type", "offer", "prospect", "elsewhere", "others", "soon", "no")
CARERS = Terms("employment_type", "carer")
LANGUAGE = Terms("employment_type", "german", "english")
MANY = Terms("employment_type", "many", "offer", "hiring")
LIMITS = Terms("employment_type", "leave", "stand in", "term")
SUBJECTS = Terms("employment_type", "the job", "another thing")
EVERYDAY = whole_words("employment_type", "everyday")
ONLY_APART = whole_words("employment_type", "only apart")
ONLY_FIRST = whole_words("employment_type", "only first")
AND = whole_words("employment_type", "and")
WITH = whole_words("employment_type", "with")
BENEFIT = whole_words("employment_type", "benefit")
JOB_NEXT = re.compile(rf",?(?: [\w-]+){{0,2}}? {any_of('employment_type', 'job')}\b")
RUNS_NEXT = re.compile(rf" {any_of('employment_type', 'runs')}\b")
NAMED_SUBJECT = re.compile(
    rf"(?:- )?{any_of('employment_type', 'article')} (?:[\w'-]+ ){{1,4}}?"
    rf"{any_of('employment_type', 'is')} (?!.*\b(?:und|and|et)\b)[^,;:]*"
)
# Words for a span of time that do not say what lasts so long.
TIME_SPAN = re.compile(
    r"(?:un)?befristet\w*|zeitlich \w+|auf unbestimmte \w+|(?:duree|tempo|durata) \w+"
    r"|fixed.term|indefinite \w+|no end date|limited to"
)
NEXT_ITEM = re.compile(rf", |/| {any_of('employment_type', 'and')} (?:les |des |contratti a )?")
# "Full-time, permanent." and "Temporary, 6 months"
AMONG_THE_TERMS = re.compile(
    r"(?<=time, )(?:permanent|temporary|contract)[.,;]|(?:^|(?<=^- ))\w+(?:, (?:full|part).time"
    rf"|,? \d\d? {MONTHS}(?:$|[,.])| (?:mit|with|avec) (?:option|aussicht|possib))"
    r"|^permanent, \d|^freelance, (?:\d|tjm|remote)"
)
APART_BEFORE = re.compile(r"(?:[(,|/:-]|\d.months?|\b(?:en|als)) ?$")
APART_AFTER = re.compile(r" ?[:|-] ")
OF_THE_NOUN = re.compile(r" (?:di lavoro |de travail )?(?:a|en) ")  # "contrats à durée déterminée"
PLURAL_ARTICLE = re.compile(r"\b(?:les|des|aux) $")
ROMANCE_ARTICLE = re.compile(r"\b(?:un|uno|lo|le|en|in) $|^\W*$")


def read_employment_type(ad: Ad) -> Claim[EmploymentType] | None:
    title = ((kind, ad.title) for kind in _in_title(ad))
    labels = ((kind, label.line) for label in ad.labelled(LABELS) for kind in _in_label(label))
    return _settled(title) or _settled(labels) or _settled(_in_body(ad)) or _settled(_limited(ad))


def _settled(found: Iterable[tuple[str, Passage]]) -> Claim[EmploymentType] | None:
    lines: dict[str, Passage] = {}
    for kind, line in found:
        lines.setdefault(kind, line)
        if not lines.keys().isdisjoint(NARROWER):
            lines.pop("temporary", None)
        if len(lines) > 1:
            return None
    return next((line.claim(cast(EmploymentType, kind)) for kind, line in lines.items()), None)


def _in_body(ad: Ad) -> Iterator[tuple[str, Passage]]:
    """A kind that has been found is not looked for again."""
    hits, found = ad.hits(cues.EMPLOYMENT_TYPE), set[str]()
    open_cues = (h.start for h in hits if h.meaning not in found or hits.says(h) == DENIABLE)
    for line in ad.body.sentences(open_cues):
        for kind in _in_prose(line):
            found.add(kind)
            yield kind, line


def _limited(ad: Ad) -> Iterator[tuple[str, Passage]]:
    return (("temporary", line) for line in ad.sentences(cues.LIMITS) if _is_limited(line))


def _in_label(label: Label) -> list[str]:
    is_internal = label.value.text == "intern" and LANGUAGE.find(label.name).of("german")
    return [] if is_internal else _named(label.value)


@remembered
def _named(value: Passage) -> list[str]:
    hits = NAMES.find(value)
    # In "Permanent contract" the second word names no type.
    return [hit.meaning for hit in hits if len(hits) == 1 or hits.says(hit) != "contract"]


def _in_title(ad: Ad) -> Iterator[str]:
    title = ad.title
    hits = NAMES.find(title)
    for hit in hits:
        if hits.says(hit) == "intern" and _may_mean_internal(hit, ad):
            continue
        is_apart = APART_BEFORE.search(title.folded, 0, hit.start) or APART_AFTER.match(
            title.folded, hit.end
        )
        if hit.is_maybe and not is_apart and _is_the_subject_of_the_work(hit, hits):
            continue
        if not CONTEXT.find(title).before(hit.start, "prospect", "no", within=3):
            yield hit.meaning


def _may_mean_internal(hit: Hit, ad: Ad) -> bool:
    """As in "Revisor intern". A German ad may also have an English title: "Marketing Intern"."""
    words = LANGUAGE.find(ad.title)
    if words.of("german"):
        return True
    if not ad.title.text[hit.start].islower():
        return False
    if not ad.body.text:
        return not words.before(hit.start, "english", within=0)
    return detect_language(ad.title, ad.body, "") not in ("en", "fr", "it")


def _is_the_subject_of_the_work(hit: Hit, hits: Hits) -> bool:
    """As in "Contract Lawyer" and "Berufsbildner für Lernende"."""
    word = hits.says(hit)
    if ONLY_APART.fullmatch(word) or (hit.start and ONLY_FIRST.fullmatch(word)):
        return True
    carer = CARERS.find(hits.passage).before(hit.start, "carer", within=3, clause=True)
    return carer is not None and word not in ("intern", "freelance")


@remembered
def _in_prose(line: Passage) -> list[str]:
    return list(_offered(line))


def _offered(line: Passage) -> Iterator[str]:
    if not (mentions := NAMES.find(line)):
        return
    context = CONTEXT.find(line)
    for hit, first in _with_the_first_of_its_list(mentions):
        if hit.is_maybe and not _is_on_offer(hit, context):
            continue
        if _is_of_another_thing(hit, line) or _is_one_of_many(first, line):
            continue
        if context.before(hit.start, "others", within=5, clause=True):
            continue
        if context.before(hit.start, "no", within=3, clause=True):
            if context.says(hit) == DENIABLE:
                yield "permanent"
        elif not _is_a_prospect(hit, context) and not _is_elsewhere(first, mentions, context):
            yield hit.meaning


def _with_the_first_of_its_list(mentions: Hits) -> Iterator[tuple[Hit, Hit]]:
    first = previous = mentions[0]
    for hit in mentions:
        if not NEXT_ITEM.fullmatch(mentions.passage.folded, previous.end, hit.start):
            first = hit
        yield hit, first
        previous = hit


def _is_on_offer(hit: Hit, context: Hits) -> bool:
    line, word = context.passage, context.says(hit)
    offer = context.before(hit.start, "offer", within=3, clause=True)
    if word == "ausbildung":  # any training at all
        return False
    if word == "intern" and LANGUAGE.find(line).of("german"):
        return False
    if offer and context.between(offer, hit).strip() == ":":
        return True
    if AMONG_THE_TERMS.match(line.folded, hit.start):
        return True
    if EVERYDAY.fullmatch(word) or context.around(hit, "elsewhere", within=4):
        return False
    if line.count_words() <= 2 and not line.text.startswith("-"):
        return word != "stage" and not ONLY_FIRST.fullmatch(word)
    if hit.meaning in ("permanent", "temporary"):  # adjectives, which may be of any noun
        is_last = line.folded[hit.end : hit.end + 1] in ".,;"
        return bool(JOB_NEXT.match(line.folded, hit.end) or (offer and is_last))
    if word == "stage" and not ROMANCE_ARTICLE.search(line.folded, 0, hit.start):
        return False
    offer = context.before(hit.start, "offer", within=6, clause=True)
    if offer and not WITH.search(context.between(offer, hit)):
        return True
    lengths = (length for length in durations(line) if length.start >= hit.end)
    has_a_length = any(line.count_words(hit.end, length.start) <= 4 for length in lengths)
    return has_a_length or bool(RUNS_NEXT.match(line.folded, hit.end))


def _is_of_another_thing(hit: Hit, line: Passage) -> bool:
    """A discount, a permit or a lease can be for a fixed term too."""
    if not TIME_SPAN.fullmatch(line.folded, hit.start, hit.end):
        return False
    nouns = SUBJECTS.find(line)
    if noun := nouns.after(hit.end, "the job", "another thing", within=0, clause=True):
        return noun.kind == "another thing"
    if nouns.before(hit.start, "the job", clause=True):
        return False
    return not nouns.after(hit.end, "the job", within=4, clause=True) and bool(
        NAMED_SUBJECT.fullmatch(line.folded, 0, hit.start)
        or nouns.before(hit.start, "another thing", within=7, clause=True)
        or nouns.after(hit.end, "another thing", within=1, clause=True)
    )


def _is_one_of_many(hit: Hit, line: Passage) -> bool:
    """As in "you set up internships and fixed-term contracts"."""
    words = MANY.find(line)
    if noun := words.after(hit.end, "many", within=1, clause=True):
        is_many = words.between(hit, noun) in (" ", " employment ", " work ")
        is_many &= line.count_words(0, hit.start) + line.count_words(noun.end) > 0  # not a perk
    elif noun := words.before(hit.start, "many", within=3):
        is_many = bool(OF_THE_NOUN.fullmatch(line.folded, noun.end, hit.start))
    else:
        is_many = bool(PLURAL_ARTICLE.search(line.folded, 0, hit.start))
    return is_many and not words.before(hit.start, "offer", "hiring", within=6)


def _is_a_prospect(hit: Hit, context: Hits) -> bool:
    if hit.meaning != "permanent":
        return bool(context.before(hit.start, "prospect", within=2, clause=True))
    left = context.before(hit.start, "prospect", within=7)
    if left and not AND.search(context.between(left, hit)):
        return True
    right = context.after(hit.end, "prospect", within=5, clause=True)
    return right is not None and not any(p.search(context.between(hit, right)) for p in (AND, WITH))


def _is_elsewhere(hit: Hit, mentions: Hits, context: Hits) -> bool:
    """It is something that the candidate has done, or will look after."""
    verb = context.before(hit.start, "elsewhere", "offer", within=4, clause=True)
    if not verb or verb.kind == "offer":
        return False
    is_in_a_list = mentions.before(hit.start, *MENTIONS, within=1)
    return bool(is_in_a_list or not AND.search(context.between(verb, hit)))


@remembered
def _is_limited(line: Passage) -> bool:
    if not (hits := LIMITS.find(line)):
        return False
    if any(hits.before(leave.start, "stand in", within=6) for leave in hits.of("leave")):
        return not BENEFIT.search(line.folded)
    return not CONTEXT.find(line).of("elsewhere") and any(
        (length.start <= term.end and term.start <= length.end)
        or hits.before(length.start, "term", within=2)
        for length in durations(line)
        for term in hits.of("term")
        if not _is_of_another_thing(term, line)
    )
