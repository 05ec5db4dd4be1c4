import csv
import json
from io import StringIO

import pytest

from config.models import ApiToken
from observations.models import BadResult
from tests.support.searching import saying


@pytest.fixture
def post(client, store):
    headers = {"Authorization": f"Bearer {ApiToken.objects.issue('CV', ['read'])[1]}"}
    return lambda **body: client.post(
        "/api/v1/search/reports", body, content_type="application/json", headers=headers
    )


def test_the_api_and_the_command_give_the_exported_ad(publish, jobcache, api):
    publish("Maler", {"title": "Maler", "city": "Bern"}, "Koch")

    answer = api("search", q="maler", canton=["BE", "GE"]).json()
    printed = json.loads(jobcache("search", "maler", "--canton", "BE,GE", "--json").out)

    assert (answer["total"], answer["facets"]) == (1, printed["facets"])
    assert answer["hits"] == printed["hits"]
    assert answer["hits"][0] in jobcache.ads()


def test_it_prints_hits_for_a_person(publish, jobcache):
    publish("Maler")

    done = jobcache("search", "Malre")

    assert done.out.startswith("Maler · Gletscherwerk AG · Zürich\n  https://")
    assert "the hits for 'maler'" in done.err
    assert "1 of 1 roles" in done.err


@pytest.mark.parametrize("query", [{"kanton": "ZH"}, {"canton": "XX"}, {"near": "Nirgendwoburg"}])
@pytest.mark.parametrize("path", ["search", "search/trend"])
def test_the_api_names_a_bad_filter(api, path, query):
    response = api(path, **query)

    assert (response.status_code, response.json()["code"]) == (422, "invalid")
    assert response.json()["detail"].startswith(*query)


@pytest.mark.parametrize("command", ["search", "export", "trend"])
def test_a_bad_filter_is_wrong_usage(jobcache, command):
    done = jobcache(command, "--near", "Nirgendwoburg")

    assert (done.code, done.out) == (2, "")
    assert "no known town" in done.err


@pytest.mark.parametrize(
    ("path", "query"),
    [
        ("changes", {"kind": "closed"}),
        ("ads/ad_0", {"asof": "2027-01-01"}),
        ("lookup", {"lang": "de", "url": "https://acme.example/jobs/1"}),
    ],
)
def test_no_route_ignores_a_filter(api, path, query):
    response = api(path, **query)

    assert response.status_code == 422
    assert response.json()["detail"] == f"{next(iter(query))}: there is no such filter"


def test_it_needs_a_token(client, store):
    assert client.get("/api/v1/search").status_code == 401


def test_it_exports_what_a_search_finds_as_a_flat_table(publish, jobcache):
    long = saying("=Köchin 50%", 'Lohn: CHF 2\'500 pro Monat.</p><p>"Fein", ' + "gut " * 9000)
    publish(long, {"title": "Koch", "city": "Bern"}, "Maler")

    written = jobcache("export", "--format", "csv", "-q", "koch", "--canton", "ZH").out

    assert written.startswith("\ufeffad_id,")
    [row] = csv.DictReader(StringIO(written[1:], newline=""))
    assert (row["title"], row["canton"], row["workload_max"]) == ("'=Köchin 50%", "ZH", "50")
    assert (row["salary_min"], row["annual_salary_min"]) == ("2500", "60000")
    assert '\n"Fein", gut' in row["description"]
    assert 30_000 < len(row["description"]) <= 32_767


def test_it_keeps_a_spreadsheet_from_rounding_a_job_id(publish, jobcache):
    publish({"id": 12345678901234567}, {"id": 5001})

    rows = csv.DictReader(StringIO(jobcache("export", "--format", "csv").out, newline=""))

    assert {row["source_job_id"] for row in rows} == {"'12345678901234567", "5001"}


def test_it_neither_exports_nor_counts_another_word_than_the_one_asked_for(publish, jobcache, api):
    publish({"title": "Maler", "company": "Salzer AG"})

    assert api("search", q="Sulzer").json()["corrections"] == {"sulzer": "salzer"}
    assert jobcache("export", "-q", "Sulzer").out == ""
    assert api("search/trend", q="Sulzer").json()["weeks"][-1]["open"] == 0


def test_it_queues_a_bad_result_once_with_its_query(publish, jobcache, post):
    publish("Maler")
    body = {"query": {"q": "koch", "canton": ["ZH"]}, "ad_id": jobcache.ads()[0]["ad_id"]}

    first, again = post(**body, note="No cook"), post(**body, note="No cook")

    report = BadResult.objects.get()
    assert (first.status_code, first.json(), again.json()) == (201, *[{"id": report.pk}] * 2)
    assert (report.query, report.ad_id) == (body["query"], body["ad_id"])
    assert (report.note, report.reported_by) == ("No cook", "token CV")


def test_it_refuses_a_report_of_no_ad_unless_one_is_missing(post):
    assert post(query={}).status_code == post(query={}, ad_id="ad_0").status_code == 422
    assert post(query={"kanton": "ZH"}, reason="missing").status_code == 422
    assert post(query={"q": "ko\x00ch"}, reason="missing").status_code == 201
