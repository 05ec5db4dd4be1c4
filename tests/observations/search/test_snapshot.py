from dataclasses import replace

import pytest
from django.db import transaction

from observations.erasure import erase_job
from observations.models import Ad, SearchEntry
from observations.search import table
from tests.support.searching import ask, found, saying

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def restart(settings, tmp_path, monkeypatch):
    """Forget the table, as a new process has."""
    settings.HOME = tmp_path
    monkeypatch.setattr(table, "WORTH_A_SNAPSHOT", 2)
    return lambda: monkeypatch.setattr(table, "_table", table.Table())


def test_it_reads_only_what_has_changed_since_the_snapshot(publish, restart):
    maler, koch = publish(saying("Maler", "Mit Python, CHF 90000 pro Jahr."), "Koch")
    before = ask("mal* OR koch", skills="python")
    publish(maler, replace(koch, title="Bäcker", city="Bern"))
    SearchEntry.objects.filter(facts__icontains="python").update(facts="never read")

    restart()

    assert ask("mal* OR koch", skills="python")["matches"] == before["matches"]
    assert (found(canton="BE"), found(canton="ZH")) == (["Bäcker"], ["Maler"])


def test_it_trusts_no_snapshot_of_another_history(publish, restart):
    publish("Maler", {"title": "Koch", "city": "Bern"})
    assert found(canton="BE") == ["Koch"]
    maler, koch = SearchEntry.objects.order_by("ad__fields__title__cell").reverse()
    # As a backup that was restored, and has gone on in another way.
    SearchEntry.objects.filter(id=koch.id).update(facts=maler.facts, stamp=-1)

    restart()

    assert found(canton="BE") == []


@pytest.mark.parametrize("kept", [slice(0), slice(500), slice(40, None)])
def test_it_does_without_a_damaged_snapshot(publish, restart, tmp_path, kept):
    publish("Maler", "Koch")
    ask()
    file = tmp_path / "search-cache.npz"
    file.write_bytes(file.read_bytes()[kept])

    restart()

    assert found("koch") == ["Koch"]


def test_it_searches_where_no_snapshot_can_be_written(publish, restart, tmp_path):
    publish("Maler", "Koch")
    (tmp_path / "search-cache.npz").mkdir()

    assert found("koch") == ["Koch"]


def test_it_keeps_nothing_of_an_erased_ad(publish, restart, tmp_path):
    publish("Maler", "Koch", "Maurer")
    [ad] = ask("koch")["hits"]
    assert b"koch" in (tmp_path / "search-cache.npz").read_bytes()

    with transaction.atomic():
        erase_job(Ad.objects.get(id=ad["ad_id"]).job_id)

    assert not (tmp_path / "search-cache.npz").exists()
    assert found() == ["Maler", "Maurer"]
