from datetime import timedelta
from uuid import uuid4

import pytest
from django.db.models.functions import Greatest
from django.utils import timezone

from runs.models import RateKey
from sources.prepared import prepared, prepared_update

pytestmark = pytest.mark.django_db


def test_it_builds_a_query_once_and_answers_each_call_by_its_own_arguments():
    now, built = timezone.now(), []
    RateKey.objects.create(key="a.example", free_at=now)
    RateKey.objects.create(key="100%'s.example", free_at=now + timedelta(hours=1))

    @prepared
    def free(moment, but):
        built.append(True)
        return RateKey.objects.exclude(key=but).filter(free_at__lte=moment).order_by("free_at")

    later = now + timedelta(hours=2)
    assert [(key.pk, key.free_at) for key in free(now, "")] == [("a.example", now)]
    assert [key.pk for key in free(later, "a.example")] == ["100%'s.example"]
    assert [key.pk for key in free(later, "100%'s.example")] == ["a.example"]
    assert len(built) == 1


def test_it_updates_and_counts_the_rows_that_match():
    now, lease = timezone.now(), uuid4()
    RateKey.objects.create(key="a.example", holder=lease, cooling_until=now)

    @prepared_update
    def hand_over(holder, successor, moment):
        held = RateKey.objects.filter(holder=holder)
        return held, {"holder": successor, "free_at": Greatest(moment, "cooling_until")}

    assert hand_over(uuid4(), None, now) == 0
    assert hand_over(lease, None, now - timedelta(days=1)) == 1
    assert RateKey.objects.values_list("holder", "free_at").get() == (None, now)


def test_it_takes_a_collection_of_any_length_for_in():
    for key in ("a.example", "b.example", "%s.example", "c.test"):
        RateKey.objects.create(key=key)

    @prepared
    def among(keys, but):
        rows = RateKey.objects.filter(key__in=keys, key__endswith="example").exclude(key=but)
        return rows.values_list("key", flat=True)

    assert among([], "") == []
    assert among({"%s.example"}, "") == ["%s.example"]
    assert among(["a.example", "b.example", "c.test"], "a.example") == ["b.example"]
