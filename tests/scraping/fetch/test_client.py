"""The guarded client, against loopback servers and a fake resolver."""

import gzip
import ipaddress
import tracemalloc
from contextlib import closing

import pytest

from scraping.contract.errors import ScrapeError
from scraping.contract.messages import Message, Request
from scraping.fetch.guard import Guard, GuardedTransport, is_public
from scraping.fetch.providers import Providers
from scraping.fetch.statuses import retry_after
from scraping.fetch.web import Web
from tests.support.internet import Reply
from tests.support.servers import handler_for, serving

MEGABYTE = 2**20


@pytest.fixture
def port(internet):
    with serving(handler_for(internet.reply)) as origin:
        yield origin.rpartition(":")[2]


@pytest.fixture
def site(port):
    return f"http://allowed.example:{port}"


@pytest.fixture
def web():
    """Every name resolves to this machine, and one name is allowed to."""
    guard = Guard(["allowed.example"], resolver=lambda host: ["127.0.0.1"])
    with closing(GuardedTransport(guard)) as transport:
        yield Web(Providers(transport=transport), Message(kind="discover", spacing=0))


def refusal(call, *arguments, **options):
    with pytest.raises(ScrapeError) as raised:
        call(*arguments, **options)
    return raised.value.category


@pytest.mark.parametrize(
    "address",
    "10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1"
    " ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::".split(),
)
def test_it_knows_private_addresses(address):
    assert not is_public(ipaddress.ip_address(address))


@pytest.mark.parametrize(
    "host", ["127.1", "0x7f000001", "2130706433", "LOCALHOST.", "wiki", "nas.local", "::1"]
)
def test_it_refuses_local_names_without_resolving(host):
    assert refusal(Guard().check_name, host) == "not_permitted"


def test_it_refuses_a_name_with_one_private_address_among_public_ones():
    assert Guard(resolver=lambda host: ["1.2.3.4"]).addresses("a.example") == ["1.2.3.4"]
    assert (
        refusal(Guard(resolver=lambda host: ["1.2.3.4", "127.0.0.1"]).addresses, "a.example")
        == "not_permitted"
    )


def test_it_checks_the_address_of_every_hop(web, internet, site, port):
    for target in (
        f"http://sneaky.example:{port}/secret",
        f"http://127.0.0.1:{port}/secret",
        "file:///secret",
    ):
        internet.pages[f"{site}/job"] = Reply(status=302, headers={"Location": target})
        assert refusal(web.get, f"{site}/job", robots=False) == "not_permitted"
    assert set(internet.urls) == {f"{site}/job"}


def test_it_leaves_names_to_a_proxy_but_not_local_ones(internet, port, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{port}")
    internet.pages["http://acme.example/"] = "Hallo"
    with closing(GuardedTransport(Guard(resolver=pytest.fail))) as transport:
        web = Web(Providers(transport=transport), Message(kind="discover", spacing=0))
        assert web.get("http://acme.example/", robots=False).body == b"Hallo"
        assert refusal(web.get, f"http://localhost:{port}/", robots=False) == "not_permitted"
    assert internet.requests[0].headers["User-Agent"].startswith("JobCache/")


def test_it_refuses_a_gzip_bomb_without_inflating_it(web, internet, site):
    internet.pages[f"{site}/"] = Reply(
        gzip.compress(bytes(60 * MEGABYTE)), headers={"Content-Encoding": "gzip"}
    )
    tracemalloc.start()
    try:
        assert (
            refusal(web.send, Request(url=f"{site}/"), robots=False, max_bytes=MEGABYTE)
            == "too_large"
        )
        assert tracemalloc.get_traced_memory()[1] < 10 * MEGABYTE
    finally:
        tracemalloc.stop()


def test_it_refuses_a_stated_size_before_reading(web, internet, site):
    internet.pages[f"{site}/"] = Reply(b"x", headers={"Content-Length": 2**40})
    assert refusal(web.get, f"{site}/", robots=False) == "too_large"


def test_it_reads_gzip_but_not_cut_gzip(web, internet, site):
    packed = gzip.compress(b"Stellen " * 1000)
    internet.pages[f"{site}/whole"] = Reply(packed, headers={"Content-Encoding": "gzip"})
    internet.pages[f"{site}/cut"] = Reply(packed[:-9], headers={"Content-Encoding": "gzip"})

    assert web.get(f"{site}/whole", robots=False).body == b"Stellen " * 1000
    assert refusal(web.get, f"{site}/cut", robots=False) == "bad_response"


def test_it_obeys_robots_txt_with_wildcards_and_after_redirects(web, internet, site):
    internet.pages = {
        f"{site}/robots.txt": b"\xef\xbb\xbfUser-agent: *\nDisallow: /*/apply$",
        f"{site}/jobs/3": "Koch",
        f"{site}/go": Reply(status=301, headers={"Location": "/jobs/3/apply"}),
    }
    assert web.get(f"{site}/jobs/3").body == b"Koch"
    assert refusal(web.get, f"{site}/go") == "robots"
    assert [request.url.path for request in internet.requests] == ["/robots.txt", "/jobs/3", "/go"]


def test_it_reads_nothing_while_robots_txt_fails_but_all_when_it_is_refused(web, internet, site):
    internet.pages = {f"{site}/robots.txt": Reply(status=500), f"{site}/": "Koch"}
    assert refusal(web.get, f"{site}/") == "server_error"

    internet.pages[f"{site}/robots.txt"] = Reply(status=401)
    assert web.get(f"{site}/").body == b"Koch"


def test_it_sends_a_token_to_no_other_origin(internet):
    internet.pages = {
        "https://a.example/": Reply(status=302, headers={"Location": "https://b.example/"}),
        "https://b.example/": "Hallo",
    }
    web = Web(internet.providers(), Message(kind="discover", spacing=0))
    web.send(Request(url="https://a.example/", headers={"X-Token": "secret"}), robots=False)

    assert ["X-Token" in request.headers for request in internet.requests] == [True, False]


def test_it_reads_both_forms_of_retry_after(clock):
    assert retry_after("120") == 120
    assert retry_after("Mon, 01 Mar 2027 10:00:00 GMT") == pytest.approx(3600, abs=30)
    assert retry_after("9" * 40) == 24 * 3600
    assert retry_after("soon") is None
