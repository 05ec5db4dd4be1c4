"""Invented ads and queries for timing search. Words follow Zipf's law, as real ones do."""

import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Any

from scraping.normalize.terms import word_list

WORDS_PER_AD = 120
ADS_PER_SOURCE = 200
LANGUAGES = ["de"] * 10 + ["en"] * 5 + ["fr"] * 4 + ["it"]
TOWNS = {
    "Zürich": ("ZH", 47.37, 8.55),
    "Bern": ("BE", 46.95, 7.45),
    "Basel": ("BS", 47.56, 7.57),
    "Genève": ("GE", 46.20, 6.15),
    "Lausanne": ("VD", 46.52, 6.63),
    "Luzern": ("LU", 47.05, 8.31),
    "Winterthur": ("ZH", 47.51, 8.72),
    "Zug": ("ZG", 47.17, 8.52),
    "Aarau": ("AG", 47.39, 8.04),
    "Lugano": ("TI", 46.01, 8.96),
    "Chur": ("GR", 46.85, 9.53),
    "Sion": ("VS", 46.23, 7.36),
}
KINDS = ["word"] * 5 + ["title"] * 4 + ["skill", "common", "prefix"] * 2
KINDS += ["with town", "phrase", "typo", "exclusion", "no words"]


class Zipf:
    def __init__(self, items: Sequence[str], flatness: int = 3) -> None:
        self.items = list(dict.fromkeys(items))
        self.weights = list(accumulate(1 / (n + flatness) for n in range(len(self.items))))

    def draw(self, chance: random.Random, count: int = 1) -> list[str]:
        return chance.choices(self.items, cum_weights=self.weights, k=count)


class Corpus:
    def __init__(self) -> None:
        chance = random.Random(1)

        def invented(count: int) -> list[str]:
            syllables = [c + v + e for c in "bdfgklmnprstvz" for v in "aeiou" for e in ["", *"nrl"]]
            return [
                "".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(count)
            ]

        def shuffled(items: list[str]) -> list[str]:
            return chance.sample(items, len(items))

        parts = word_list("occupation_words")
        roles, fields = (
            shuffled(
                [w for k, ws in parts.items() if k.startswith(kind) for w in ws if w.isalpha()]
            )
            for kind in ("role", "field")
        )
        self.roles, self.fields = Zipf(roles), Zipf(fields)
        self.skills = Zipf([name for name in word_list("skills") if name.isalpha()])
        self.companies = Zipf([name.title() for name in invented(8000)], 20)
        self.towns = Zipf(list(TOWNS), 1)
        self.fillers = {
            language: word_list("function_words")[language][:20] for language in LANGUAGES
        }
        self.words = {
            language: Zipf(
                shuffled([*roles[:40], *fields[:80], *invented(2000)]) + invented(30_000)
            )
            for language in dict.fromkeys(LANGUAGES)
        }

    def ads(self, count: int) -> Iterator[dict[str, Any]]:
        chance, now = random.Random(2), datetime.now(UTC)
        for number in range(count):
            language, [town] = chance.choice(LANGUAGES), self.towns.draw(chance)
            title = self._title(chance, language)
            skills = sorted(set(self.skills.draw(chance, chance.randint(0, 6))))
            words = self.words[language].draw(chance, WORDS_PER_AD * 2 // 3)
            words += chance.choices(self.fillers[language], k=WORDS_PER_AD // 3) + skills
            chance.shuffle(words)
            lines = [" ".join(words[at : at + 20]) + "." for at in range(0, len(words), 20)]
            canton, lat, lon = TOWNS[town]
            place = {"name": town, "city": town, "canton": canton, "country": "CH"}
            posted = now - timedelta(days=chance.uniform(0, 90))
            yield {
                "number": number,
                "role": number - (number % 10 == 1),  # one role in nine has two ads
                "language": language,
                "title": title,
                "company": f"{self.companies.draw(chance)[0]} AG",
                "description": "\n".join([title, *lines]),
                "locations": [place | {"lat": lat, "lon": lon}],
                "work_mode": chance.choice(["onsite", "onsite", "hybrid", "remote"]),
                "workload": {"min": chance.choice([40, 60, 80, 100]), "max": 100},
                "skills": skills,
                "posted_at": f"{posted:%Y-%m-%dT%H:%M:%SZ}",
            }

    def queries(self, count: int, seed: int) -> Iterator[tuple[str, str, str]]:
        """Its kind, its text, and for one in four a canton to filter by."""
        chance = random.Random(seed)
        for number in range(count):
            kind, language = KINDS[number % len(KINDS)], chance.choice(LANGUAGES)
            [role], [field] = self.roles.draw(chance), self.fields.draw(chance)
            [town], [skill] = self.towns.draw(chance), self.skills.draw(chance)
            slip = chance.randrange(1, len(role) - 1) if len(role) > 2 else 0
            text = {
                "word": chance.choice([role, field]),
                "title": self._title(chance, language),
                "skill": skill,
                "common": " ".join(self.words[language].draw(chance, chance.randint(1, 2))),
                "prefix": f"{role[: chance.randint(3, 6)]}*",
                "with town": f"{role} {town}",
                "phrase": f'"{field} {role}"',
                "typo": role[:slip] + chance.choice("aeinrst") + role[slip + 1 :],
                "exclusion": f"{role} -{skill}",
                "no words": "",
            }[kind]
            yield kind, text, TOWNS[town][0] if chance.random() < 0.25 else ""

    def _title(self, chance: random.Random, language: str) -> str:
        [role], [field] = self.roles.draw(chance), self.fields.draw(chance)
        name = field + role if language == "de" and chance.random() < 0.5 else f"{field} {role}"
        return (chance.choice(["", "", "", "senior ", "junior "]) + name).title()
