from observations.search.find import search
from observations.search.query import Query
from tests.support.factories import FRENCH, GERMAN
from tests.support.product import cell

TEXTS = {
    "de": GERMAN,
    "fr": FRENCH,
    "en": "<p>We are looking for a reliable person who will join our team in the workshop.</p>",
    "it": "<p>Cerchiamo una persona affidabile per il nostro gruppo nella sede della ditta.</p>",
}


def ask(q="", **values):
    return search(Query(q=q, **values))


def ranked(q="", **values):
    return [cell(ad, "title") for ad in ask(q, **values)["hits"]]


def found(q="", **values):
    return sorted(ranked(q, **values))


def saying(title, words, language="de", **values):
    return {"title": title, "text": f"{TEXTS[language]}<p>{words}</p>"} | values
