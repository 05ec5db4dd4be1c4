"""Whether a text reads like a job ad."""

from scraping.pages.content import content
from scraping.pages.document import Document
from scraping.pages.paths import Hint, hint
from scraping.pages.personal import is_personal
from scraping.pages.words import APPLY, JOB_LIST, Words, has_title_mark, title_strength

ENOUGH = 3
SHORTEST_AD = 40
LIST_ITEMS, LISTED_AD = 6, 800
SEARCHED = 30_000
PARTS = Words("tasks", "profile", "offer", "seeking", "terms", "apply")
HEADINGS = Words("tasks heading", "profile heading")
CORE = frozenset({"tasks", "profile"})
URL_POINTS = {Hint.NEVER: -2, Hint.AGAINST: -2, Hint.JOB: 1, Hint.JOB_ID: 2}


def parts_of_an_ad(text: str) -> set[str]:
    found = PARTS.kinds(text[:SEARCHED])
    for line in text[:SEARCHED].splitlines():
        if len(line) < 30 and HEADINGS.exactly(line):
            found |= {kind.removesuffix(" heading") for kind in HEADINGS.kinds(line)}
    return found


def is_an_ad(title: str, text: str, where: Hint = Hint.NONE, *, can_apply: bool = False) -> bool:
    """Any page about an employer offers benefits and asks for applications. An ad does more."""
    if not title or len(text) < SHORTEST_AD:
        return False
    parts = parts_of_an_ad(text) | ({"apply"} if can_apply else set())
    strength = title_strength(title)
    if not parts & CORE:
        if sum(map(has_title_mark, text[:SEARCHED].splitlines())) > (3 if strength else 1):
            return False  # a list of ads
        if APPLY.exactly(title.split()[0]):
            return False  # the form for one
    is_about_one_job = (
        strength > 0
        or where == Hint.JOB_ID
        or parts >= CORE
        or (len(parts) > 3 and bool(parts & CORE))
        or (where == Hint.JOB and bool(parts & (CORE | {"seeking"})))
    )
    has_lists = text.count("\n- ") >= LIST_ITEMS and len(text) > LISTED_AD  # in any language
    points = len(parts) + strength + URL_POINTS.get(where, 0) + has_lists
    if not (parts or has_lists or where >= Hint.JOB):
        return False  # the portrait of a trade
    return is_about_one_job and points >= ENOUGH and not is_personal(text)


def shows_an_ad(document: Document) -> bool:
    own = document.view(content)
    is_vague = not title_strength(own.title) and JOB_LIST.within(document.title)
    if is_vague and not parts_of_an_ad(own.text) & CORE:
        return False  # the list, shown in place of a job that it no longer has
    can_apply = APPLY.within(document.text[:SEARCHED])
    return is_an_ad(own.title, own.text, hint(document.url), can_apply=can_apply)
