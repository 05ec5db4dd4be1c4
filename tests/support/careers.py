"""One small careers site, in the forms in which a reader may meet it."""

from tests.support.internet import Reply

SITE = "https://www.alpenhof.ch"
LISTING = f"{SITE}/jobs"
TITLES = {"101": "Koch / Köchin 80%", "102": "Gärtner/in 100%", "103": "Maler/in 60%"}
JOB_URLS = [f"{LISTING}/{number}" for number in TITLES]
WALL = Reply("<title>Just a moment...</title><script>window._cf_chl_opt={}</script>", 403)
SHELL = '<title>Jobs</title><div id="app"></div><script src="/app.js"></script>'


def listing(count=1):
    rows = (f'<li><a href="/jobs/{n}">{title}</a></li>' for n, title in [*TITLES.items()][:count])
    return f"<title>Offene Stellen</title><h1>Offene Stellen</h1><ul>{''.join(rows)}</ul>"


def ad(title=TITLES["101"]):
    """Without <body>, as HTML allows, and with a charset that is no longer true once rendered."""
    return f"""<meta charset="iso-8859-1"><title>{title}</title><main><h1>{title}</h1>
        <h2>Ihre Aufgaben</h2><p>Sie arbeiten in einem kleinen Team und tragen Verantwortung für
        einen eigenen Bereich unseres Hauses.</p>
        <h2>Ihr Profil</h2><p>Sie haben eine Lehre abgeschlossen und arbeiten gerne genau.</p>
        <h2>Wir bieten</h2><p>Fünf Wochen Ferien. Wir freuen uns auf Ihre Bewerbung.</p></main>"""


def ads():
    return dict(zip(JOB_URLS, map(ad, TITLES.values()), strict=True))
