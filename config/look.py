"""The console's look and navigation, which the admin and the HTMX pages share."""

from typing import Any


def _link(title: str, icon: str, path: str, permission: str) -> dict[str, Any]:
    """Icons are names from Material Symbols."""
    return {
        "title": title,
        "icon": icon,
        "link": path,
        "permission": lambda request: request.user.has_perm(permission),
        "active": lambda request: request.path.startswith(path),
    }


NAVIGATION = {
    "": [
        _link("Overview", "monitoring", "/overview/", "runs.view_daytotal"),
        _link("Sources", "rss_feed", "/sources/", "sources.view_jobsource"),
        _link("Search", "search", "/search/", "observations.view_ad"),
        _link("Ads", "article", "/ads/", "observations.view_ad"),
        _link("Role links", "join", "/review/", "observations.view_rolelink"),
        _link("Bad results", "flag", "/bad-results/", "observations.view_badresult"),
        _link("Replay", "replay", "/replay/", "runs.view_replay"),
        _link("Devices", "devices", "/devices/", "runs.view_device"),
    ],
    "Records": [
        _link("Reads", "fact_check", "/admin/observations/read/", "observations.view_read"),
        _link("Attempts", "history", "/admin/runs/scrapeevent/", "runs.view_scrapeevent"),
        _link("Queue", "pending_actions", "/admin/runs/task/", "runs.view_task"),
        _link("Actions", "badge", "/admin/sources/operatoraction/", "sources.view_operatoraction"),
    ],
    "Access": [
        _link("Users", "group", "/admin/auth/user/", "auth.view_user"),
        _link("API tokens", "key", "/admin/config/apitoken/", "config.view_apitoken"),
        _link("API docs", "api", "/api/v1/docs", "observations.view_ad"),
    ],
}

TEAL = {
    "50": "#f0fdfa",
    "100": "#ccfbf1",
    "200": "#99f6e4",
    "300": "#5eead4",
    "400": "#2dd4bf",
    "500": "#14b8a6",
    "600": "#0f766e",  # Unfold puts white text on this one
    "700": "#115e59",
    "800": "#134e4a",
    "900": "#0b3b38",
    "950": "#042f2e",
}

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "JobCache",
    "SITE_HEADER": "JobCache",
    "SITE_URL": None,
    "SITE_FAVICONS": [
        {"rel": "icon", "type": "image/svg+xml", "href": "/static/jobcache/icon.svg"}
    ],
    "SHOW_HISTORY": False,  # the log of operator actions has all of it
    "COLORS": {"primary": TEAL},
    "STYLES": [
        f"/static/jobcache/{name}.css" for name in ("frame", "console", "pages", "comparing")
    ],
    "SIDEBAR": {
        "navigation": [{"title": title, "items": links} for title, links in NAVIGATION.items()]
    },
}
