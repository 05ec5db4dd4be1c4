"""Ids of jobs, ads and roles. All are pure functions of a URL: see docs/integration.md."""

import re
from urllib.parse import urlsplit

from scraping import adapters
from scraping.contract.hashing import digest
from scraping.urls import tidy_url

LANGUAGE = r"(de|fr|it|en|rm|nl|es|pt)([-_][a-z]{2})?"
LANGUAGE_FOLDER = re.compile(rf"^((?:/[^/]+)??)/{LANGUAGE}(?=/|$)", re.IGNORECASE)
LANGUAGE_PARAMETER = re.compile(rf"(lang|language|locale|hl)={LANGUAGE}", re.IGNORECASE)


def canonical_url(url: str) -> str:
    return adapters.locate(tidy_url(url)).identity_url


def job_id_from_url(url: str) -> str:
    return digest(canonical_url(url))


def ad_id_from_url_language(url: str, language: str) -> str:
    return ad_id(canonical_url(url), language)


def role_id_from_url(url: str) -> str:
    return role_id(canonical_url(url))


def ad_id(identity_url: str, language: str) -> str:
    return "ad_" + digest(f"{identity_url} {language.lower()}")


def role_id(identity_url: str) -> str:
    url = urlsplit(identity_url)
    if adapters.for_host(url) is None:  # on a vendor's host, `/it/` is a tenant
        kept = [pair for pair in url.query.split("&") if not LANGUAGE_PARAMETER.fullmatch(pair)]
        url = url._replace(path=LANGUAGE_FOLDER.sub(r"\1", url.path), query="&".join(kept))
    return "role_" + digest(url.geturl())
