"""The language of an ad's text. Common words settle most ads, and a slower model the rest."""

import re
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from scraping.normalize.once import once
from scraping.normalize.passage import Passage
from scraping.normalize.terms import Terms, word_list

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# Without a limit, short texts come out as Latin, Luxembourgish or a dialect.
LANGUAGES = (
    "de fr it en nl es pt pl cs sk sl hr hu ro bg el da sv no fi et lv lt uk ru tr ar he ja ko zh"
    " th vi id"
).split()
SAMPLE = 150
ENOUGH_TEXT = 60
LEAST_SHARE = 0.1  # of all words; fewer are a stray sentence in a text of another language

ADDRESSING = 3  # the weight of "you" and its like
ENGLISH = 0.7  # English phrases turn up in other ads far more often than the other way round
SURE_LEAD = 4
HEAD_START = 5  # in the model's log probabilities
TITLE_WORDS = Terms("title_languages")
BOILERPLATE = Terms("function_words", "boilerplate")

# Scripts that only one language is written in.
OWN_SCRIPTS = {"ko": re.compile("[가-힣]"), "ja": re.compile("[ぁ-ヿ]"), "el": re.compile("[α-ω]")}


def detect_language(title: Passage, body: Passage, declared: str = "") -> str:
    text = body.text
    if len(text) < ENOUGH_TEXT and (code := declared[:2].lower()) in LANGUAGES:
        return code
    # From the inside: many ads begin and end with the company's boilerplate in English.
    starts = [len(text) * quarter // 4 - SAMPLE // 2 for quarter in (1, 2, 3)]
    is_long = len(text) > 4 * SAMPLE
    if is_long:
        words = [w for start in starts for w in body.words[start : start + SAMPLE].split()[1:-1]]
        if language := _vote(words, lead=SURE_LEAD):
            return language
    if language := _vote(_own_words(body), lead=1.25 if is_long else 1.7):
        return language
    sample = " ".join(text[start : start + SAMPLE] for start in starts) if is_long else text
    for language, letter in OWN_SCRIPTS.items():
        if len(letter.findall(sample)) > len(sample) / 5:
            return language
    if len(text) < ENOUGH_TEXT:
        return _of_few_words(title, text)
    return str(_identifier().classify(sample)[0])


def _of_few_words(title: Passage, text: str) -> str:
    """On so little the model is often wrong, so a rare language must win clearly."""
    named = set() if text else {hit.kind for hit in TITLE_WORDS.find(title)}
    if len(local := named - {"en"}) == 1:
        return local.pop()
    scores = dict(_identifier().rank(f"{title.text} {text}"))
    for language in ("de", "fr", "it", "en"):
        scores[language] += HEAD_START * (3 if language in named else 1)
    return str(max(scores, key=scores.__getitem__))


def _own_words(body: Passage) -> list[bytes]:
    words, end = [], 0
    for sentence in body.sentences(hit.start for hit in BOILERPLATE.find(body)):
        words += body.words[end : sentence.start].split()
        end = sentence.start + len(sentence.text)
    return words + body.words[end:].split()


def _vote(words: list[bytes], lead: float) -> str | None:
    """The language whose common words are frequent here, and `lead` times any other's."""
    ballots = _ballots()
    votes: defaultdict[str, float] = defaultdict(float)
    for word, count in Counter(filter(ballots.__contains__, words)).items():
        for language, weight in ballots[word]:
            votes[language] += weight * count
    votes["en"] *= ENGLISH
    runner_up, most = sorted([0, 0, *votes.values()])[-2:]
    if lead < SURE_LEAD and votes["en"] in (runner_up, most):
        lead = 1  # both languages are there, and the model would only toss a coin
    if most < max(1.4, len(words) * LEAST_SHARE, runner_up * lead):
        return None
    winner = max(votes, key=votes.__getitem__)
    return None if winner == "other" else winner


@once
def _ballots() -> dict[bytes, list[tuple[str, float]]]:
    kinds: defaultdict[bytes, list[str]] = defaultdict(list)
    for kind, words in word_list("function_words").items():
        for word in words if kind != "boilerplate" else ():
            kinds[Passage(word).words].append(kind)
    return {
        word: [(kind.split()[0], _weight(kind, len(shared))) for kind in shared]
        for word, shared in kinds.items()
    }


def _weight(kind: str, shared_by: int) -> float:
    return ADDRESSING if kind.endswith("addressing") and shared_by == 1 else 1 / shared_by


@once
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(LANGUAGES)
    return identifier
