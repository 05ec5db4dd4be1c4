import pytest
from django.utils import timezone

from config.models import ApiToken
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
