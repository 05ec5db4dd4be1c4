from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# Without a limit, short texts come out as Latin, Luxembourgish or a dialect.
LANGUAGES = (
    "de fr it en nl es pt pl cs sk sl hr hu ro bg el da sv no fi et lv lt uk ru tr ar he ja ko zh"
    " th vi id"
).split()
SAMPLE = 150
ENOUGH_TEXT = 60

_loading = Lock()


def detect_language(title: str, text: str, declared: str = "") -> str:
    if len(text) < ENOUGH_TEXT and (code := declared[:2].lower()) in LANGUAGES:
        return code
    if len(text) > 4 * SAMPLE:
        # From the inside: many ads begin and end with the company's boilerplate in English.
        starts = (len(text) * quarter // 4 - SAMPLE // 2 for quarter in (1, 2, 3))
        sample = " ".join(text[start : start + SAMPLE] for start in starts)
    else:
        sample = text if len(text) >= ENOUGH_TEXT else f"{title} {text}"
    with _loading:
        identifier = _identifier()
    return str(identifier.classify(sample)[0])


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(LANGUAGES)
    return identifier
