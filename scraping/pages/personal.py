"""A CV or an offer letter names a job, its workload and its pay, and is still no ad."""

import re

from scraping.normalize.passage import Passage

SEARCHED = 30_000
OPENING_LINES = 4
HEADING = re.compile(
    r"lebenslauf|curriculum( vitae)?|cv|resume|(einzel)?arbeitsvertrag|arbeitszeugnis"
    r"|contrat de travail|contratto di lavoro|employment (contract|agreement)|offer letter"
)
BIRTH = re.compile(
    r"\b(geburtsdatum|geboren|date of birth|born|date de naissance|nee? le|data di nascita"
    r"|nat[oa] il)\b[:\s]+(am |on )?\d{1,2}\W[\w ./-]{1,14}(19|20)\d\d\b"
)
LETTER = re.compile(
    r"^(sehr geehrter?|lieber?|guten tag|dear|chere?|gentile|egregio) "
    r"(frau|herr|mrs?|ms|madame|monsieur|signora?|sig)\b\.? [a-z]{2}"
    r"|\b(pleased|delighted|happy) to offer you the (position|role)",
    re.MULTILINE,
)
# "2019 - 2022" or "03/2021 bis heute"
STATION = re.compile(
    r"\b(19|20)\d\d ?(-|bis|to|a) ?(([\w.]{1,9}[ ./])?(19|20)\d\d|heute|present|today|auj|oggi)"
)
SCHOOLING = re.compile(
    r"^(aus|schul)bildung\b|^(education|formations?|istruzione):?$", re.MULTILINE
)


def is_personal(text: str) -> bool:
    lines = [Passage(line).folded for line in text[:SEARCHED].splitlines() if line.strip()]
    folded = "\n".join(lines)
    is_career = len(STATION.findall(folded)) >= 3 and SCHOOLING.search(folded)
    is_headed = any(map(HEADING.fullmatch, lines[:OPENING_LINES]))
    return bool(is_headed or is_career or BIRTH.search(folded) or LETTER.search(folded))
