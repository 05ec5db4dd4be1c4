from datetime import UTC, date, datetime

import pytest


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2026-06-18T10:00:00+02:00", "2026-06-18T08:00:00Z"),
        ("2026-06-18T10:00:00.000+0200", "2026-06-18T08:00:00Z"),
        ("2026-06-18T10:00:00+02:00[Europe/Zurich]", "2026-06-18T08:00:00Z"),
        ("2026-06-18 10:00:00 UTC", "2026-06-18T10:00:00Z"),
        ("2026-06-18 10:00:00 +0200", "2026-06-18T08:00:00Z"),
        ("Thu, 18 Jun 2026 10:00:00 GMT", "2026-06-18T10:00:00Z"),
        ("Thu, 18 Jun 2026 10:00:00 -0000", "2026-06-18T10:00:00Z"),
        ("Thu Jun 18 10:00:00 UTC 2026", "2026-06-18T10:00:00Z"),
        (1772323200, "2026-03-01T00:00:00Z"),
        (1772323200000, "2026-03-01T00:00:00Z"),
        ("1772323200000", "2026-03-01T00:00:00Z"),
        ("/Date(1772323200000)/", "2026-03-01T00:00:00Z"),
        (datetime(2026, 6, 18, 8, tzinfo=UTC), "2026-06-18T08:00:00Z"),
        ("18.06.2026 14:30", "2026-06-18T12:30:00Z"),
        ("June 18, 2026 2:30 PM", "2026-06-18T12:30:00Z"),
    ],
)
def test_it_reads_a_moment(cell_of, written, moment):
    assert cell_of("posted_at", posted_at=written) == moment


@pytest.mark.parametrize(
    "written",
    [
        "2026-06-18",
        "20260618",
        "18.06.2026",
        "18.6.26",
        "18/06/2026",
        "6/18/2026",
        "18. Juni 2026",
        "Publié le 18 juin 2026",
        "18 giugno 2026",
        "Jun 18th, 2026",
        "18-Jun-2026",
        date(2026, 6, 18),
    ],
)
def test_it_reads_a_day_in_the_sources_time_zone(cell_of, written):
    assert cell_of("posted_at", posted_at=written) == "2026-06-17T22:00:00Z"
    assert cell_of("valid_through", valid_through=written) == "2026-06-18T21:59:59Z"


def test_it_does_not_take_local_time_for_utc(cell_of):
    assert cell_of("posted_at", posted_at="2026-08-01T00:15:00") == "2026-07-31T22:15:00Z"


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("vor 5 Tagen", "2027-02-25"),
        ("Posted 5 Days Ago", "2027-02-25"),
        ("5d ago", "2027-02-25"),
        ("il y a 2 semaines", "2027-02-16"),
        ("3 giorni fa", "2027-02-27"),
        ("vor einer Woche", "2027-02-23"),
        ("an hour ago", "2027-03-02"),
        ("vor 14 Stunden", "2027-03-01"),
        ("Posted Today", "2027-03-02"),
        ("gestern", "2027-03-01"),
        ("avant-hier", "2027-02-28"),
    ],
)
def test_it_counts_back_from_the_fetch(cell_of, written, day):
    fetched_at = datetime(2027, 3, 2, 9, tzinfo=UTC)

    assert cell_of("posted_at", posted_at=written, fetched_at=fetched_at) == f"{day}T00:00:00Z"


@pytest.mark.parametrize(
    "written",
    [
        "Posted 30+ Days Ago",
        "vor mehr als 30 Tagen",
        "03/04/2026",
        "31.02.2026",
        "1970-01-01",
        "2030-01-01",
        "nach Vereinbarung",
        0,
        True,
        float("nan"),
        {"date": "2026-06-18"},
    ],
)
def test_it_leaves_a_vague_or_impossible_date_unknown(cell_of, written):
    assert cell_of("posted_at", posted_at=written) is None


@pytest.mark.parametrize(
    "text",
    [
        "Bewerbungsfrist: 15.04.2027",
        "Wir freuen uns auf Ihre Bewerbung bis zum 15. April 2027.",
        "Délai de candidature : 15 avril 2027",
        "Inviare la candidatura entro il 15 aprile 2027.",
        "Please apply by April 15, 2027.",
    ],
)
def test_it_reads_a_deadline_from_the_text(observed, text):
    claim = observed(text).fields["valid_through"]

    assert claim["cell"] == "2027-04-15T21:59:59Z"
    assert claim["quote"] in text


@pytest.mark.parametrize(
    "text",
    [
        "Bewerbungsfrist: 15. April",
        "Bewerbungsfrist: keine. Eintritt am 01.05.2027",
        "Bewerbungsfrist: offen\nStart: 01.05.2027",
        "Stellenantritt: 01.05.2027",
    ],
)
def test_it_takes_no_other_date_for_the_deadline(cell_of, text):
    assert cell_of("valid_through", text) is None
