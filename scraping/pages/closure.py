"""A page's own word that its job is no longer to be had."""

import re

from scraping.normalize.passage import Passage
from scraping.normalize.terms import Terms

MAX_NOTICE = 400
GAP = r"[^.!?]{0,70}?"
ENGLISH = (
    r"\b(?:job|position|role|vacancy|posting|opening|listing|opportunity|offer|ad|requisition)\b"
    rf"{GAP}\b(?:no longer (?:available|open|active|accepting|online|posted|listed|exists)"
    r"|(?:has|have|is|was) (?:now |already |since )?(?:been )?(?:filled|closed|expired|removed"
    r"|withdrawn|archived|unpublished)(?! with| to (?!new|further|appl|cand))"
    r"|not available any ?more)"
    r"|\bno longer (?:accepting|taking) applications"
    r"|\bapplications (?:for this \w+ )?(?:are|have) (?:now )?closed"
    r"|^(?:job|position|posting|vacancy) (?:expired|filled|closed)\W*$"
)
GERMAN = (
    r"\b(?:(?:lehr|arbeits|praktikums|ausbildungs|teilzeit|vollzeit)?stelle|job|position|vakanz"
    r"|(?:stellen|job)-?angebot|\w*(?:inserat|ausschreibung|anzeige))\b"
    rf"{GAP}\b(?:nicht mehr (?:verfugbar|aktiv|online|aktuell|ausgeschrieben|offen|vakant|gultig"
    r"|vorhanden|publiziert|veroffentlicht|frei|zu besetzen)|existiert (?:leider )?nicht mehr"
    r"|(?:ist|wurde|bereits|schon|inzwischen|mittlerweile|zwischenzeit(?:lich)?)"
    r" (?:leider |erfolgreich )?(?:besetzt|vergeben"
    r"|abgelaufen|geschlossen|deaktiviert|zuruckgezogen)(?! mit))"
    r"|\bbewerbungsfrist (?:fur diese stelle )?ist (?:leider |bereits )?abgelaufen"
    r"|\bkeine (?:weiteren )?bewerbungen mehr\b"
    r"|\bbewerbung(?:en)? (?:ist|sind) (?:leider )?nicht mehr moglich|^stelle besetzt\W*$"
)
FRENCH = (
    rf"\b(?:poste|offre|annonce|emploi)\b{GAP}\b(?:n'est (?:malheureusement |desormais )?plus"
    r" (?:disponible|a pourvoir|en ligne|active|d'actualite|vacant|ouverte?|publiee|valable)"
    r"|n'existe plus|(?:a (?:deja )?ete|est(?: deja| desormais)?)"
    r" (?:(?:re)?pourvu|cloture|retire|expire)e?\b|a expire\b)"
    r"|\bn'accept(?:ons|e) plus de candidatures|\bcandidatures sont (?:closes|cloturees)"
    r"|\bdelai de (?:postulation|candidature) est (?:echu|depasse|expire)|^poste pourvu\W*$"
)
ITALIAN = (
    rf"\b(?:posizione|posto|offerta|annuncio|concorso|selezione)\b{GAP}"
    r"\b(?:non e piu (?:disponibile|attiv[ao]|apert[ao]|vacante|online|valid[ao])"
    r"|e (?:gia )?(?:stat[ao] )?(?:gia )?(?:scadut|chius|copert|occupat|assegnat|rimoss)[ao]\b)"
    r"|\bcandidature sono chiuse|^(?:posizione chiusa|(?:annuncio|concorso) scaduto)\W*$"
)
NOTICE = "|".join((ENGLISH, GERMAN, FRENCH, ITALIAN))
# "Open until the position is filled" closes nothing.
CONDITION = re.compile(
    r"\b(?:until|till|once|if|when|unless|after|before|as soon as|may|might|whether|bis|sobald"
    r"|falls|wenn|sollte|solange|sofern|nachdem|jusqu|des que|si|lorsque|une fois|tant que"
    r"|finche|fino a|se|qualora|quando|appena|report|melden|signaler)\b"
)
# Nor does "no more applications by post", or "closed to agencies".
ONLY_IN_PART = re.compile(
    r"\b(?:per|by|via|par|auf dem|in) (?:post|e-?mail|mail|courrie[rl]|papier|la poste|voie)"
    r"|agenc|agentur|vermittl|\bpour une duree"
)
YEAR = re.compile(r"\b20\d\d\b")
CUES = Terms("pages", "closure cue")


def closure_notice(text: str) -> str:
    """The sentence that says so, or nothing. A notice is a short line, and no item of a list."""
    for start in dict.fromkeys(text.rfind("\n", 0, c.start) + 1 for c in CUES.find(Passage(text))):
        line = text[start : start + MAX_NOTICE + 1].partition("\n")[0]
        if len(line) > MAX_NOTICE or line.startswith("- "):
            continue
        for sentence in map(Passage, re.split(r"(?<=[.!?]) ", line)):
            notice = re.search(NOTICE, sentence.folded) if CUES.find(sentence) else None
            if notice and _is_final(notice) and not _is_for_one_year(sentence.text, text):
                return sentence.text
    return ""


def _is_final(notice: re.Match[str]) -> bool:
    sentence, end = notice.string, notice.end()
    clause = sentence[:end].rpartition(",")[2] + re.split("[,;:]", sentence[end:])[0]
    return not (
        sentence.endswith("?") or CONDITION.search(sentence, 0, end) or ONLY_IN_PART.search(clause)
    )


def _is_for_one_year(sentence: str, text: str) -> bool:
    """This year's apprenticeship is taken, and the page offers next year's."""
    years = YEAR.findall(sentence)
    lines = (line for line in text.splitlines() if "©" not in line)
    is_yearly = years and re.search("(?i)lehr|ausbildung|apprenti|tirocinio", sentence)
    return bool(is_yearly) and any(max(YEAR.findall(x), default="") > max(years) for x in lines)
