import json
from datetime import timedelta

import pytest

from runs import planner
from runs.alerts import check_incidents
from runs.models import Alert
from runs.webhook import send_alerts
from scraping.fake import webhook
from sources.models import JobSource
from tests.support.factories import BOARD, jobs
from tests.support.internet import Reply

LISTING = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
SLACK = "https://hooks.slack.com/services/T/B/secret"
DISCORD = "https://discord.com/api/webhooks/1/secret"


@pytest.fixture
def sent(jobcache, internet, settings, clock):
    """The bodies that either webhook has taken."""
    bodies = []
    internet.pages[SLACK] = internet.pages[DISCORD] = lambda request: (
        bodies.append(json.loads(request.content)) or "ok"
    )
    settings.ALERT_WEBHOOK = SLACK
    internet.boards[BOARD] = jobs(1)
    jobcache.read(BOARD)
    return bodies


def test_it_alerts_once_for_a_failure_and_once_for_its_end(jobcache, internet, sent):
    internet.pages[LISTING] = Reply(status=500)
    for _ in range(4):
        jobcache.read()
    del internet.pages[LISTING]
    jobcache.read()
    jobcache.read()

    assert [body["text"] for body in sent] == [
        f"Failing: {BOARD}. boards-api.greenhouse.io answered HTTP 500.",
        f"Recovered: {BOARD}",
    ]


def test_it_alerts_when_a_source_lists_nothing_any_more(jobcache, internet, sent):
    internet.boards[BOARD] = []
    for _ in range(3):
        jobcache.read()
    internet.boards[BOARD] = jobs(1)
    jobcache.read()

    assert [body["text"].split(":")[0] for body in sent] == ["Gone quiet", "Recovered"]


def test_it_alerts_when_a_read_is_long_overdue(sent, clock):
    for _ in range(2):
        assert not Alert.objects.exists()
        clock.shift(timedelta(hours=7))
        planner.plan()
        check_incidents()

    assert "has waited" in Alert.objects.get().text


def test_it_keeps_scraped_text_from_mentioning_anyone(jobcache, internet, sent, settings):
    JobSource.objects.update(name="<!channel> @everyone [a](https://evil.example)")
    internet.pages[LISTING] = Reply(status=500)
    jobcache.read()
    jobcache.read()
    settings.ALERT_WEBHOOK = DISCORD
    del internet.pages[LISTING]
    jobcache.read()

    slack, discord = sent
    assert "&lt;!channel&gt;" in slack["text"]
    assert discord["allowed_mentions"] == {"parse": []}
    assert r"\[a\]" in discord["content"]


def test_it_sends_many_alerts_in_few_messages_and_loses_none(internet, sent, clock):
    Alert.objects.bulk_create(Alert(text=f"Failing: source {n:03} " + "x" * 40) for n in range(90))
    accept, internet.pages[SLACK] = (
        internet.pages[SLACK],
        Reply(status=429, headers={"Retry-After": "30"}),
    )
    send_alerts()
    internet.pages[SLACK] = accept
    send_alerts()
    assert sent == []
    assert "secret" not in Alert.objects.first().error

    clock.shift(timedelta(seconds=31))
    send_alerts()
    assert [len(body["text"]) <= 2000 for body in sent] == [True] * 3
    assert sum(body["text"].count("Failing") for body in sent) == 90


def test_it_lets_no_alert_that_grows_by_escaping_hold_up_the_rest(sent):
    for text in ("&" * 1000, "Recovered: Acme"):
        Alert.objects.create(text=text)
    send_alerts()

    assert [len(body["text"]) <= 2000 for body in sent] == [True] * 2
    assert sent[-1]["text"] == "Recovered: Acme"


def test_it_lets_the_fake_providers_record_alerts(store, settings):
    settings.PROVIDERS, settings.ALERT_WEBHOOK = "scraping.fake.providers", SLACK
    Alert.objects.create(text="Recovered: Acme")
    send_alerts()

    assert webhook.received[-1]["text"] == "Recovered: Acme"
    assert Alert.objects.get().sent_at
