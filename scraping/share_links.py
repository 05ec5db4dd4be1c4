"""From the link that a file service offers for sharing to the file itself."""

from urllib.parse import urlencode, urlsplit

from scraping.urls import bare_host, parameter, segments


def direct_download(link: str) -> str | None:
    """None for any other URL. Hosts are matched exactly."""
    url = urlsplit(link)
    # Files that were shared before 2021 need their resource key.
    key = {"resourcekey": value} if (value := parameter(url, "resourcekey")) else {}
    match bare_host(url), segments(url):
        case "drive.google.com", ["file", "u", _, "d", file_id, *_] | ["file", "d", file_id, *_]:
            pass
        case "drive.google.com", [*_, "open" | "uc"] if file_id := parameter(url, "id"):
            pass
        case "docs.google.com", (
            ["document", "u", _, "d", file_id, *_] | ["document", "d", file_id, *_]
        ) if file_id != "e":  # /d/e/ is a document published as a web page
            query = urlencode({"format": "pdf"} | key)
            return f"https://docs.google.com/document/d/{file_id}/export?{query}"
        case "dropbox.com", ["s" | "sh" | "scl", _, *_]:
            kept = [p for p in url.query.split("&") if p and p.split("=")[0] not in ("dl", "raw")]
            return url._replace(query="&".join([*kept, "dl=1"]), fragment="").geturl()
        case _:
            return None
    query = urlencode({"export": "download", "id": file_id} | key)
    return f"https://drive.google.com/uc?{query}"
