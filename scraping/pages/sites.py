"""Which sites belong to an employer."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from scraping.urls import bare_host, segments, site

# They carry the employer's name, and are neither its site nor open to readers like this one.
NETWORKS = frozenset(
    "linkedin xing facebook instagram twitter x youtube youtube-nocookie youtu vimeo tiktok google"
    " googletagmanager whatsapp kununu glassdoor indeed stepstone monster jobs jobup jobscout24"
    " wikipedia github pinterest threads".split()
)


class Employer:
    """Its own sites, the hosts that the operator allows, and sites that bear its name."""

    def __init__(self, urls: Iterable[str], allowed_hosts: Iterable[str] = ()) -> None:
        self.sites = {site(url) for url in urls}
        self.names = {_name(own) for own in self.sites} - NETWORKS
        self.allowed = [host.lower().strip(" .*").removeprefix("www.") for host in allowed_hosts]

    def owns(self, url: str) -> bool:
        host = bare_host(urlsplit(url))
        if (
            host in self.sites
            or site(url) in self.sites
            or any(f".{host}".endswith(f".{a}") for a in self.allowed)
        ):
            return True
        if is_network(url):
            return False
        # acme.com, jobs-acme.ch, acme.vendor.io or vendor.io/companies/acme
        tenant = [part.lower() for part in segments(urlsplit(url))[:2]]
        return any(
            name == _name(site(url)) or (len(name) > 3 and (_bears(host, name) or name in tenant))
            for name in self.names
        )


def is_network(url: str) -> bool:
    return _name(site(url)) in NETWORKS


def _name(domain: str) -> str:
    return domain.partition(".")[0]


def _bears(host: str, name: str) -> bool:
    extra = "(?:jobs?|careers?|karriere|stellen|emplois?|group|gruppe|ag|gmbh|sa)"
    label = re.compile(rf"(?:{extra}-?)?{re.escape(name)}(?:-?{extra})?")
    return any(map(label.fullmatch, host.split(".")[:-1]))
