import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from config.models import ApiToken
from observations import answers
from scraping.fake import payloads
from scraping.identity import ad_id_from_url_language, role_id_from_url
from tests.support.factories import BOARD, FRENCH, jobs

API = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
RECRUITEE = "https://acme.recruitee.com"


@pytest.fixture
def ad(jobcache, internet):
    job = payloads.greenhouse("acme", *jobs(1, id=5501))
    internet.pages[API] = {
        "jobs": [job | {"absolute_url": "https://acme.example/careers?gh_jid=5501"}]
    }
    jobcache.read(BOARD)
    [ad] = jobcache.ads()
    return ad


@pytest.mark.parametrize(
    "url",
    [
        "https://boards.greenhouse.io/Acme/jobs/5501?gh_src=x#app",
        "job-boards.eu.greenhouse.io/acme/jobs/5501/",
        "https://www.acme.example/careers/?utm_source=mail&gh_jid=5501",
        "https://elsewhere.example/open-roles?gh_jid=5501",
        "https://boards.greenhouse.io/embed/job_app?token=5501",
    ],
)
def test_it_finds_one_ad_by_any_of_its_urls(api, ad, url):
    assert api("lookup", url=url).json() == {"role_id": ad["role_id"], "ads": [ad]}


def test_it_gives_the_ids_that_a_client_can_compute(api, ad):
    assert ad["url"] == "https://acme.example/careers?gh_jid=5501"
    assert api(f"ads/{ad_id_from_url_language(f'{BOARD}/jobs/5501', 'de')}").json() == ad
    assert api(f"roles/{role_id_from_url(f'{BOARD}/jobs/5501')}").json()["ads"] == [ad]


def test_it_keeps_translations_as_ads_of_one_role(jobcache, internet, api):
    [job] = internet.boards[RECRUITEE] = jobs(
        1, translations={"fr": {"title": "Poste", "description": FRENCH}}
    )
    jobcache.read(RECRUITEE)
    url = f"{RECRUITEE}/l/fr/o/job-{job.id}"

    assert [ad["language"] for ad in api("lookup", url=url).json()["ads"]] == ["de", "fr"]
    assert len(api("lookup", url=url, language="fr-CH").json()["ads"]) == 1
    assert api("lookup", url=url, language="it").status_code == 404

    job.translations = {}
    jobcache.read()
    assert jobcache.titles("closed") == ["Poste"]


def test_it_resolves_old_ids_after_a_job_changes_its_url(jobcache, internet, api):
    offer = payloads.recruitee("acme", *jobs(1))
    ads = []
    for slug in ("koch", "chefkoch", "koch"):
        renamed = offer | {"slug": slug, "careers_url": f"{RECRUITEE}/o/{slug}"}
        internet.pages[f"{RECRUITEE}/api/offers/"] = {"offers": [renamed]}
        jobcache.read(RECRUITEE)
        jobcache.read()
        [ad] = jobcache.ads()
        assert (ad["url"], jobcache.source()["open_ads"]) == (renamed["careers_url"], 1)
        if ads:
            old = ads[-1]
            assert api(f"ads/{old['ad_id']}").json()["superseded_by"] == ad["ad_id"]
            assert api(f"roles/{old['role_id']}").json()["ads"] == [ad]
            assert api("lookup", url=old["url"]).json()["ads"] == [ad]
        ads.append(ad)


@pytest.mark.parametrize(
    ("path", "query", "status", "code"),
    [
        ("lookup", {"url": "https://acme.example/jobs/1"}, 404, "not_found"),
        ("lookup", {"url": "not a url\x00"}, 422, "bad_url"),
        ("lookup", {}, 422, "invalid"),
        ("ads/ad_unknown", {}, 404, "not_found"),
        ("ads/%00", {}, 422, "invalid"),
        ("ads/ad_unknown/history", {}, 404, "not_found"),
        ("roles/role_unknown", {}, 404, "not_found"),
    ],
)
def test_it_has_one_shape_for_errors(api, path, query, status, code):
    response = api(path, **query)
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert response.json()["detail"]


def test_it_wants_a_live_token_with_the_right_scope(jobcache, client, ad):
    def status(secret):
        return client.get(
            f"/api/v1/ads/{ad['ad_id']}", headers={"Authorization": f"Bearer {secret}"}
        ).status_code

    reader = jobcache("token", "reader").out.strip()
    importer = jobcache("token", "importer", "--scope", "import").out.strip()

    assert [status(secret) for secret in (reader, importer, "", reader + "x")] == [
        200,
        403,
        401,
        401,
    ]
    assert reader not in str(list(ApiToken.objects.values()))
    ApiToken.objects.update(revoked_at=timezone.now())
    assert status(reader) == 401


def test_it_shows_its_schema_to_tokens_but_not_to_outsiders(api, client):
    assert "/api/v1/lookup" in api("openapi.json").json()["paths"]
    assert client.get("/api/v1/openapi.json").status_code == 302
    assert client.get("/healthz").status_code == 200


def test_it_looks_up_a_batch_in_its_order(post, ad):
    urls = [ad["url"], "https://acme.example/none", "not a url", f"{BOARD}/jobs/5501", ad["url"]]

    results = post("lookup", {"urls": urls}).json()["results"]

    assert [found["url"] for found in results] == urls
    assert [found["ads"] for found in results] == [[ad], [], [], [ad], [ad]]
    assert [found["error"]["code"] for found in results[1:3]] == ["not_found", "bad_url"]
    assert post("lookup", {"urls": urls * 21}).status_code == 422


@pytest.mark.parametrize(
    "url", ["https://acme.example/" + "ä" * 400, "acme.example/" + "a" * 1985], ids=len
)
def test_it_refuses_only_the_url_that_grows_too_long(api, post, ad, url):
    bad, good = post("lookup", {"urls": [url, ad["url"]]}).json()["results"]

    assert (bad["error"]["code"], good["ads"]) == ("bad_url", [ad])
    assert api("lookup", url=url).json()["code"] == "bad_url"


@pytest.mark.parametrize("form", [f"{BOARD}/jobs/", "https://acme.example/careers?gh_jid="])
def test_it_looks_up_many_with_as_few_queries_as_one(jobcache, internet, form):
    internet.boards[BOARD] = listed = jobs(30)
    jobcache.read(BOARD)
    urls = [f"{form}{job.id}" for job in listed]

    with CaptureQueriesContext(connection) as one:
        answers.lookup_each(urls[:1])
    with CaptureQueriesContext(connection) as many:
        found = answers.lookup_each(urls)

    ids = [[ad["fields"]["source_job_id"]["cell"] for ad in each["ads"]] for each in found]
    assert ids == [[str(job.id)] for job in listed]
    assert len(many) == len(one)


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("GET", "nothing/here", "", 404, "not_found"),
        ("POST", "nothing/here", "{}", 404, "not_found"),
        ("GET", "", "", 404, "not_found"),
        ("DELETE", "lookup", "", 405, "method_not_allowed"),
        ("POST", "lookup", '{"urls": [', 400, "bad_request"),
        ("POST", "lookup", b"\xff\xfe\xfd", 400, "bad_request"),
        pytest.param("POST", "lookup", "[" * 100_000, 400, "bad_request", id="deep"),
        ("POST", "lookup", "[]", 422, "invalid"),
        ("POST", "match", r'{"text": "\ud800"}', 422, "invalid"),
        pytest.param("POST", "lookup", " " * 1_000_001, 413, "too_large", id="large"),
        pytest.param("GET", "lookup?" + "a=1&" * 1001, "", 400, "bad_request", id="many"),
        ("GET", "changes?cursor=later", "", 422, "invalid"),
    ],
)
def test_it_has_that_shape_before_any_view_too(client, bearer, method, path, body, status, code):
    response = client.generic(method, f"/api/v1/{path}", body, "application/json", headers=bearer)
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert set(response.json()) == {"code", "detail"}


def test_it_keeps_the_cause_of_a_crash_to_itself(api, client, monkeypatch):
    monkeypatch.setattr("observations.answers.current_role", lambda role_id: {}["secret"])
    client.raise_request_exception = False
    response = api("roles/any")
    assert (response.status_code, response.json()["code"]) == (500, "internal_server_error")
    assert "secret" not in response.text


def test_it_limits_the_rate_of_each_token(api, post, settings, clock):
    settings.API_RATE = 3

    *served, refused = (api("changes") for _ in range(4))

    assert [response.status_code for response in (*served, refused)] == [200, 200, 200, 429]
    assert post("lookup", {"urls": []}).status_code == 200
    clock.shift(int(refused["Retry-After"]))
    assert [api("changes").status_code for _ in range(2)] == [200, 429]


def test_it_documents_the_type_of_each_cell(api):
    types = api("openapi.json").json()["components"]["schemas"]
    assert types["WorkModeField"]["properties"]["cell"]["enum"] == ["remote", "hybrid", "onsite"]
    assert types["SalaryField"]["properties"]["cell"]["title"] == "Salary"
