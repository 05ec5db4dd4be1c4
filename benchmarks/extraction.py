"""Is the time to read an ad linear in its length? Run: python benchmarks/extraction.py

Prints the CPU time per character at 1 MB as a multiple of that at 62 KB, for an ordinary ad and
for texts that are nothing but what some rule looks for. Linear is 1; quadratic would be 16.
"""

import sys
import time
from datetime import UTC, datetime
from itertools import count

from scraping.contract.messages import Board, JobRef
from scraping.normalize.observe import observe
from scraping.normalize.posting import Posting

URL = "https://jobs.example/1"
JOB = JobRef(board=Board(family="page", key="jobs", url=URL), identity_url=URL, url=URL)
SMALL, LARGE = 62_500, 1_000_000
MOST_GROWTH = 2.5
SERIAL = count()
TEXTS = {
    "ordinary ad": (
        "<h2>Ihre Aufgaben</h2><p>Sie führen die Buchhaltung unserer Gruppe, erstellen die"
        " Abschlüsse und beraten die Leitung in allen Fragen der Finanzen. Dabei arbeiten Sie eng"
        " mit dem Einkauf und dem Verkauf zusammen.</p><ul><li>Mindestens 3 Jahre Erfahrung</li>"
        "<li>Sehr gute Deutschkenntnisse, sicher in Excel und SAP</li></ul><p>Wir bieten ein"
        " kollegiales Team, gute Sozialleistungen und zwei Tage Homeoffice pro Woche.</p>"
    ),
    "one word": "lohn",
    "digits": "1'000",
    "sums": "Budget CHF 5'000 - ",
    "percentages": "Rabatt 20-30% ",
    "years": "seit 5 years ",
    "work places": "not remote or hybrid on site ",
    "contracts": "Option auf Festanstellung stage ",
    "skills": "Go C R Python ",
    "languages": "German or French plus ",
    "deadlines": "apply by 1. ",
    "short lines": "5%\n",
    "open tags": "<b><label>x",
    "broken tags": "<a b ",
    "escaped tags": "&amp;lt;p&amp;gt;&",
}


def seconds_per_character(unit: str, size: int) -> float:
    # Rules remember the sentences that they have read, so no two stretches are alike.
    stretch = unit * (100 // len(unit) + 1)
    text = "".join(f"{stretch}x{next(SERIAL):06x}" for _ in range(size // (len(stretch) + 7)))
    posting = Posting("Buchhalter/in", text)
    start = time.process_time()
    observe(posting, JOB, datetime.now(UTC))
    return (time.process_time() - start) / size


def main() -> int:
    print(f"{'text':14} {'growth':>6} {'s per MB':>9}")
    worst = 0.0
    for name, unit in TEXTS.items():
        small = min(seconds_per_character(unit, SMALL) for _ in range(3))
        large = seconds_per_character(unit, LARGE)
        worst = max(worst, large / small)
        print(f"{name:14} {large / small:6.2f} {large * 1e6:9.2f}", flush=True)
    return worst > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
