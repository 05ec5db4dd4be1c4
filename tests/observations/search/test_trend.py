import json
from datetime import timedelta

from django.utils import timezone

from observations.search.query import TrendQuery
from observations.search.trend import trend
from tests.support.factories import BOARD, jobs

WEEK = timedelta(weeks=1)


def fresh(count, title="Koch"):
    return jobs(count, title=title, posted=f"{timezone.now():%Y-%m-%dT%H:%M:%SZ}")


def rows(**filters):
    return [tuple(week.values()) for week in trend(TrendQuery(**filters))]


def test_it_counts_open_new_and_closed_roles_and_no_first_read_as_new(publish, clock):
    first = publish(*fresh(3), *fresh(1, "Maler"))
    clock.shift(WEEK)
    second = publish(*first, *fresh(2))
    clock.shift(WEEK)
    publish(*second[1:])
    publish(*second[1:])
    publish(*fresh(5), board=f"{BOARD}2")

    assert rows(q="koch") == [
        ("2027-03-01", 3, 0, 3, 0),
        ("2027-03-08", 5, 2, 0, 0),
        ("2027-03-15", 9, 0, 5, 1),
    ]
    assert rows(weeks=1) == [("2027-03-15", 10, 0, 5, 1)]


def test_it_takes_no_first_read_for_news_whose_details_come_later(publish, clock):
    publish(*fresh(2), board="https://jobs.smartrecruiters.com/acme")

    assert rows() == [("2027-03-01", 2, 0, 2, 0)]


def test_it_takes_no_long_posted_ad_for_news(publish, clock):
    first = publish(*fresh(1))
    clock.shift(WEEK)
    publish(*first, *jobs(1, posted="2026-01-01T08:00:00Z"))

    assert rows()[-1] == ("2027-03-08", 2, 0, 1, 0)


def test_it_gives_the_weeks_as_data(publish, clock, jobcache, api):
    assert rows() == []
    publish(*fresh(2))

    assert jobcache("trend", "koch").out.split() == [
        "week,open,new,backlog,closed",
        "2027-03-01,2,0,2,0",
    ]
    assert api("search/trend", q="koch").json() == json.loads(jobcache("trend", "--json").out)
