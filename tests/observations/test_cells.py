from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from observations.cells import Voice, merge
from scraping.adapters.base import Authority

BOARD = Voice("lever/1", True, Authority.ATS, False, "2027-03-01T09:00:00.000Z", 2, "a" * 32)
LATER = replace(BOARD, observed_at="2027-03-02T09:00:00.000Z", payload="b" * 32)
DETAIL = replace(LATER, reader="lever/detail", is_listing=False)


def after(*readings):
    """The cells that stand after these (voice, {name: value or (value, method)}) readings."""
    fields = {}
    for number, (voice, values) in enumerate(readings, 1):
        pairs = {name: v if isinstance(v, tuple) else (v, "api") for name, v in values.items()}
        claims = {name: {"cell": cell, "method": method} for name, (cell, method) in pairs.items()}
        fields, _ = merge(fields, claims, voice, number)
    return {name: entry["cell"] for name, entry in fields.items()}


@given(st.permutations([(BOARD, "old"), (LATER, "new"), (replace(LATER, parser=3), "replayed")]))
def test_it_orders_by_fetch_time_then_parser_whatever_arrives_first(readings):
    assert after(*((voice, {"title": title}) for voice, title in readings)) == {"title": "replayed"}


def test_it_lets_no_aggregator_replace_the_ats():
    feed = replace(LATER, reader="rss/2", authority=Authority.AGGREGATOR)
    cells = after((BOARD, {"title": "ATS"}), (feed, {"title": "Feed", "company": "Acme"}))
    assert cells == {"title": "ATS", "company": "Acme"}


def test_it_lets_no_teaser_replace_the_full_ad():
    page = replace(BOARD, reader="page/detail", authority=Authority.PAGE)
    teaser = replace(LATER, teaser=True)
    assert after((page, {"description": "All"}), (teaser, {"description": "A…"})) == {
        "description": "All"
    }


def test_it_ranks_structured_data_over_prose_over_a_model():
    assert after((BOARD, {"salary": 1}), (DETAIL, {"salary": (2, "rule")})) == {"salary": 1}
    assert after((BOARD, {"salary": (2, "rule")}), (DETAIL, {"salary": (3, "model")})) == {
        "salary": 2
    }


def test_it_clears_only_what_the_same_reader_wrote():
    detail = replace(DETAIL, observed_at=BOARD.observed_at)
    cells = after(
        (BOARD, {"title": "A", "department": "IT"}),
        (detail, {"salary": 1}),
        (LATER, {"title": "A"}),
    )
    assert cells == {"title": "A", "salary": 1}


def test_it_lets_a_listing_clear_what_an_import_first_wrote():
    imported = replace(DETAIL, observed_at="2027-02-01T09:00:00.000Z")
    assert after((imported, {"salary": 1}), (BOARD, {"salary": 1}), (LATER, {})) == {}


def test_it_lets_no_late_reading_bring_back_a_cleared_cell():
    assert after((LATER, {"title": "B"}), (BOARD, {"title": "A", "salary": 1})) == {"title": "B"}
