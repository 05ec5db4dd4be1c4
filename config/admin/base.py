"""The base classes of every app's admin."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import BadRequest, ValidationError
from django.core.validators import ProhibitNullCharactersValidator
from django.db.models import Field, Model, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.admin import ModelAdmin
from unfold.paginator import InfinitePaginator

from config.admin.lists import BoundedList
from config.templatetags.records import NOTHING, label_of, page_of, shortened, value_of


class Admin(ModelAdmin):  # type: ignore[misc]
    def response_action(self, request: HttpRequest, queryset: Any) -> Any:
        """Django would hand a malformed id to the database layer, and answer 500."""
        try:
            for pk in request.POST.getlist(ACTION_CHECKBOX_NAME):
                ProhibitNullCharactersValidator()(self.opts.pk.to_python(pk))
        except ValidationError as error:
            raise BadRequest(error.messages[0]) from None
        return super().response_action(request, queryset)


class ReadOnlyAdmin(Admin):
    """For rows that only the pipeline writes."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    compressed_fields = True
    empty_value_display = NOTHING
    list_before_template = "admin/jobcache/about.html"
    about = ""  # stands above the list
    labels: dict[str, str] = {}  # other names for fields, in lists and on pages

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        fields = {field.name: field for field in self.opts.fields}
        names = super().get_list_display(request)
        return [self._column(fields[name]) if name in fields else name for name in names]

    def get_queryset(self, request: HttpRequest) -> Any:
        """Django joins these by itself only while a column is given by its name."""
        shown = [f.name for f in self.opts.fields if f.is_relation and f.name in self.list_display]
        rows = super().get_queryset(request)
        joined = [*shown, *(self.list_select_related or ())]
        return rows.select_related(*joined) if joined else rows

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> Any:
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        response = super().render_change_form(request, context, **kwargs)
        if (row := kwargs.get("obj")) and not self.has_change_permission(request, row):
            response.template_name = "admin/jobcache/record.html"
        return response

    def _column(self, field: "Field[Any, Any]") -> Any:
        def column(row: Model) -> str:
            return shortened(value_of(row, field))

        column.__name__ = field.name
        label = label_of(self, field.name, field.verbose_name)
        return admin.display(column, description=label, ordering=field.name)


class LargeTableAdmin(ReadOnlyAdmin):
    """Never counted, and never sorted by a column. Give it an `ordering` that has an index."""

    paginator = InfinitePaginator
    sortable_by = ()

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[BoundedList]:
        return BoundedList

    def look_up(self, request: HttpRequest, text: str) -> Q | None:
        """The rows that this text names, if an index finds them. Else `search_fields` are read."""
        return None


class OneRowAdmin(ReadOnlyAdmin):
    """There is nothing to search or filter, so its list leads to the row."""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if self.has_view_permission(request) and (row := self.get_queryset(request).first()):
            return redirect(page_of(row))
        response: HttpResponse = super().changelist_view(request, extra_context)
        return response
