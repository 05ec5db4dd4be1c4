from contextlib import closing

from scraping.contract.messages import Request
from scraping.fetch import guard
from scraping.fetch.download import download, new_client
from tests.support.internet import Reply
from tests.support.servers import authority, handler_for, serving


def test_it_keeps_its_connections_to_many_hosts_that_take_turns(monkeypatch, tmp_path):
    tunnels, hosts = [], [f"firm{number}.example" for number in range(80)]

    class Proxy(handler_for(lambda request: Reply("ok"))):
        def do_CONNECT(self):
            tunnels.append(self.path)
            super().do_CONNECT()

    authority().cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr(guard.LIMITS, "keepalive_expiry", 600)
    with serving(Proxy) as proxy:
        monkeypatch.setenv("https_proxy", proxy)
        with closing(guard.GuardedTransport(guard.Guard())) as transport:
            for host in hosts * 2:
                download(new_client(transport), Request(url=f"https://{host}/"))

    assert len(hosts) <= len(tunnels) < 1.5 * len(hosts)  # by chance, a pool may overflow
