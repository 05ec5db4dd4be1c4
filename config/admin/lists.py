"""Lists of tables that are too large to read through for one page."""

from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from unfold.views import ChangeList

REACH = 5000  # rows
WHOLE = "whole"


class BoundedList(ChangeList):  # type: ignore[misc]
    """A filter or search that no index serves reads only the first rows, until asked for all.

    A filter says that it has an index with `is_indexed`, and an admin's `look_up` is the search
    that has one.
    """

    reach = REACH
    is_bounded = False

    def get_filters_params(self, params: Any = None) -> Any:
        found = super().get_filters_params(params)
        found.pop(WHOLE, None)
        return found

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Any]:
        typed: str = self.query  # type: ignore[has-type]
        named = self.model_admin.look_up(request, typed.strip()) if typed.strip() else None
        self.query = typed if named is None else ""
        rows: QuerySet[Any] = super().get_queryset(request, exclude_parameters).filter(named or Q())
        is_searched, self.query = bool(self.query.strip()), typed

        order = str(rows.query.order_by[0])
        column = order.removeprefix("-")
        indexed, is_scanned = self.root_queryset.filter(named or Q()), is_searched
        for spec in self.filter_specs:
            if getattr(spec, "is_indexed", getattr(spec, "field_path", "") == column):
                indexed = spec.queryset(request, indexed)
            else:
                is_scanned |= bool(spec.used_parameters)
        if is_scanned and WHOLE not in request.GET:
            keys = indexed.order_by(order).values_list(column, flat=True)
            last, *more = keys[self.reach - 1 : self.reach + 1] or [None]
            if more:
                self.is_bounded = True
                return rows.filter(**{f"{column}__{'lte' if order == column else 'gte'}": last})
        return rows

    @property
    def whole_url(self) -> str:
        return str(self.get_query_string({WHOLE: 1}))
