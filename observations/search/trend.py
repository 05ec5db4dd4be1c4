"""The roles that a search finds, week by week."""

from datetime import date, datetime, time, timedelta

import numpy as np
from django.utils import timezone
from typing_extensions import TypedDict

from observations.search.columns import Floats, Ints, Mask
from observations.search.query import TrendQuery
from observations.search.selection import Selection
from observations.search.table import Table, current_table


class Week(TypedDict):
    """`open` is that of the week before, plus `new` and `backlog`, less `closed`."""

    week: str  # its Monday
    open: int  # at its end, or now
    new: int
    backlog: int  # found in this week but older, as is all that a source's first read brings
    closed: int


def trend(query: TrendQuery) -> list[Week]:
    """No week before the store's first ad is given: nothing is known of it. Raises BadQuery."""
    with current_table() as table:
        found, closed, is_backlog = _lives(table, Selection(table, query).rows)
        earliest = table.numbers["first_seen"].min(initial=np.inf)
    today = timezone.localdate()
    mondays = [today - timedelta(today.weekday(), weeks=n) for n in range(query.weeks - 1, -1, -1)]
    edges = [-np.inf, *map(_midnight, mondays), np.finfo(float).max]
    new, backlog, gone = (
        np.histogram(moments, edges)[0]
        for moments in (found[~is_backlog], found[is_backlog], closed)
    )
    still_open = (new + backlog - gone).cumsum()
    return [
        {
            "week": monday.isoformat(),
            "open": int(still_open[n]),
            "new": int(new[n]),
            "backlog": int(backlog[n]),
            "closed": int(gone[n]),
        }
        for n, monday in enumerate(mondays, 1)
        if edges[n + 1] > earliest
    ]


def _lives(table: Table, rows: Ints) -> tuple[Floats, Floats, Mask]:
    """A role lives from its first ad's first sight until its last ad closes."""
    first_seen, closed = table.numbers["first_seen"], table.numbers["closed"]
    rows = rows[closed[rows] != first_seen[rows]]  # else it was already over when it was found
    roles = table.roles[rows]
    size = roles.max(initial=0) + 1
    starts, ends, is_backlog = np.full(size, np.inf), np.zeros(size), np.zeros(size, bool)
    np.minimum.at(starts, roles, first_seen[rows])
    np.maximum.at(ends, roles, np.nan_to_num(closed[rows], nan=np.inf))
    firsts = rows[first_seen[rows] == starts[roles]]
    is_backlog[table.roles[firsts[table.numbers["is_backlog"][firsts] == 1]]] = True
    is_found = starts < np.inf
    return starts[is_found], ends[is_found], is_backlog[is_found]


def _midnight(day: date) -> float:
    return timezone.make_aware(datetime.combine(day, time())).timestamp()
