"""The console's look and navigation, which the admin and the HTMX pages share."""

from typing import Any

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "JobCache",
    "SITE_HEADER": "JobCache",
    "SITE_URL": "/sources/",
    "SITE_SYMBOL": "work",
    "SITE_FAVICONS": [
        {"rel": "icon", "type": "image/svg+xml", "href": "/static/jobcache/icon.svg"}
    ],
    "STYLES": ["/static/jobcache/console.css"],
    "SIDEBAR": {
        "show_all_applications": True,
        "navigation": [
            {
                "items": [
                    {"title": "Sources", "icon": "rss_feed", "link": "/sources/"},
                    {"title": "Ads", "icon": "article", "link": "/admin/observations/ad/"},
                    {"title": "Attempts", "icon": "history", "link": "/admin/runs/scrapeevent/"},
                    {"title": "API", "icon": "api", "link": "/api/v1/docs"},
                ]
            }
        ],
    },
}
