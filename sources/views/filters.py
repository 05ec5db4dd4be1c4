"""Which sources a request means: those that match its filters, or those that it ticked."""

from typing import Any

from django import forms
from django.db.models import Count, Q, QuerySet
from django.http import QueryDict

from sources.ids import row_id
from sources.models import CATEGORIES, JobSource, JobSourceQuerySet, State, Suggestion, Tag

SUGGESTED = "suggested"
ORDERS = {
    "": ("Failing first", ()),
    "ads": ("Most open ads", ("-open_ads", "-pk")),
    "next": ("Next read", ("paused", "binding__next_read_at", "pk")),
    "url": ("Address", ("url", "pk")),
    "added": ("Newest", ("-created_at", "-pk")),
}


class SourceFilter(forms.Form):
    q = forms.CharField(required=False, max_length=2000)
    family = forms.CharField(required=False)
    tag = forms.CharField(required=False)
    error = forms.ChoiceField(required=False, choices=CATEGORIES)
    state = forms.ChoiceField(required=False, choices=[*State.choices, (SUGGESTED, SUGGESTED)])
    order = forms.ChoiceField(required=False, choices=[(name, name) for name in ORDERS])

    def in_any_state(self) -> JobSourceQuerySet:
        """A filter that makes no sense matches nothing, so that no bulk action overreaches."""
        if not self.is_valid():
            return JobSource.objects.none().with_state()
        sources, asked = JobSource.objects.with_state(), self.cleaned_data
        for word in asked["q"].split()[:10]:
            sources = sources.filter(_mentions(word))
        exact = {"family": "family", "tag": "tags__name", "error": "error_category"}
        return sources.filter(**{path: asked[name] for name, path in exact.items() if asked[name]})

    def sources(self) -> JobSourceQuerySet:
        sources = self.in_any_state()
        if (state := self.cleaned_data.get("state")) == SUGGESTED:
            sources = with_suggestions(sources)
        elif state:
            sources = sources.filter(Q(state=state))
        _, columns = ORDERS[self.cleaned_data.get("order", "")]
        return sources.order_by(*columns) if columns else sources.failing_first()


def count_by_state(sources: QuerySet[Any]) -> dict[str, int]:
    return dict(sources.values_list("state").annotate(Count("pk")))


def with_suggestions(sources: JobSourceQuerySet) -> JobSourceQuerySet:
    return sources.filter(pk__in=Suggestion.objects.filter(dismissed=False).values("source"))


def chosen_sources(data: QueryDict) -> list[JobSource]:
    if data.get("everything"):
        return for_action(SourceFilter(data).sources())
    ids = [row_id(pk) for pk in data.getlist("source")]
    return for_action(JobSource.objects.filter(pk__in=ids).failing_first())


def for_action(sources: QuerySet[JobSource]) -> list[JobSource]:
    return list(sources.select_related("binding").prefetch_related("suggestions").iterator(500))


def _mentions(word: str) -> Q:
    tagged = Tag.objects.filter(name=word.lower()).values("source")
    found = Q(pk__in=tagged) | Q(url__icontains=word) | Q(home_url__icontains=word)
    # SQLite folds only ASCII letters, and a name may begin with Ä or É.
    for spelling in {word, word.lower(), word.capitalize(), word.upper()}:
        if spelling == word or not word.isascii():
            found |= Q(name__icontains=spelling)
    return found
