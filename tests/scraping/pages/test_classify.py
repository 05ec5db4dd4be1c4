import pytest

from scraping.pages.classify import Kind, classify
from tests.support.pages import (
    ABOUT,
    AD,
    SCRIPT,
    SITE,
    greenhouse_widget,
    html,
    job_page,
    json_ld,
    listing,
    posting,
    response,
)

CDN = '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>'
CAPTCHA = '<form><div class="g-recaptcha"></div><input type="password"></form>'


def bare(title, body):
    return f"<html><head><title>{title}</title></head><body>{body}</body></html>"


def kind(body, purpose="job", **how):
    return classify(response(body, **how), purpose).kind


@pytest.mark.parametrize("purpose", ["job", "listing", "other"])
@pytest.mark.parametrize(
    ("expected", "title", "body"),
    [
        (Kind.BLOCKED, "Einen Moment bitte", "<p>Wir prüfen Ihren Browser.</p><p>Danke.</p>"),
        (Kind.BLOCKED, "Just a moment...", SCRIPT),
        (Kind.BLOCKED, "talwerk.example", "<p>Veuillez confirmer que vous êtes un humain.</p>"),
        (Kind.BLOCKED, "Accesso negato", "<p>Riferimento 18.2c4</p>"),
        (Kind.BLOCKED, "Talwerk", "<script>window._cf_chl_opt = {}</script>"),
        (Kind.LOGIN, "Anmelden", '<form><input name="u"><input type="password"></form>'),
        (Kind.LOGIN, "Intranet", '<form>Name <input> <input type="password"></form>'),
        (Kind.GONE, "Seite nicht gefunden", "<p>Versuchen Sie es mit der Suche.</p>"),
        (Kind.GONE, "Talwerk", "<h1>404</h1><p>Hoppla.</p>"),
        (Kind.GONE, "Talwerk", "<h1>Page introuvable</h1>"),
        (Kind.ERROR, "Wartungsarbeiten", "<p>Wir sind bald wieder da.</p>"),
        (Kind.RATE_LIMITED, "Too Many Requests", "<p>Slow down.</p>"),
        (Kind.NEEDS_RENDERING, "Talwerk", f'<div id="root"></div>{SCRIPT}'),
        (Kind.THIN, "", ""),
    ],
)
def test_it_names_what_came_instead_of_the_page(expected, title, body, purpose):
    assert kind(bare(title, body), purpose) == expected


@pytest.mark.parametrize(
    ("status", "expected"),
    [(401, Kind.LOGIN), (403, Kind.BLOCKED), (410, Kind.GONE), (429, Kind.RATE_LIMITED)],
)
def test_it_goes_by_a_refusals_status_and_not_by_its_words(status, expected):
    assert kind("This job is no longer available.", status=status) == expected


def test_it_tells_a_wall_from_an_outage_at_503():
    assert kind(bare("Just a moment...", ""), status=503) == Kind.BLOCKED
    assert kind(bare("Service Unavailable", ""), status=503) == Kind.ERROR


@pytest.mark.parametrize(
    "notice",
    [
        "Ce poste n’est plus à pourvoir",
        "Cette offre d'emploi a expiré.",
        "Diese Stelle ist bereits besetzt",
        "Das Inserat ist leider nicht mehr verfügbar.",
        "Die Bewerbungsfrist ist abgelaufen.",
        "Questa posizione non è più disponibile.",
        "L'annuncio è scaduto",
        "Sorry, this position has been filled.",
        "We are no longer accepting applications.",
    ],
)
def test_it_finds_a_closure_notice_alone_or_above_the_old_ad(notice):
    alone = html(f'<p>{notice}</p><a href="/bewerben">Apply</a>', head=CDN)
    above = job_page("Koch", f"<div>{notice}</div>{AD}", head=json_ld(posting("Koch")))
    assert (kind(alone), kind(above)) == (Kind.CLOSED, Kind.CLOSED)


@pytest.mark.parametrize(
    "extra",
    [
        "<p>The job stays online until the position is filled.</p>",
        "<p>Das Inserat bleibt online, bis die Stelle besetzt ist.</p>",
        "<p>Sollte die Stelle bereits besetzt sein, melden wir uns.</p>",
        "<p>Si le poste est pourvu, nous gardons votre dossier.</p>",
        "<p>This role is filled with variety.</p>",
        "<p>Die Stelle ist neu zu besetzen.</p>",
        "<p>Die Position ist besetzt mit zwei Personen im Jobsharing.</p>",
        "<p>This position is closed to agencies.</p>",
        '<div class="hide">This job is no longer available.</div>',
        '<div style="display: none">Diese Stelle ist bereits besetzt</div>',
        "<p>You look into alerts such as access denied and too many requests.</p>",
        CAPTCHA,
    ],
)
def test_it_keeps_an_ad_that_only_sounds_closed_or_walled(extra):
    assert kind(job_page("Koch", AD + extra, head=CDN)) == Kind.OK


def test_it_keeps_a_very_short_ad_with_a_captcha():
    text = f"<p>Wir suchen dich für unsere Küche am See. Melde dich!</p>{CAPTCHA}"
    assert kind(job_page("Koch (m/w/d)", text, head=SCRIPT)) == Kind.OK


@pytest.mark.parametrize("landed", ["/", "/de/", "/stellen", "/karriere/offene-stellen"])
def test_it_takes_a_redirect_to_a_general_page_for_gone(landed):
    page = listing({"/stellen/maler": "Maler"}, ABOUT)
    assert kind(page, url=SITE + landed, asked=f"{SITE}/stellen/koch") == Kind.GONE


def test_it_follows_a_job_to_its_new_address():
    asked = f"{SITE}/stellen/koch"
    assert kind(job_page("Koch"), url=f"{SITE}/de/jobs/koch", asked=asked) == Kind.OK


def test_it_takes_a_redirect_to_a_sign_in_for_a_login():
    url = "https://id.example/oauth2/authorize"
    assert kind(bare("Talwerk", SCRIPT), url=url, asked=f"{SITE}/stellen/koch") == Kind.LOGIN


@pytest.mark.parametrize("slot", ['<div id="job-list"></div>', '<div class="jobs">Loading…</div>'])
def test_it_sees_the_place_where_a_script_would_draw_the_list(slot):
    page = html(f"<h1>Karriere</h1>{ABOUT}{slot}", "Karriere", SCRIPT)
    assert kind(page, "listing", url=f"{SITE}/karriere") == Kind.NEEDS_RENDERING


def test_it_needs_no_browser_for_a_shell_with_a_board_or_a_posting():
    widget = greenhouse_widget("talwerk")
    assert kind(bare("Jobs", f'<div id="app"></div>{widget}'), "listing") == Kind.OK
    assert kind(bare("", json_ld(posting("Koch")) + SCRIPT)) == Kind.OK


def test_it_does_not_close_a_listing_for_one_filled_job():
    page = listing({"/stellen/koch": "Koch"}, "<p>Die Stelle als Maler ist besetzt.</p>")
    assert kind(page, "listing", url=f"{SITE}/stellen") == Kind.OK
