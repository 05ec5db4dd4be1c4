from collections import Counter
from dataclasses import dataclass, field

from scraping.contract.errors import Problem


@dataclass
class Receipt:
    """What came of one submitted result."""

    tally: Counter[str] = field(default_factory=Counter)
    problem: Problem | None = None
