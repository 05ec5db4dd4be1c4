"""The view of a Posting that all rules share, so that its text is prepared only once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scraping.normalize import cues
from scraping.normalize.passage import Passage, Sentence
from scraping.normalize.posting import Posting
from scraping.normalize.terms import Hits, Terms, word_start
from scraping.normalize.text import clean_line, html_to_text

MAX_LABEL = 400


@dataclass(slots=True)
class Label:
    name: Passage
    value: Passage

    @property
    def line(self) -> Passage:
        """As an ad's text would put it, so that one rule reads both."""
        return Passage(f"{self.name.text}: {self.value.text}") if self.name.text else self.value


class Ad:
    def __init__(self, posting: Posting, company: Any = None) -> None:
        self.title = Passage(clean_line(posting.title))
        self.body = Passage(html_to_text(posting.description))
        self.company = Passage(clean_line(posting.company) or clean_line(company))
        self.place_names = [
            Passage(name[:MAX_LABEL])
            for place in posting.places
            if (name := clean_line(place.name))
        ]
        self.labels = [
            Label(Passage(clean_line(name)[:MAX_LABEL]), Passage(text[:MAX_LABEL]))
            for name, value in posting.labels
            if (text := _label_text(value))
        ]
        self._matches = cues.ALL.scan(self.body)

    def hits(self, terms: Terms) -> Hits:
        """Where one of the sets in `cues` is found in the text."""
        return cues.ALL.hits(terms, self._matches.get(terms, ()), self.body)

    def sentences(self, terms: Terms, *marks: str, with_digit: bool = False) -> Iterator[Sentence]:
        """Those that may hold one of its terms, or one of these marks. It spares making Hits."""
        matches = self._matches.get(terms, ())
        offsets = [word_start(self.body.padded, start) for _, start, _ in matches]
        return self.body.sentences(sorted(offsets + self.body.offsets(*marks)), with_digit)

    def labelled(self, names: Terms) -> list[Label]:
        """The labels that go by one of these names, or by none."""
        return [label for label in self.labels if not label.name.text or names.find(label.name)]


def _label_text(value: Any, depth: int = 3) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, dict) and (span := _range_text(value)):
        return span
    if isinstance(value, dict | list | tuple) and depth:
        parts = value.values() if isinstance(value, dict) else value
        return ", ".join(filter(None, (_label_text(part, depth - 1) for part in parts)))
    return clean_line(value)


def _range_text(value: dict[Any, Any]) -> str:
    """Such as Greenhouse's `{"unit": "CHF", "min_value": "90000.0", "max_value": "99000.0"}`."""
    parts = {str(key)[:3]: clean_line(part) for key, part in value.items()}
    low, high = parts.pop("min", ""), parts.pop("max", "")
    span = f"{low} - {high}" if low and high else f"from {low}" if low else high and f"up to {high}"
    return span and " ".join((span, *parts.values())).strip()
