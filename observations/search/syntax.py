"""What a person types. Any text is a query: what is no operator is a word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from observations.search.words import WRITTEN_APART, telling_words, words

SHORTEST_PREFIX = 2
QUOTES = str.maketrans(dict.fromkeys("“”„«»", '"'))
APART = re.compile("|".join(rf"(?<=\b{a})[ -](?={b}\b)" for a, b in WRITTEN_APART), re.IGNORECASE)
GENDERS = re.compile(r"\b[mwfhdx](?:/[mwfhdx]){1,2}\b", re.IGNORECASE)  # of a pasted title: m/w/d
NOT = re.compile(r'(?<!\S)NOT +(?=(?:[^"]*"[^"]*")*[^"]*$)')  # outside quotes
PIECE = re.compile(r'(?P<minus>-(?=[^\s-]))?(?:"(?P<phrase>[^"]*)"?|(?P<bare>[^\s"]+))')


@dataclass(frozen=True)
class Wish:
    """Words that must all occur: in a row if it is a phrase, the last begun if it is a prefix."""

    words: tuple[str, ...]
    is_phrase: bool = False
    is_prefix: bool = False


@dataclass
class Parsed:
    wanted: list[list[Wish]] = field(default_factory=list)  # one of each inner list
    unwanted: list[Wish] = field(default_factory=list)
    is_void: bool = False  # something was typed, but no word that an ad is found by


def pieces(text: str) -> Iterator[re.Match[str]]:
    text = APART.sub("", GENDERS.sub("", text.translate(QUOTES)))
    return PIECE.finditer(NOT.sub("-", text))


def parse(text: str) -> Parsed:
    parsed, joins = Parsed(), False
    for piece in pieces(text):
        if piece[0] in ("OR", "AND"):
            joins = piece[0] == "OR" and bool(parsed.wanted)
            continue
        typed = piece["bare"] or piece["phrase"]
        found = telling_words(typed)
        if is_prefix := bool(piece["bare"] and re.search(rf"\w{{{SHORTEST_PREFIX}}}\*$", typed)):
            found = [*telling_words(" ".join(words(typed)[:-1])), *words(typed)[-1:]]
        if not found:
            continue
        in_a_row = len(found) > 1 and not is_prefix and bool(piece["phrase"] or piece["minus"])
        wish = Wish(tuple(found), in_a_row, is_prefix)
        if piece["minus"]:
            parsed.unwanted.append(wish)
        elif joins:
            parsed.wanted[-1].append(wish)
        else:
            parsed.wanted.append([wish])
        joins = False
    parsed.is_void = not (parsed.wanted or parsed.unwanted) and bool(text.strip("* \t\n"))
    return parsed
