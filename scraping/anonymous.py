"""A URL as a stranger would have it: without whatever tells of, or lets in, one person."""

import re
from urllib.parse import SplitResult, unquote, unquote_plus, urlsplit

from scraping import adapters
from scraping.contract.messages import JobRef
from scraping.urls import TRACKER

SECRET_NAME = re.compile(
    r"token|secret|passw|auth|signature|credential|session|api_?key|access|invit|jwt|nonce|preview"
    r"|e_?mail|candida|applicant|bewerber|user|member|subscriber|recipient|visitor|referr|^x_amz_"
    r"|(^|_)(sig|hmac|otp|pwd?|pass|sid|ticket|mail|phone|(first|last)_?name|expires)($|_)"
)
JOB_WORDS = (
    r"job|posting|position|vacan|vakanz|opening|requisition|stelle|inserat|anzeige|ausschreibung"
    r"|offre|poste|emploi|annonce|annunci|offert|career|karriere"
)
# TYPO3 shows no job without its cHash, a checksum of the other parameters.
JOB_NAME = re.compile(
    rf"{JOB_WORDS}|^(id|jid|jk|[gu]uid|req_?id|c_hash|slug|title|(gh|ashby)_jid)$"
)
JOB_FOLDER = re.compile(rf"{JOB_WORDS}|^(o|j|p|details?|view)$", re.IGNORECASE)
SECRET_FOLDER = re.compile(
    r"(access[-_]?)?token|secret|auth|key|t|session|invit(e|ation)s?|einladung|preview|vorschau"
    r"|share|magic(-link)?|private|candidates?|applicants?|users?|referral",
    re.IGNORECASE,
)
PERSONAL = re.compile(r"eyJ[\w-]{8,}\.|[\w.+-]@[\w-]+\.\w")  # a JWT, or an e-mail address
UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
JOB_NUMBER = re.compile(r"(^|-)(?!20\d\d$)\d{3,}($|-)")
WORD_OR_NUMBER = re.compile(r"[^\W\d_]{1,40}|\d{1,12}|[^\W\d_]{1,3}\d{1,12}")
SHORTEST_TOKEN = 12


def anonymous_job(url: str) -> JobRef:
    """The job that a tidy URL stands for, with nothing personal in it."""
    job = adapters.locate(anonymous_url(url))
    # A vendor knows which part of its URL is the job's id, even where that is called `token`.
    if job.board.family == adapters.PAGE and isinstance(named := adapters.detect(url), JobRef):
        return named.model_copy(update={"url": named.identity_url})
    return job


def anonymous_url(url: str) -> str:
    """What stays is spelt as it was, since the site may depend on that."""
    parts = urlsplit(url)
    route, mark, query = parts.fragment.partition("?")
    if "=" in route and "/" not in route.partition("=")[0]:
        fragment = _query(parts.fragment)
    else:
        fragment = f"{_path(route)}{mark}{_query(query)}".removesuffix("?")
    path, query = _path(parts.path), _query(parts.query)
    return SplitResult(parts.scheme, parts.netloc, path, query, fragment).geturl()


def _query(query: str) -> str:
    return "&".join(pair for pair in query.split("&") if pair and not _is_personal(pair))


def _is_personal(pair: str) -> bool:
    written, has_value, value = map(unquote_plus, pair.partition("="))
    if not has_value:
        return _looks_random(written) or bool(PERSONAL.search(written))
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", written).lower().strip("_")
    if TRACKER.fullmatch(written) or SECRET_NAME.search(name) or PERSONAL.search(value):
        return True
    if "?" in value or "://" in value:  # another URL, with parameters of its own
        return True
    is_id = name.endswith("id") and UUID.fullmatch(value)
    return _looks_random(value) and not (JOB_NAME.search(name) or is_id)


def _path(path: str) -> str:
    kept: list[str] = []
    for written in path.split("/"):
        segment, *parameters = written.split(";")
        text, before = unquote(segment), kept[-1] if kept else ""
        is_coded = _looks_random(text) or (len(text) >= 8 and not _is_worded(text))
        if SECRET_FOLDER.fullmatch(before) and is_coded:
            kept.pop()
        elif not (PERSONAL.search(text) or _is_spare(text, kept)):
            kept.append(";".join([segment, *(p for p in parameters if not _is_personal(p))]))
    return "/".join(kept)


def _is_spare(segment: str, before: list[str]) -> bool:
    """A random segment is taken for a token, unless it is likely to be the job's id."""
    has_slug = any(len(part) > 4 and _is_worded(part) for part in re.split(r"[-_.]", segment))
    if not _looks_random(segment) or has_slug:
        return False
    if before and JOB_FOLDER.search(before[-1]):
        return False
    is_named = any(JOB_NUMBER.search(earlier) or UUID.fullmatch(earlier) for earlier in before)
    return is_named or not (UUID.search(segment) or segment.lower().endswith(".pdf"))


def _is_worded(text: str) -> bool:
    words = re.split(r"[-_]", text)
    return len(text) > 2 and all(w.isalpha() and (w.islower() or w.istitle()) for w in words)


def _looks_random(text: str) -> bool:
    """Long, and not made of words and numbers."""
    parts = re.findall(r"[^\W_]+", text)
    return len(text) >= SHORTEST_TOKEN and not all(map(_is_plain, parts))


def _is_plain(part: str) -> bool:
    humps = len(re.findall(r"[a-z][A-Z]", part))
    is_shouted = part.isupper() and len(part) >= SHORTEST_TOKEN and part.isalpha()
    is_word = bool(WORD_OR_NUMBER.fullmatch(part)) and humps <= len(part) / 6 and not is_shouted
    return is_word or len(part) <= 3
