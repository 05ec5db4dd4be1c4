"""Titles and company names without what varies between two ads for one job."""

import re

from scraping.contract.vocabulary import Claim
from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage, words_of
from scraping.normalize.remembered import remembered
from scraping.normalize.terms import any_of, word_list
from scraping.normalize.workload import SHARE

GENDER = r"(?:[mwfdhxaeiunv*]|div(?:ers|erse)?\.?|male|female|gn)"
GENDER_MARK = re.compile(
    rf"(?<!\w)(?:[mwfhdx](?: ?[/|,] ?{GENDER}){{1,3}}(?![\w&+#])|{any_of('names', 'gender')}\b)"
    r"|\((?:a|gn|mwd|wmd|d|\*)\*?\)|\*(?!\w)"
)
ENDING = any_of("names", "ending")
GENDER_ENDING = re.compile(
    rf"(?<=[a-z]{{3}})(?:(?:[*:_·•/.]-?|-(?!in\b)){ENDING}(?![\w])|\(-?{ENDING}\))"
    r"|(?<=\bun)[/·.(]e\b\)?"
)
INNER_CAPITAL = re.compile(r"(?<=[a-z]er|[a-z]nt|ist|eur|tor)In(?:nen)?\b")
WORKLOAD = re.compile(
    rf"(?:\b{any_of('names', 'before a workload')}:? ?){{0,2}}"
    rf"(?:{SHARE.pattern}(?! ?{any_of('names', 'not a workload')})(?:[ -]pensum)?"
    rf"|\b{any_of('names', 'working time')}\b)"
)
LEGAL_FORM = re.compile(
    rf"(?:(?<![& ,])[ ,]+(?:& ?co\.? ?)?\(?{any_of('names', 'legal form')}\.?\)?){{1,3}}"
    r"(?:[ ,]+& ?co\.?)?$"
)
TWINS = re.compile(r"\b([^\W\d]{4,}) ?/ ?([^\W\d]{4,})")
TWIN_ENDINGS = [pair.split("/") for pair in word_list("names")["twin endings"]]
SEPARATORS = " ,;:|/-–—"
MAX_NAME = 300


def normalize_title(ad: Ad) -> Claim[str] | None:
    text = _bare_title(ad.title)
    return ad.title.claim(text) if text else None


@remembered
def _bare_title(published: Passage) -> str:
    title = Passage(INNER_CAPITAL.sub("", published.text[:MAX_NAME]))
    letters = list(title.text)
    for pattern in (GENDER_MARK, GENDER_ENDING, WORKLOAD):
        for match in pattern.finditer(title.folded):
            letters[match.start() : match.end()] = [""] * len(match[0])
    return TWINS.sub(_first_twin, _tidy("".join(letters)))


def normalize_company(ad: Ad) -> Claim[str] | None:
    form = LEGAL_FORM.search(ad.company.folded[:MAX_NAME])
    text = ad.company.text[: form.start() if form else MAX_NAME].strip(SEPARATORS + "&")
    return ad.company.claim(text) if text else None


def _first_twin(match: re.Match[str]) -> str:
    """Of "Koch/Köchin" the first form, and of "Product/Project" both."""
    first, second = (words_of(word).decode() for word in match.groups())
    is_twin = any(
        one.endswith(ending) and one.removesuffix(ending) + other_ending == other
        for ending, other_ending in TWIN_ENDINGS
        for one, other in ((first, second), (second, first))
    )
    return match[1] if is_twin else match[0]


def _tidy(text: str) -> str:
    """Take away the brackets and dashes that stood around what has gone."""
    text = re.sub(r"(?<=[(\[])[ ,;|/–-]+|[ ,;|/–-]+(?=[)\]])", "", text)
    text = " ".join(re.sub(r"\(\)|\[\]", " ", text).split())
    text = re.sub(r" ?([,|–—]| -|/)(?: ?[,|–—/-])+ ", r" \1 ", text)
    return " ".join(text.replace(" ,", ",").split()).strip(SEPARATORS)
