"""URLs as people paste them, and the one form in which any URL is compared."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import (
    SplitResult,
    parse_qsl,
    quote,
    unquote,
    unquote_to_bytes,
    urlencode,
    urlsplit,
)

from scraping.normalize.once import once

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_URL = 2000
MAX_HOST = 253  # as in DNS
TRACKER = re.compile(
    r"utm_.*|mtm_.*|pk_(campaign|kwd|source|medium)|mc_[ce]id|_hs(enc|mi)|_ga|_gl|gad_.*"
    r"|(g|d|fb|ms|tt|tw|y)clid|msclkid|[gw]braid|igshid|li_fat_id|trk|trackingid"
    r"|gh_src|lever-(source|origin|via)(\[\])?|trid|jsessionid|phpsessid",
    re.IGNORECASE,
)
SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
ROUTE_FRAGMENT = re.compile(r"[/!=\d]")
HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.?|[0-9a-f:.]+")
OTHER_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.IGNORECASE)
ALREADY_TIDY = re.compile(
    r"https?://[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63}){1,2}/[\w/.%-]{0,500}(\?[\w=&.%-]{1,500})?",
    re.ASCII,
)


class BadURL(ValueError):
    pass


@lru_cache(maxsize=4096)  # one job's URL passes through here several times
def tidy_url(pasted: str) -> str:
    """Make a fetchable URL of what someone pasted. Nothing that the site may need is dropped."""
    if ALREADY_TIDY.fullmatch(pasted):  # as nearly all that vendors send
        return pasted
    text = pasted.strip().strip("<>\"'\u200b\ufeff").strip()
    if len(text) > MAX_URL:
        raise BadURL(f"{text[:60]!r}… is longer than {MAX_URL} characters.")
    has_scheme = bool(OTHER_SCHEME.match(text))
    try:
        url = urlsplit(text if has_scheme else f"https://{text.removeprefix('//')}")
        host, _ = url.hostname or "", url.port
    except ValueError as error:
        raise BadURL(f"{text!r} is not a URL: {error}.") from None
    if url.scheme not in ("http", "https"):
        raise BadURL(f"{text!r} is not an http or https URL.")
    if len(host) > MAX_HOST:
        raise BadURL(f"The host name {host[:60]!r}… is longer than {MAX_HOST} characters.")
    if url.username or url.password:
        raise BadURL(f"The URL for {host} holds a login, and only public pages are read.")
    if not (HOST.fullmatch(host) and text.isprintable() and (has_scheme or "." in host)):
        raise BadURL(f"{text!r} is not a URL.")
    return url._replace(netloc=url.netloc.lower()).geturl()


def web_link(value: object) -> str:
    """A scraped value, if it is an absolute http(s) URL; else nothing."""
    if not isinstance(value, str) or not value.lstrip()[:8].lower().startswith(
        ("http://", "https://")
    ):
        return ""
    try:
        return tidy_url(value)
    except BadURL:
        return ""


def plain_form(url: SplitResult) -> str:
    """For comparing only. Unknown parameters and route fragments stay: they may name the job."""
    port = f":{url.port}" if url.port not in (None, 80, 443) else ""
    host = f"[{bare_host(url)}]" if ":" in bare_host(url) else bare_host(url)
    parts = SESSION_IN_PATH.sub("", url.path).rstrip("/").split("/")
    path = "/".join(quote(unquote_to_bytes(part), safe="") for part in parts)
    pairs = parse_qsl(_ascii(url.query), keep_blank_values=True, encoding="latin-1")
    query = urlencode(sorted(p for p in pairs if not TRACKER.fullmatch(p[0])), encoding="latin-1")
    is_route = ROUTE_FRAGMENT.search(url.fragment) and not url.fragment.startswith(":~:")
    fragment = url.fragment.rstrip("/") if is_route else ""
    return SplitResult("https", host + port, path, query, fragment).geturl()


def _ascii(text: str) -> str:
    """Escape what is not ASCII, so that escapes can be compared as bytes, in any charset."""
    return quote(text, safe="%&=+", errors="ignore")


def bare_host(url: SplitResult) -> str:
    return (url.hostname or "").rstrip(".").removeprefix("www.")


def host_of(url: str) -> str:
    return bare_host(urlsplit(url))


def segments(url: SplitResult) -> list[str]:
    return [unquote(part) for part in url.path.split("/") if part]


def parameter(url: SplitResult, name: str) -> str:
    return dict(parse_qsl(url.query)).get(name, "")


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}"


def site(url: str) -> str:
    """The registrable domain: `jobs.acme.ch` gives `acme.ch`, `acme.github.io` stays whole."""
    host = bare_host(urlsplit(url))
    parts = _suffixes()(host)
    if parts.suffix or parts.ipv4 or parts.ipv6:
        return parts.top_domain_under_public_suffix or host
    return ".".join(host.split(".")[-2:])  # the list's default rule, for an unknown ending


@once
def _suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    extract = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
    extract("")  # it reads its list at the first call
    return extract
