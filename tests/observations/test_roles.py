"""The pairs here are model-labelled."""

from dataclasses import replace
from itertools import product

import pytest
from django.utils.module_loading import import_string
from django_q.models import Schedule

from observations.models import RoleKey, RoleLink
from observations.roles import links, reduction
from observations.roles.reduction import reduce_roles
from runs.shifts import install_schedules
from scraping.identity import role_id_from_url
from sources.models import OperatorAction
from tests.support.roles import BOILERPLATE, FRENCH, JOB, ON_BOARD, ON_SITE, Publisher

OTHER_SITE = "https://stellen.example/jobs/9001"


@pytest.fixture
def publish(jobcache, internet):
    return Publisher(jobcache, internet)


def roles(jobcache):
    return len({ad["role_id"] for ad in jobcache.ads()})


def states():
    return sorted(RoleLink.objects.values_list("state", flat=True))


def test_it_links_a_copy_and_keeps_every_id_resolving(jobcache, publish, api):
    publish.board(JOB)
    publish.page(ON_SITE, replace(JOB, title=f"{JOB.title} (m/w/d)"))
    assert "1 linked" in jobcache("roles").err

    older, newer = role_id_from_url(ON_BOARD), role_id_from_url(ON_SITE)
    answer = api(f"roles/{newer}").json()
    assert answer == api(f"roles/{older}").json() == api("lookup", url=f"{ON_SITE}?token=1").json()
    assert [answer["role_id"], *(ad["role_id"] for ad in answer["ads"])] == [older] * 3
    assert {"The same text", "The same place"} < set(RoleLink.objects.get().reasons)
    last = api(f"ads/{answer['ads'][0]['ad_id']}/history").json()[-1]
    assert (last["kind"], last["cause"], last["reason"]) == ("linked", "reduction", older)
    assert api("search", q="Sachbearbeiter").json()["total"] == 1


def test_it_links_a_page_that_sends_applicants_to_the_board(jobcache, publish):
    publish.board(JOB)
    teaser = replace(
        JOB, text="Wir suchen für unser Büro eine Person, die gerne mit Zahlen arbeitet."
    )
    publish.page(ON_SITE, teaser, body=f'<a href="{ON_BOARD}">Jetzt bewerben</a>')
    reduce_roles()
    assert roles(jobcache) == 1


@pytest.mark.parametrize(("is_mutual", "state"), [(True, "linked"), (False, "suggested")])
def test_it_links_translations_that_name_each_other(publish, is_mutual, state):
    french = "https://gletscherwerk.example/emplois/comptable-88"
    link = '<link rel="alternate" hreflang="{}" href="{}">'.format
    publish.page(ON_SITE, JOB, head=link("fr", french))
    publish.page(french, FRENCH, head=link("de", ON_SITE) * is_mutual)
    reduce_roles()
    assert states() == [state]


@pytest.mark.parametrize(("reference", "state"), [("R-2291", "linked"), (None, "suggested")])
def test_it_links_across_languages_only_by_a_job_id(publish, reference, state):
    publish.page(ON_SITE, JOB, identifier=reference)
    publish.page(OTHER_SITE, FRENCH, identifier=reference)
    reduce_roles()
    assert states() == [state]


# Each is another job than JOB, with the employer's same long boilerplate.
TWINS = {
    "branch": {"city": "Bern"},
    "branch in the same town": {"city": "Zürich Altstetten"},
    "branch named in the title": {"title": f"{JOB.title} Filiale Oerlikon"},
    "branch named in the text": {"text": JOB.text.replace("Hauptsitz", "Flughafen")},
    "no place": {"city": ""},
    "senior": {"title": f"Senior {JOB.title}"},
    "junior": {"title": f"Junior {JOB.title}"},
    "lead": {"title": "Teamleiter Buchhaltung 80-100%"},
    "grade": {"title": "Sachbearbeiter Buchhaltung II 80-100%"},
    "intern": {"title": "Praktikum Buchhaltung 80-100%"},
    "trade": {"title": "Sachbearbeiter Einkauf 80-100%"},
    "workload": {"title": "Sachbearbeiter Buchhaltung 40%"},
    "cover": {"title": f"{JOB.title} (befristet)"},
    "duties": {"text": f"<p>Sie führen die Löhne.</p>{BOILERPLATE}"},
    "added duty": {"text": f"{JOB.text}<p>Sie arbeiten nur nachts.</p>"},
    "sister company": {"company": "Firnwerk AG"},
    "next season": {"posted": "2026-12-20T08:00:00Z"},
}


@pytest.mark.parametrize(("name", "place"), list(product(TWINS, ("board", "site"))))
def test_it_links_no_twin_by_itself(jobcache, publish, name, place):
    job = replace(JOB, city="Zürich Oerlikon")
    twin = replace(job, id=2, **TWINS[name])
    publish.board(job, *[twin] * (place == "board"))
    if place == "site":
        publish.page(ON_SITE, twin)
    reduce_roles()
    assert roles(jobcache) == 2


def test_it_does_not_ask_about_one_boards_posts_for_two_regions(publish):
    publish.board(replace(JOB, city="Remote, Germany"), replace(JOB, id=2, city="Remote, Spain"))
    reduce_roles()
    assert states() == []


def test_it_only_suggests_two_ids_of_one_board_however_alike(jobcache, publish):
    publish.board(JOB, replace(JOB, id=2))
    publish.page(ON_SITE, JOB)
    reduce_roles()
    assert (roles(jobcache), states()) == (3, ["suggested"] * 3)


def test_it_does_not_join_two_jobs_of_a_board_by_way_of_a_copy(jobcache, publish):
    publish.board(JOB)
    publish.page(ON_SITE, JOB)
    reduce_roles()
    publish.board(replace(JOB, text="<p>Wir suchen ab sofort eine Person.</p>"), replace(JOB, id=2))
    reduce_roles()
    assert roles(jobcache) == 2
    assert RoleLink.objects.get(state="suggested").doubts == [
        "The link would join two jobs of one board"
    ]


def test_it_undoes_a_link_and_remembers(jobcache, publish, api, operator):
    publish.board(JOB)
    publish.page(ON_SITE, JOB)
    reduce_roles()
    assert links.reject(RoleLink.objects.get().pk, by=operator)
    [ad] = api("lookup", url=ON_SITE).json()["ads"]
    assert ad["role_id"] == role_id_from_url(ON_SITE)
    assert api(f"ads/{ad['ad_id']}/history").json()[-1]["kind"] == "unlinked"
    assert OperatorAction.objects.filter(action="unlink roles").exists()

    publish.page(OTHER_SITE, JOB)  # a copy of both
    jobcache("roles", "--all")
    assert (roles(jobcache), states()) == (2, ["linked", "rejected"])

    assert links.accept(RoleLink.objects.get(state="rejected").pk, by=operator)
    assert roles(jobcache) == 1


def test_it_withdraws_a_suggestion_whose_ad_has_closed(jobcache, publish):
    publish.board(JOB, replace(JOB, id=2))
    reduce_roles()
    assert states() == ["suggested"]
    publish.board(JOB)
    jobcache.read()
    reduce_roles()
    assert states() == []
    assert RoleKey.objects.values("ad").distinct().count() == 1


@pytest.mark.parametrize("is_rejected", [False, True])
def test_it_keeps_a_decision_when_a_page_proves_to_be_a_boards_job(
    jobcache, internet, publish, api, operator, is_rejected
):
    publish.page(ON_SITE, JOB)
    publish.page(OTHER_SITE, JOB)
    reduce_roles()
    if is_rejected:
        links.reject(RoleLink.objects.get().pk, by=operator)
    publish.move(ON_SITE, JOB)
    reduce_roles()
    assert roles(jobcache) == 1 + is_rejected
    found = api(f"roles/{role_id_from_url(ON_SITE)}").json()
    assert {ad["role_id"] for ad in found["ads"]} == {found["role_id"]}
    assert len(found["ads"]) == 2 - is_rejected


def test_it_compares_only_what_has_changed_and_shares_a_key(publish, monkeypatch):
    compared = []
    monkeypatch.setattr(reduction, "judge", lambda a, b: compared.append((a, b)))
    others = [
        replace(JOB, id=n, title=f"Monteur Linie {n}", text=f"{JOB.text} {n}") for n in range(2, 80)
    ]
    publish.board(JOB, *others)
    publish.page(ON_SITE, JOB)
    assert reduce_roles()["ads"] == 80
    assert len(compared) == 2
    assert reduce_roles()["ads"] == 0


def test_it_runs_on_a_schedule_and_not_while_ads_are_stored(jobcache, publish):
    publish.board(JOB)
    publish.page(ON_SITE, JOB)
    assert roles(jobcache) == 2
    install_schedules()
    import_string(Schedule.objects.get(func__contains="roles").func)()
    assert roles(jobcache) == 1
