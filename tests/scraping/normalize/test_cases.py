"""Invented, model-labelled ads in `cases/`, a file for each field and a line for each ad.

A line is `expected | text | title | place`. `-` is unknown, and `¶` starts a new line of text.
"""

from pathlib import Path

import pytest

from scraping.normalize.posting import Place

CASES = [
    pytest.param(path.stem, line, id=f"{path.stem}:{number}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt"))
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    if not line.startswith("#")
]


def written(field, cell):
    if cell is None:
        return "-"
    if isinstance(cell, list):
        return ", ".join(cell)
    if not isinstance(cell, dict):
        return cell[:10] if field == "valid_through" else cell
    if field == "occupation":
        return cell["isco"]
    low, high = (cell.get(end, cell.get(f"{end}_years", "")) for end in ("min", "max"))
    span = str(low) if low == high else f"{low}..{high}"
    if field == "salary":
        return f"{span} {cell.get('currency', '-')} {cell.get('period', '-')}"
    return span


@pytest.mark.parametrize(("field", "line"), CASES)
def test_it_reads_the_value_and_quotes_the_ad(observed, field, line):
    expected, text, title, place, *_ = (*map(str.strip, line.split("|")), "", "")
    text = text.replace("¶", "\n")

    observation = observed(text, title or "Job", places=[Place(place)])

    if field == "language":
        assert observation.language == expected
        return
    claim = observation.fields.get(field, {})
    if field == "locations":
        first = claim["cell"][0]
        assert f"{first.get('country', '-')} {first.get('canton', '-')}" == expected
        return
    assert written(field, claim.get("cell")) == expected
    if claim:
        assert claim["method"] == "rule"
        assert any(claim["quote"] in source for source in (text, title, place))
