from datetime import timedelta

import pytest
from django.apps import apps

from config.models import ApiToken
from observations.models import Job
from runs import broker
from runs.models import Contribution, Device, Import
from tests.support import careers
from tests.support.internet import Reply
from tests.support.product import cell

URL, TITLE = careers.JOB_URLS[0], careers.TITLES["101"]
FLEXIBLE = "Unser Büro sehen Sie nur montags und dienstags."
PRIVATE = "my notes on the interview"


def said(**fields):
    claims = {
        name: {"cell": v, "method": "page"} for name, v in ({"title": TITLE} | fields).items()
    }
    return {"language": "de", "fields": claims}


@pytest.fixture
def call(jobcache, internet, client, clock):
    internet.pages[URL] = careers.ad().replace("</main>", f"<p>{FLEXIBLE}</p></main>")
    secret = ApiToken.objects.issue("careervector", ["contribute"])[1]

    def send(method, path="", body=None, secret=secret):
        path, headers = f"/api/v1/contributions{path}", {"Authorization": f"Bearer {secret}"}
        return getattr(client, method)(path, body, content_type="application/json", headers=headers)

    return send


def lease(call, url=URL):
    return "/" + call("post", body={"url": url}).json()["id"]


def shared_rows():
    shared = [model for model in apps.get_models() if model not in (Contribution, Import)]
    return str([list(model._default_manager.values()) for model in shared])


def test_it_shares_nothing_until_an_anonymous_read_confirms_it(call, jobcache, internet):
    path = lease(call, f"{URL}?candidate_token=Zx81kQ0pLm42VbN7")
    body = said(department=PRIVATE, description=PRIVATE)
    body["fields"]["work_mode"] = {"cell": "hybrid", "method": "model", "quote": FLEXIBLE}
    body["fields"]["salary"] = {"cell": {"min": 91000}, "method": "model", "quote": "Lohn 91000"}

    answer = call("put", path, body)
    assert (answer.status_code, answer.json()["status"]) == (202, "parked")
    assert not Job.objects.exists()
    assert "alpenhof" not in shared_rows()

    jobcache("run")
    status, [ad] = call("get", path).json(), jobcache.ads()
    assert (status["status"], status["shared"], status["ads"]) == ("confirmed", ["work_mode"], [ad])
    assert ad["fields"]["work_mode"]["evidence"][0]["method"] == "contributed"
    assert (cell(ad, "work_mode"), cell(ad, "salary")) == ("hybrid", None)
    assert PRIVATE not in shared_rows() + str(list(Contribution.objects.values()))
    assert "Zx81" not in shared_rows() + str(internet.urls)
    assert "careervector" not in str(ad)

    assert call("put", path, body).json() == status
    name = Device.objects.get(kind="contributor").name
    assert jobcache("devices", "suspend", name).code == 0
    assert cell(jobcache.ads()[0], "work_mode") is None
    assert call("post", body={"url": URL}).status_code == 403


def test_it_shares_nothing_of_a_page_behind_a_login(call, jobcache, internet):
    internet.pages[URL] = Reply(status=401)
    path = lease(call)
    call("put", path, said(description=PRIVATE))
    jobcache("run")
    assert call("get", path).json()["status"] == "refused"
    assert "alpenhof" not in shared_rows()
    assert PRIVATE not in str(list(Contribution.objects.values()))


def test_it_never_replaces_a_cell_and_takes_nothing_under_another_title(call, jobcache):
    jobcache("import", URL)
    before = jobcache.ads()
    body = said()
    body["fields"]["workload"] = {"cell": {"min": 80}, "method": "rule", "quote": TITLE}
    assert call("put", lease(call), body).json()["status"] == "confirmed"

    body = said(title="Easy money")
    body["fields"]["work_mode"] = {"cell": "remote", "method": "model", "quote": FLEXIBLE}
    assert call("put", lease(call), body).json()["status"] == "refused"
    assert jobcache.ads() == before


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (said(my_rating=5), "my_rating"),
        (said() | {"notes": PRIVATE}, "notes"),
        (said(workload={"min": 80, "note": PRIVATE}), "note"),
        (said(work_mode="sometimes"), "remote"),
        ({"language": "de", "fields": {}}, "title"),
    ],
)
def test_it_refuses_what_is_outside_the_vocabulary(call, body, cause):
    path = lease(call)
    answer = call("put", path, body)
    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True)
    assert call("get", path).json()["status"] == "leased"


def test_it_needs_the_scope_and_its_own_live_lease(call, clock, jobcache):
    path = lease(call)
    reader, other = (ApiToken.objects.issue("x", [s])[1] for s in ("read", "contribute"))
    assert call("post", body={"url": URL}, secret=reader).status_code == 403
    assert call("put", path, said(), secret=other).status_code == 404
    assert not broker.has_work()

    clock.shift(timedelta(minutes=10))
    assert jobcache("run").code == 0
    assert call("put", path, said()).status_code == 409
    assert call("get", path).json()["status"] == "expired"


def test_it_parks_only_what_could_be_shared(call):
    answer = call("put", lease(call), said(description=f"{PRIVATE}\0", department=PRIVATE))
    assert answer.status_code == 202
    assert list(Contribution.objects.get().parked["fields"]) == ["title"]


@pytest.mark.parametrize("text", ["\ud800", "\0", "x" * 3000, None, [[]], float("nan")])
def test_it_names_the_fault_in_a_malformed_body(call, text):
    path = lease(call)
    salary = {"salary": {"cell": {"min": text}, "method": "page"}}
    for body in (said(title=text), {**said(), "fields": said()["fields"] | salary}, {f"{text}": 1}):
        assert call("put", path, body).status_code == 422
    assert call("post", body={"url": text}).status_code == 422
