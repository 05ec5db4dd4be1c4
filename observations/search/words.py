"""From written text to folded words, and from a word to its stem in one language."""

import re
import unicodedata
from threading import Lock

from Stemmer import Stemmer

# An ad in any other language is read as English.
LANGUAGES = ("en", "de", "fr", "it")
LONGEST_WORD = 60

LETTERS = {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i"}
ACCENT_OR_INVISIBLE = re.compile("[\u0300-\u036f\xad\u200b-\u200d\u2060\ufeff]")
WORD = re.compile(r"[^\W_]+")
# Names whose punctuation is all that tells them from another word.
SPELT_OUT = {
    re.compile(r"(?<![^\W_])c\+\+\d*"): " cplusplus ",
    re.compile(r"(?<![^\W_])([cf])[#♯]"): r" \1sharp ",
    re.compile(r"(?:(?<![^\W_])|(?<=\basp)|(?<=\bvb)|(?<=\bado))\.net(?![a-z])"): " dotnet ",
    re.compile(r"(?<![^\W_])([a-z])&([a-z])(?![^\W_])"): r"\1and\2",
    re.compile(r"\be-(?=mail|commerce|learning)"): "e",
    re.compile(  # Entwickler*in, infirmier(ère), impiegato/a, the team's
        r"(?<=[a-z]{3})(?:[*:_·•/.(]-?|-(?=(?:[fnlv]?e|ere|euse|trice)\b))"
        r"(?:in|innen|[aei]|es|[fnlv]e|ere|[er]?se|euse|t?rice|frau|mann)\b|['’]s\b"
        r"|(?<=[^\W_]{4}[tnd]e)[*:_·•/.(]-?[nr]\b"  # Angestellte/r, but not Python/R
    ): "",
}
MAY_BE_SPELT_OUT = r"[+#♯&]|\.net|e-|cpp"
WRITTEN_APART = (("front", "end"), ("back", "end"), ("full", "stack"))  # as often as not
ONE_WORD_NAMES = {
    "cpp": ["cplusplus"],
    **{f"{name}js": [name, "js"] for name in ("node", "react", "vue", "next", "nest", "angular")},
}
# Only words that mean nothing in any of the languages: not `IT`, `DAS` or `car`.
FILLERS = frozenset(
    "the and of to in an a for with on at as is are be we our you your or that this from by have"
    " der die den dem des und im am zu zum zur mit von fur fuer auf bei oder als ist sind wir sie"
    " du ein eine einen einem einer le la les l d de un une et en au aux pour avec dans sur par ou"
    " nous vous il lo gli di del della dello dei degli delle dell e ed al alla alle allo agli nel"
    " nella per con da che".split()
)
UMLAUT = r"(?:(?<![aeiouq])u|a|o)"
TYPED_UMLAUT = re.compile(rf"({UMLAUT})e(?=[^aeiou])")
TYPED_UMLAUT_IN_A_NAME = re.compile(rf"({UMLAUT})e(?=[^aeiou]..)")


class Ending:
    """Any of `written`, after something that `before` matches, stands for `plain`."""

    def __init__(self, written: str, plain: str, before: str = "..") -> None:
        self.written, self.plain = tuple(written.split()), plain
        self.pattern = re.compile(f"({before})(?:{'|'.join(self.written)})$")


# Snowball keeps the two genders of many a trade apart, and expects the accents that folding drops.
TRADES = "er|[ae]nt|ist|eur|or|[ae][tf]|og|arzt|koch|ekt|walt|ert|wirt|ar|ot|om|ast"
ENDINGS = {
    "en": [
        Ending("ise ised ises ising", "ize", "..."),
        Ending("isation isations", "ization", "..."),
    ],
    "de": [
        Ending("in innen", "", TRADES),
        Ending("frau frauen leute manner", "mann", "..."),
        Ending("ende enden ender", "er", "..[^w](?<!kal)"),
        Ending("euse euses eusen", "eur", "..."),
        Ending("ika", "ikum", "prakt"),
        Ending("s", "", "..[^aeiousn]"),
    ],
    "fr": [
        Ending("euse euses", "eur"),
        Ending("trice trices", "teur"),
        Ending("ere eres", "er", "..."),
        Ending("enne ennes", "en"),
        Ending("ee ees", "e"),
        Ending("fe fes", "", "chef"),
    ],
    "it": [
        Ending("ere era", "eri", "..i|..gn"),
        Ending("trice trici", "tore"),
        Ending("essa esse", "e", "...or"),
        Ending("he hi", "o", "..[cg]"),
    ],
}
_STEMMERS = {language: Stemmer(language, 0) for language in LANGUAGES}
_one_at_a_time = Lock()  # a stemmer keeps state while it works


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = ACCENT_OR_INVISIBLE.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, plain in LETTERS.items():  # str.translate takes three times as long over an ad
        text = text.replace(letter, plain)
    return text


def words(text: str) -> list[str]:
    """Lower case letters and digits without accents. Nothing else ever reaches an engine."""
    text = fold(text)
    if text.isalnum():
        return ONE_WORD_NAMES.get(text) or [text[:LONGEST_WORD]]
    for pattern, spelt_out in SPELT_OUT.items():
        text = pattern.sub(spelt_out, text)
    found = WORD.findall(text)
    return [part for word in found for part in ONE_WORD_NAMES.get(word) or [word[:LONGEST_WORD]]]


def telling_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in FILLERS]


def without_typed_umlauts(word: str, pattern: re.Pattern[str] = TYPED_UMLAUT) -> str:
    """`zuerich` becomes `zurich`, as `zürich` does."""
    return pattern.sub(r"\1", word) if "ue" in word or "ae" in word or "oe" in word else word


def stem(word: str, language: str) -> str:
    if len(word) <= 3 or not word.isalpha():
        return word
    word = without_typed_umlauts(word, TYPED_UMLAUT if language == "de" else TYPED_UMLAUT_IN_A_NAME)
    for ending in ENDINGS[language]:
        if word.endswith(ending.written) and (found := ending.pattern.search(word)):
            word = word[: found.end(1)] + ending.plain
            break
    with _one_at_a_time:
        stemmed: str = _STEMMERS[language].stemWord(word)
    return without_typed_umlauts(stemmed)
