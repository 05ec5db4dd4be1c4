"""How often do the rules agree with vendors? Run: jobcache export | python benchmarks/agreement.py

Wherever a vendor stated a field, the rules are given that ad's title and text alone.
With `--show`, each disagreement is printed with the rule's quote.
"""

import json
import sys
from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import Any

from extraction import JOB

from scraping.normalize.observe import observe
from scraping.normalize.posting import Posting
from scraping.normalize.text import text_to_html

FIELDS = ("salary", "work_mode", "employment_type", "workload")


def verdict(stated: Any, read: Any) -> str:
    if read is None:
        return "silent"
    if isinstance(stated, dict):  # the text may leave out a currency or a period
        shared = stated.keys() & read.keys()
        return "agree" if shared and all(stated[k] == read[k] for k in shared) else "disagree"
    return "agree" if stated == read else "disagree"


def main() -> None:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in sys.stdin:
        fields = json.loads(line)["fields"]
        text = text_to_html(fields.get("description", {}).get("cell"))
        read: Any = observe(Posting(fields["title"]["cell"], text), JOB, datetime.now(UTC)).fields
        for name in FIELDS:
            if name not in fields or fields[name]["evidence"][0]["method"] in ("rule", "model"):
                continue
            outcome = verdict(fields[name]["cell"], read.get(name, {}).get("cell"))
            counts[name][outcome] += 1
            if outcome == "disagree" and "--show" in sys.argv:
                print(name, fields[name]["cell"], read[name])
    for name, count in counts.items():
        print(name, *(f"{count[outcome]} {outcome}" for outcome in ("agree", "disagree", "silent")))


if __name__ == "__main__":
    main()
