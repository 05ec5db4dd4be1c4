"""The view of a Posting that all rules share, so that its text is prepared only once."""

from dataclasses import dataclass
from typing import Any

from scraping.normalize.passage import Passage
from scraping.normalize.posting import Posting
from scraping.normalize.text import clean_line, html_to_text


@dataclass(slots=True)
class Label:
    name: Passage
    value: Passage


class Ad:
    def __init__(self, posting: Posting) -> None:
        self.title = Passage(clean_line(posting.title))
        self.body = Passage(html_to_text(posting.description))
        self.place_names = [
            Passage(name) for place in posting.places if (name := clean_line(place.name))
        ]
        self.labels = [
            Label(Passage(clean_line(name)), Passage(text))
            for name, value in posting.labels
            if (text := _label_text(value))
        ]


def _label_text(value: Any, depth: int = 3) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, dict | list | tuple) and depth:
        parts = value.values() if isinstance(value, dict) else value
        return ", ".join(filter(None, (_label_text(part, depth - 1) for part in parts)))
    return clean_line(value)
